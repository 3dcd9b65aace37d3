"""`drlis train` from start to end, on a few generated frames."""

import json
import zipfile
from dataclasses import replace

import cv2
import pytest

from drlis_tracker_ros import create_tracker
from drlis_tracker_ros.cli import main
from drlis_tracker_ros.trackers.drlis.policies import by_thresholds
from drlis_tracker_ros.trackers.drlis.weights import SHIPPED
from drlis_tracker_ros.trackers.selector.policy import read_policy
from drlis_tracker_ros.training.run import TrainingOptions

torch = pytest.importorskip("torch")
pretrain = pytest.importorskip("drlis_tracker_ros.training.drlis.pretrain")
actor_critic = pytest.importorskip("drlis_tracker_ros.training.drlis.actor_critic_training")


@pytest.fixture(scope="module")
def data(tmp_path_factory, write_clip, scene):
    root = tmp_path_factory.mktemp("data")
    for name, start in (("hall", 0), ("pillar", 150), ("exit", 250)):
        write_clip(root / "train" / name, range(start, start + 48, 4))
    (root / "validation/unreadable").mkdir(parents=True)
    (root / "validation/unreadable/groundtruth.txt").write_text("training must not look here")
    (root / "stills").mkdir()
    with zipfile.ZipFile(root / "stills/photos.zip", "w") as archive:
        x, y, width, height = box = scene.box(0)
        polygon = [[x, y, x + width, y, x + width, y + height, x, y + height]]
        archive.writestr("a.png", cv2.imencode(".png", scene.image(0))[1].tobytes())
        archive.writestr("boxes.json", json.dumps({"a.png": [{"box": box, "label": "person", "polygon": polygon}]}))
    return root


def train(data, out, *more):
    sizes = ["--pretrain-steps", "4", "--episodes", "20", "--workers", "0", "--device", "cpu"]
    return main(["train", str(data), "--out", str(out), "--start-from", "drlis", *sizes, *more])


def interrupt_after_each_save(monkeypatch):
    save = pretrain.Checkpoint.save

    def save_and_stop(checkpoint, step):
        save(checkpoint, step)
        raise KeyboardInterrupt

    monkeypatch.setattr(pretrain.Checkpoint, "save", save_and_stop)


def test_a_resumed_run_gives_the_same_weights_and_they_track(data, tmp_path, monkeypatch, scene):
    monkeypatch.setattr(pretrain, "PRETRAIN", replace(pretrain.PRETRAIN, save_every_steps=2))
    monkeypatch.setattr(actor_critic, "ACTOR_CRITIC", replace(actor_critic.ACTOR_CRITIC, save_every_rounds=2))
    assert train(data, tmp_path / "whole") == 0
    interrupt_after_each_save(monkeypatch)
    assert [train(data, tmp_path / "broken") for _ in range(5)] == [130, 130, 130, 130, 0]
    whole, broken = (pretrain.load_model(tmp_path / name / "weights").state_dict() for name in ("whole", "broken"))
    assert [name for name in whole if not torch.equal(whole[name], broken[name])] == []

    shipped = pretrain.load_model(SHIPPED / "drlis").state_dict()
    assert not torch.equal(whole["predictor.fc4.weight"], shipped["predictor.fc4.weight"])
    tracker = create_tracker(device="cpu", weights=tmp_path / "whole/weights")
    tracker.init(scene.image(0), scene.box(0))
    assert [tracker.update(scene.image(index)) for index in range(1, 20)][-1].box.iou(scene.box(19)) > 0.5
    assert train(data, tmp_path / "whole", "--seed", "5") == 1


def test_new_checkpoints_and_weights_use_the_stored_names_of_the_shipped_weights(data, tmp_path):
    def keys_in(path):
        return set(pretrain.load_file(path))

    assert train(data, tmp_path, "--pretrain-steps", "0", "--episodes", "1") == 0
    shipped, exported = SHIPPED / "drlis", tmp_path / "weights"
    assert {path.name for path in exported.iterdir()} == {path.name for path in shipped.iterdir()}
    keys = keys_in(shipped / "model.safetensors")
    assert keys_in(exported / "model.safetensors") == keys
    assert keys_in(tmp_path / "pretrain.safetensors") >= {key for key in keys if key.startswith("predictor.")}
    assert keys_in(tmp_path / "actor-critic.safetensors") >= {f"model.{key}" for key in keys}


def test_the_large_model_trains_exports_in_int8_and_teaches(data, tmp_path, scene):
    large = ["--model", "drlis-large", "--start-from", "drlis-large", "--episodes", "5", "--pretrain-steps", "1"]
    assert train(data, tmp_path / "large", *large) == 0
    weights = tmp_path / "large/weights"
    assert b"QLinearConv" in (weights / "look.onnx").read_bytes()
    tracker = create_tracker(device="cpu", weights=weights)
    tracker.policy = by_thresholds  # Five episodes are too few to train an actor.
    tracker.init(scene.image(0), scene.box(0))
    assert [tracker.update(scene.image(index)) for index in range(1, 20)][-1].box.iou(scene.box(19)) > 0.6

    assert train(data, tmp_path / "small", "--teacher", str(weights), "--until", "pretrain") == 0
    assert json.loads((tmp_path / "small/log.jsonl").read_text())["distil"] > 0


def test_a_learned_policy_repeats_and_spends_less_as_the_price_rises(data, tmp_path, scene):
    for out in ("one", "two"):
        assert train(data, tmp_path / out, "--model", "selector", "--takes", "6") == 0
    assert (tmp_path / "one/policy.json").read_text() == (tmp_path / "two/policy.json").read_text()
    (policy,) = read_policy(tmp_path / "one/policy.json")
    uses = {level.price: level.uses[0] for level in policy.levels}
    assert uses[max(uses)] < 0.5 < 1 <= uses[0]
    tracker = create_tracker("selector", "cpu", policy=tmp_path / "one/policy.json", budget_ms=1)
    tracker.init(scene.image(0), scene.box(0))
    assert [tracker.update(scene.image(index)) for index in range(1, 30)][-1].box.iou(scene.box(29)) > 0.6


def test_a_run_is_not_resumed_as_another_model(data, tmp_path, capsys):
    assert train(data, tmp_path, "--pretrain-steps", "0", "--until", "pretrain") == 0
    assert train(data, tmp_path, "--model", "drlis-large") == 1
    assert "another --model" in capsys.readouterr().err


def test_a_clip_that_is_left_out_reaches_no_stage(data, tmp_path, capsys):
    pretraining_clips, held_back = pretrain.split_clips(TrainingOptions([data], tmp_path, leave_out=["hall"]))
    assert sorted(clip.name for clip in pretraining_clips + held_back) == ["exit", "pillar"]
    assert train(data, tmp_path, "--leave-out", "hal") == 1
    assert "cannot leave out hal" in capsys.readouterr().err


def test_a_folder_without_clips_is_refused(tmp_path, capsys):
    assert train(tmp_path, tmp_path / "run") == 1
    assert "no annotated clip" in capsys.readouterr().err


def test_clips_that_share_a_target_stay_on_one_side_and_validation_is_not_read(shared_data, tmp_path):
    pretraining_clips, held_back = pretrain.split_clips(TrainingOptions([shared_data], tmp_path))
    assert len(pretraining_clips) + len(held_back) == 117
    assert all(clip.footage.parent.name == "train" for clip in pretraining_clips + held_back)
    held = {clip.name for clip in held_back}
    for names in (("group1_1", "group1_3", "group1_4"), ("car16_1", "car16_2"), ("person9", "person11")):
        assert len({f"uav123-{name}" in held for name in names}) == 1
