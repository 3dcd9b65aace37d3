import os
import subprocess
import sys

from drlis_tracker_ros.cli.doctor_checks import run_check


def test_it_reports_each_engine_and_a_remedy_for_what_is_missing(tmp_path):
    command = [sys.executable, "-m", "drlis_tracker_ros", "doctor"]
    report = subprocess.check_output(command, text=True, env=os.environ | {"PATH": str(tmp_path)}, cwd=tmp_path)
    assert "ok       drlis on the CPU: " in report
    assert "rviz2 is not on the PATH\n         -> sudo apt install" in report


def test_an_engine_that_aborts_its_process_is_reported(tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text("import os\nos.abort()\n")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}")
    assert run_check("drlis on the CPU") == (False, "it crashed its process (SIGABRT)")
