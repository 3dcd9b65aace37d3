"""Checks that the manual agrees with the code: its links, source paths, quoted messages and parameter tables."""

import ast
import re
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest
import yaml

from drlis_tracker_ros import settings

ROOT = Path(__file__).parents[1]
PACKAGE, DOCS = ROOT / "drlis_tracker_ros", ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
NODE_SETTINGS = [kind for kind in vars(settings).values() if is_dataclass(kind) and fields(kind)]
ROS_TYPES = {str: "string", int: "integer", float: "double", bool: "bool"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(path):
    return path.read_text(encoding="utf-8")


def prose(page):
    """Returns the page without its code blocks, in which a comment would pass for a heading."""
    return re.sub(r"^```.*?^```", "", read(page), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """Returns the anchors that GitHub makes from the page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Returns the file and the anchor of each relative link."""
    targets = [target.partition("#") for target in re.findall(r"\]\(([^):]+)\)", prose(page))]
    return [((page.parent / name if name else page).resolve(), anchor) for name, _, anchor in targets]


def table_rows(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line.startswith("| `")]


@each_page
def test_links_and_anchors_resolve(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


def test_the_readme_links_to_every_page():
    assert {page.resolve() for page in PAGES[1:]} <= {file for file, _ in links(PAGES[0])}


@each_page
def test_source_paths_exist(page):
    """A path counts from the repository or from the package."""
    modules = re.findall(r"(?<![\w./-])\w+/[\w/.]+\.py\b", read(page))
    others = re.findall(
        r"(?<![\w./-])(?:scripts|config|test|\.ci|drlis_tracker_ros(?=/weights))/[\w/.-]*\w", read(page)
    )
    assert not [path for path in modules + others if not ((ROOT / path).exists() or (PACKAGE / path).exists())]


def test_symbols_exist_in_the_modules_that_the_algorithm_page_names():
    references = re.findall(r"`([\w/]+\.py)`: ((?:`[\w.]+`(?:, )?)+)", read(DOCS / "algorithm.md"))
    missing = [
        f"{module}: {name}"
        for module, symbols in references
        for name in re.findall(r"\w+", symbols)
        if not re.search(rf"(?:def |class |self\.){name}\b", read(PACKAGE / module))
    ]
    assert references
    assert not missing


def test_the_troubleshooting_page_quotes_real_messages():
    """Messages are assembled from parts, so each piece between an ellipsis and a colon is checked on its own."""
    trees = [ast.parse(read(path)) for path in [*PACKAGE.rglob("*.py"), *ROOT.glob("launch/*.py")]]
    strings = [str(node.value) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    source = "\n".join([*strings, read(ROOT / "scripts/setup"), read(ROOT / "scripts/find-python")])
    messages = [row[0].strip("`") for row in table_rows(read(DOCS / "troubleshooting.md"))]
    pieces = [piece.strip() for message in messages for piece in re.split(r"\.\.\.|: ", message)]
    assert pieces
    assert not [piece for piece in pieces if piece not in source]


@pytest.mark.parametrize("kind", NODE_SETTINGS, ids=lambda kind: kind.__name__)
def test_the_reference_lists_each_parameter_with_its_type_default_and_range(kind):
    section = read(DOCS / "nodes.md").split(f"\n## {kind.__name__.removesuffix('Settings')} node\n")[1]
    table = section.split("\n### Parameters\n")[1].split("\n#")[0]
    documented = {
        name.strip("`"): (type_name, yaml.safe_load(default.strip("`")), allowed.replace("`", ""))
        for name, type_name, default, allowed, _ in table_rows(table)
    }

    def allowed_values(about):
        return "{:g} to {:g}".format(*about["range"]) if "range" in about else ", ".join(about.get("choices", ()))

    assert documented == {
        field.name: (ROS_TYPES[type(field.default)], field.default, allowed_values(field.metadata))
        for field in fields(kind)
    }


def test_the_architecture_page_shows_the_layers_that_import_linter_enforces():
    contract = re.search(r"^layers = \[(.*?)\]", read(ROOT / "pyproject.toml"), re.DOTALL | re.MULTILINE)[1]
    layers = re.findall(r"\w+", re.sub(r"#.*", "", contract))
    assert [row[0].strip("`") for row in table_rows(read(DOCS / "architecture.md"))] == layers
    assert [text for text in re.findall(r">(\w+)</text>", read(DOCS / "architecture.svg")) if text in layers] == layers
