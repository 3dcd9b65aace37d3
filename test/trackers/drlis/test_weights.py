"""Weights folders that cannot be used are refused with a message that names the file."""

import shutil

import pytest

from drlis_tracker_ros import InputError, create_tracker
from drlis_tracker_ros.trackers.drlis.search_region import CELLS, PIXELS
from drlis_tracker_ros.trackers.drlis.weights import SHIPPED


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "drlis", tmp_path / "weights")


def test_a_file_that_holds_another_graph_is_refused(folder):
    shutil.copy(folder / "value.onnx", folder / "tune.onnx")
    with pytest.raises(InputError, match=r"tune\.onnx holds another graph"):
        create_tracker("drlis", "cpu", weights=folder)


def test_a_graph_that_takes_only_the_full_search_region_is_refused(folder):
    onnx, utils = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime.tools.onnx_model_utils")
    model = onnx.load(folder / "look.onnx")
    utils.make_dim_param_fixed(model.graph, "cells", CELLS)
    utils.make_dim_param_fixed(model.graph, "pixels", PIXELS)
    onnx.save(model, folder / "look.onnx")
    with pytest.raises(InputError, match=r"look\.onnx takes only one size of search region"):
        create_tracker("drlis", "cpu", weights=folder)
