"""`drlis train --model identity` from start to end, on a few generated frames."""

import json
import zipfile
from dataclasses import replace

import cv2
import pytest

from drlis_tracker_ros.cli import main
from drlis_tracker_ros.core.frame import Frame
from drlis_tracker_ros.identity.weights import TENSORS, identity_folder
from drlis_tracker_ros.registry import create_tracker

torch = pytest.importorskip("torch")
recipe = pytest.importorskip("drlis_tracker_ros.training.identity.recipe")


def write_data(root, scene, label):
    for folder in ("stills", "people"):
        (root / folder).mkdir(parents=True)
    with zipfile.ZipFile(root / "stills/a.zip", "w") as stills, zipfile.ZipFile(root / "people/a.zip", "w") as people:
        for index in range(0, 80, 10):
            image = scene.image(index)
            stills.writestr(f"{index}.png", cv2.imencode(".png", image)[1].tobytes())
            crop = Frame(image if index < 40 else 255 - image).crop(scene.box(index), (64, 128))
            people.writestr(f"p{index // 40}_{index}.png", cv2.imencode(".png", crop)[1].tobytes())
        boxes = {f"{index}.png": [{"box": scene.box(index), "label": label}] for index in range(0, 80, 10)}
        stills.writestr("boxes.json", json.dumps(boxes))
    return root


def train(data, out, *options):
    sizes = ["--detector-steps", "4", "--embedding-steps", "4", "--batch-size", "6", "--workers", "0"]
    return main(["train", str(data), "--out", str(out), "--model", "identity", "--device", "cpu", *sizes, *options])


def test_a_resumed_run_gives_the_same_weights_and_a_tracker_uses_them(scene, tmp_path, monkeypatch):
    data, save = write_data(tmp_path / "data", scene, "person"), recipe.Checkpoint.save

    def save_and_stop(checkpoint, step):
        save(checkpoint, step)
        raise KeyboardInterrupt

    monkeypatch.setattr(recipe, "TRAINING", replace(recipe.TRAINING, save_every=2))
    assert train(data, tmp_path / "whole") == 0
    monkeypatch.setattr(recipe.Checkpoint, "save", save_and_stop)
    assert [train(data, tmp_path / "broken") for _ in range(5)] == [130, 130, 130, 130, 0]
    whole, broken = (identity_folder(tmp_path / name / "weights") / TENSORS for name in ("whole", "broken"))
    assert whole.read_bytes() == broken.read_bytes() != (identity_folder(None) / TENSORS).read_bytes()

    frame, box = Frame(scene.image(0)), scene.box(0)
    own, shipped = (create_tracker("drlis", "cpu", weights=folder) for folder in (tmp_path / "whole/weights", None))
    assert own.networks.describe(frame, box).embedding @ shipped.networks.describe(frame, box).embedding < 0.9
    assert own.init(frame, box).box == box


def test_photos_without_people_are_refused(scene, tmp_path, capsys):
    assert train(write_data(tmp_path / "data", scene, "chair"), tmp_path / "out") == 1
    assert 'a box with the label "person"' in capsys.readouterr().err


def test_a_run_can_start_from_the_shipped_networks(scene, tmp_path):
    assert train(write_data(tmp_path / "data", scene, "person"), tmp_path / "out", "--start-from", "drlis") == 0
    own, shipped = (recipe.load_file(identity_folder(one) / TENSORS) for one in (tmp_path / "out/weights", None))
    for name in ("detector.predict.weight", "embedding.project.weight"):
        assert torch.allclose(own[name], shipped[name], atol=1e-3)


def test_the_contrastive_loss_is_low_only_when_each_subjects_views_agree():
    subjects, unknown, loss = torch.eye(4, 128), torch.full((4,), -1), recipe.EmbeddingLoss(0)
    assert loss(subjects[:, None].expand(4, 3, 128), unknown)["contrastive"] < 0.01
    assert loss(subjects[None, :3].expand(4, 3, 128), unknown)["contrastive"] > 5


def test_looking_like_a_person_of_an_earlier_batch_costs_only_if_it_is_someone_else():
    views, loss = torch.eye(2, 128)[:, None].expand(2, 3, 128), recipe.EmbeddingLoss(4)
    loss(views, torch.tensor([0, 1]))
    assert loss(views, torch.tensor([0, 1]))["contrastive"] < 0.01
    assert loss(views, torch.tensor([2, 3]))["contrastive"] > 0.5
