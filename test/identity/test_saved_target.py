"""Saving a target, and recognising it from its file."""

import os
import random
import zipfile

import cv2
import numpy as np
import pytest

from drlis_tracker_ros import InputError, create_tracker
from drlis_tracker_ros.identity.saved_target import read_target


@pytest.fixture(scope="module")
def saved(tmp_path_factory, scene):
    path, tracker = tmp_path_factory.mktemp("targets") / "owner", create_tracker(device="cpu")
    tracker.init(scene.image(0), scene.box(0))
    for index in range(1, 45):
        tracker.update(scene.image(index))
    umask = os.umask(0)
    tracker.save_target(path)
    os.umask(umask)
    return path


def rewritten(saved, path, **changes):
    with np.load(saved) as arrays, path.open("wb") as file:
        np.savez(file, **{name: value for name, value in {**arrays, **changes}.items() if value is not None})
    return path


def finds_the_target(tracker, scene, size=(640, 480)):
    for index in range(265, 295):
        estimate = tracker.update(cv2.resize(scene.image(index), size))
    return not estimate.lost and estimate.box.iou(scene.box(294).rescaled((640, 480), size)) > 0.5


def test_the_file_is_private_and_has_a_version(saved):
    assert saved.stat().st_mode & 0o777 == 0o600
    assert [path.name for path in saved.parent.iterdir()] == ["owner"]
    with np.load(saved, allow_pickle=False) as arrays:
        assert (arrays["format"], arrays["crops"].shape[1:]) == (1, (128, 64, 3))


@pytest.mark.parametrize("name", ["drlis", "drlis-large", "selector", "lk"])
def test_any_tracker_stays_lost_until_the_saved_target_appears(name, saved, scene):
    tracker = create_tracker(name, "cpu")
    tracker.load_target(str(saved))
    assert all(tracker.update(scene.image(index)).lost for index in range(300) if not scene.visible_share(index))
    assert finds_the_target(tracker, scene)


def test_a_file_from_another_embedding_works_at_another_resolution(saved, scene, tmp_path):
    tracker = create_tracker(device="cpu")
    tracker.load_target(rewritten(saved, tmp_path / "old", embeddings=np.eye(5, 64)))
    assert finds_the_target(tracker, scene, (960, 720))


def test_a_loaded_target_can_be_saved_again_unchanged(saved, tmp_path):
    tracker = create_tracker("lk")
    tracker.load_target(saved)
    tracker.save_target(tmp_path / "copy")
    copy, original = read_target(tmp_path / "copy"), read_target(saved)
    assert np.array_equal(copy.crops, original.crops)
    assert (copy.box, copy.is_person) == (original.box, True)


def test_a_thing_is_recognised_elsewhere_in_the_image(scene, tmp_path):
    thing = cv2.resize(np.random.default_rng(1).integers(0, 256, (5, 5, 3), np.uint8), (70, 70), interpolation=0)

    def image_with_thing(x, y):
        image = scene.image(0)
        image[y : y + 70, x : x + 70] = thing
        return image

    tracker = create_tracker(device="cpu")
    tracker.init(image_with_thing(200, 380), (200, 380, 70, 70))
    tracker.save_target(tmp_path / "thing")
    tracker.load_target(tmp_path / "thing")
    assert all(tracker.update(scene.image(index)).lost for index in range(20))
    estimate = [tracker.update(image_with_thing(520, 300)) for _ in range(40)][-1]
    assert not estimate.lost
    assert estimate.box.centre == pytest.approx((555, 335), abs=10)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "has target format 2, and this release reads 1"),
        ({"crops": None}, "lacks the array 'crops'"),
        ({"crops": np.zeros((2, 8, 8, 3), np.uint8)}, r"crops are uint8 of shape \(2, 8, 8, 3\)"),
        ({"crops": np.array([{"a": 1}])}, "allow_pickle"),
        ({"box": [0, 0, np.nan, 1]}, "its box is"),
        ({"embeddings": np.full((2, 128), np.nan)}, "its embeddings"),
        ({"crops": np.zeros((200, 128, 64, 3), np.uint8)}, "at most 2 MiB"),
    ],
)
def test_a_wrong_file_is_refused_and_the_old_target_stays(changes, message, saved, scene, tmp_path):
    tracker = create_tracker("lk")
    tracker.init(scene.image(0), scene.box(0))
    with pytest.raises(InputError, match=message):
        tracker.load_target(rewritten(saved, tmp_path / "wrong", **changes))
    assert not tracker.update(scene.image(1)).lost


def test_a_small_file_that_unpacks_to_a_large_one_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "large", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("crops.npy", bytes(3 * 2**20))
    with pytest.raises(InputError, match="unpacks to more than 2 MiB"):
        read_target(tmp_path / "large")


@pytest.mark.parametrize("seed", range(20))
def test_a_cut_or_damaged_file_is_refused(seed, saved, tmp_path):
    rng, data = random.Random(seed), saved.read_bytes()
    at = rng.randrange(2000, len(data) // 2)
    (tmp_path / "bad").write_bytes(data[:at] if seed % 2 else data[:at] + rng.randbytes(9) + data[at + 9 :])
    with pytest.raises(InputError, match="cut short or damaged"):
        read_target(tmp_path / "bad")


def test_misuse_names_its_cause(tmp_path):
    with pytest.raises(InputError, match="no target to save"):
        create_tracker("lk").save_target(tmp_path / "none")
    with pytest.raises(InputError, match="cannot read the saved target"):
        create_tracker("lk").load_target(tmp_path / "none")
    with pytest.raises(InputError, match="need the identity check"):
        create_tracker("lk", identity=False).save_target(tmp_path / "none")
