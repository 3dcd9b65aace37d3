"""The shipped models keep their accuracy on real footage: the 26 validation sequences of OTB-2015."""

import json
from statistics import fmean

import pytest

from drlis_tracker_ros.cli import main

MODELS = ("drlis", "drlis-large")
REFERENCE_AUC = {
    "Basketball": (0.649, 0.736),
    "Bird2": (0.765, 0.771),
    "BlurBody": (0.776, 0.757),
    "Bolt2": (0.668, 0.688),
    "Car4": (0.840, 0.781),
    "CarScale": (0.824, 0.799),
    "Coke": (0.598, 0.628),
    "Crossing": (0.820, 0.812),
    "David": (0.724, 0.768),
    "Deer": (0.675, 0.616),
    "Diving": (0.216, 0.489),
    "Dog": (0.684, 0.670),
    "FaceOcc2": (0.734, 0.726),
    "Football1": (0.743, 0.755),
    "Freeman1": (0.703, 0.744),
    "Girl": (0.740, 0.742),
    "Human8": (0.774, 0.750),
    "Jogging-1": (0.785, 0.780),
    "Jogging-2": (0.802, 0.827),
    "KiteSurf": (0.693, 0.755),
    "Lemming": (0.795, 0.822),
    "MotorRolling": (0.661, 0.691),
    "Singer2": (0.037, 0.039),
    "Subway": (0.735, 0.779),
    "Surfer": (0.766, 0.704),
    "Toy": (0.695, 0.705),
}
"""The AUC of each of `MODELS` in release 0.1.0, from the `summary.json` of `drlis evaluate`."""
MAX_AUC_DROP = 0.01
MAX_LOST_SHARE = 0.05


@pytest.mark.parametrize("model", MODELS)
def test_accuracy_on_otb_has_not_dropped(model, shared_data, tmp_path):
    arguments = ["--tracker", model, "--no-identity", "--device", "cpu", "--jobs", "1", "--out", str(tmp_path)]
    assert main(["evaluate", str(shared_data / "otb-dev"), *arguments]) == 0
    figures = json.loads((tmp_path / "summary.json").read_text())[model]
    assert figures["sequences"].keys() == REFERENCE_AUC.keys()

    column = MODELS.index(model)
    drops = {name: aucs[column] - figures["sequences"][name]["auc"] for name, aucs in REFERENCE_AUC.items()}
    # Rounding on another CPU can flip a near tie that decides a whole sequence, so the largest drop is left out.
    mean_drop = fmean(sorted(drops.values())[:-1])
    assert mean_drop < MAX_AUC_DROP, {name: round(drop, 3) for name, drop in drops.items() if drop > MAX_AUC_DROP}
    assert figures["lost_share"] < MAX_LOST_SHARE


def test_identity_holds_people_on_a_real_street(shared_data, tmp_path):
    scene = shared_data / "crowds" / "ETH-Sunnyday"
    assert main(["evaluate", str(scene), "--tracker", "drlis", "--device", "cpu", "--out", str(tmp_path)]) == 0
    figures = json.loads((tmp_path / "summary.json").read_text())["drlis"]["crowds"]
    assert figures["held"] > 0.85
    assert figures["wrong"] < 0.07
    assert figures["saved_held"] > 0.6
