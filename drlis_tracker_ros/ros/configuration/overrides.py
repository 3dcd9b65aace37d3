"""Reads the parameters that a node's command line sets, with `-p` or through `--params-file`.

rclpy gives a node only the values that reach it. It does not say which section each came from, or what the other
sections hold, so the command line and the files are read again here.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ...core.errors import InputError
from ...settings import PARAMETERS

PARAMETER_FLAGS = ("-p", "--param")
FILE_FLAG = "--params-file"
WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}


class ParameterOverride(NamedTuple):
    """One value that the command line gives to a parameter."""

    origin: str
    """The file's path, or the `-p` argument."""
    section: str | None
    """The node name that the value stands under, which may have wildcards. None for a `-p` that names no node."""
    name: str
    text: Any
    """The value as it was written: a string, or a list of strings."""

    @property
    def section_parts(self) -> list[str]:
        return [part for part in (self.section or "**").split("/") if part]

    @property
    def names_a_node(self) -> bool:
        """Whether the section ends in a node's name, as `/**/follower` does and `/**` does not."""
        return bool(self.section_parts) and self.section_parts[-1] not in WILDCARDS

    @property
    def location(self) -> str:
        return self.origin if self.origin.startswith("-") else f"section {self.section} of {self.origin}"

    def reaches(self, node_name: str) -> bool:
        """Whether ROS gives this value to the node with this fully qualified name."""
        pattern = "".join(WILDCARDS.get(part, re.escape(f"/{part}")) for part in self.section_parts)
        return re.fullmatch(pattern, node_name) is not None


def read_command_line(arguments: Sequence[str]) -> list[ParameterOverride]:
    """Returns the overrides in the order given. One that stands outside `--ros-args` raises `InputError`."""
    overrides: list[ParameterOverride] = []
    remaining, in_ros_args = iter(arguments), False
    for argument in remaining:
        if argument in ("--ros-args", "--"):
            in_ros_args = argument == "--ros-args"
        elif not in_ros_args:
            if argument in (*PARAMETER_FLAGS, FILE_FLAG):
                raise InputError(f"ROS ignores {argument} unless it comes after --ros-args")
            if ":=" in argument and argument.partition(":=")[0] in PARAMETERS:
                raise InputError(f"ROS ignores {argument} here; write --ros-args -p {argument}")
        elif argument in PARAMETER_FLAGS:
            overrides.append(_read_assignment(argument, next(remaining, "")))
        elif argument == FILE_FLAG:
            overrides += read_file(Path(next(remaining, "")))
    return overrides


def read_file(path: Path) -> list[ParameterOverride]:
    """Returns every value in a ROS parameter file, for whichever node."""
    try:
        documents = list(yaml.load_all(path.read_bytes(), _RepeatedKeysLoader))
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot read the parameter file {path}: {error}") from None
    overrides = []
    for document in documents:
        for keys, text in _leaves(document, ()):
            if "ros__parameters" in keys[1:]:
                split = keys.index("ros__parameters")
                overrides.append(
                    ParameterOverride(str(path), "/".join(keys[:split]), ".".join(keys[split + 1 :]), text)
                )
    return overrides


class _RepeatedKeysLoader(yaml.BaseLoader):
    """Loads a mapping as pairs, because ROS merges sections of the same name and a dict would keep only the last."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        return tuple(self.construct_pairs(node, deep))


def _leaves(tree: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(tree, tuple):
        for key, subtree in tree:
            yield from _leaves(subtree, (*keys, str(key)))
    else:
        yield keys, tree


def _read_assignment(flag: str, assignment: str) -> ParameterOverride:
    """Reads `name:=value` or `node:name:=value`."""
    target, _, text = assignment.partition(":=")
    node, _, name = target.rpartition(":")
    unquoted = text[1:-1] if re.fullmatch(r"'.*'|\".*\"", text) else text
    return ParameterOverride(f"{flag} {assignment}", node or None, name, unquoted)
