import random
import stat

import pytest

from drlis_tracker_ros import InputError, create_tracker
from drlis_tracker_ros.cli import main
from drlis_tracker_ros.identity.target_store import TargetStore, checked_name


@pytest.fixture(scope="module")
def tracker(scene):
    tracker = create_tracker("lk", "cpu")
    tracker.init(scene.image(0), scene.box(0))
    return tracker


def test_any_name_is_one_private_file_in_the_folder(tracker, ros_home):
    rng, store = random.Random(0), TargetStore()
    names = {"..", ".", "../../x", "/etc/x", "~", "a.npz", "%41", "A", "a", "-r", "李" * 26, "*"}
    names |= {checked_name("x" + "".join(rng.choices("./\\%~ é😀:", k=6))) for _ in range(30)}
    for name in names:
        store.save(tracker, name)
    files = [path for path in ros_home.rglob("*") if path.is_file()]
    assert (set(store.names()), len(files)) == (names, len(names))
    assert {(path.parent, stat.S_IMODE(path.stat().st_mode)) for path in files} == {(store.folder, 0o600)}
    assert stat.S_IMODE(store.folder.stat().st_mode) == 0o700


def test_a_file_that_was_copied_in_is_found_by_its_name(tracker):
    store = TargetStore()
    tracker.save_target(path := store.folder / "Dr. Lee.npz")
    assert (store.names(), store.file_of("Dr. Lee")) == (["Dr. Lee"], path)


def test_spaces_and_the_form_of_an_accent_do_not_matter(tracker):
    TargetStore().save(tracker, " Zoe\u0308 ")
    assert TargetStore().file_of("Zo\u00eb").is_file()


@pytest.mark.parametrize(("name", "cause"), [(" ", "needs a name"), ("a\nb", "line break"), ("é" * 41, "80 bytes")])
def test_a_bad_name_is_refused(tracker, name, cause):
    with pytest.raises(InputError, match=cause):
        TargetStore().save(tracker, name)


def test_the_command_lists_and_deletes(tracker, capsys):
    for name in ("Bo", "anna"):
        TargetStore().save(tracker, name)
    assert (main(["targets"]), capsys.readouterr().out) == (0, "anna\nBo\n")
    assert main(["targets", "--delete", "Anna"]) == 1
    assert "the saved ones are: 'anna', 'Bo'" in capsys.readouterr().err
    assert (main(["targets", "--delete", "anna"]), TargetStore().names()) == (0, ["Bo"])
