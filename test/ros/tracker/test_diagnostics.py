"""The tracker node's entry on /diagnostics."""

from types import SimpleNamespace

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from graph import sender


def test_diagnostics_tell_a_silent_camera_from_a_working_one(probe, scene, start_node):
    def newest():
        ours = [one for report in reports for one in report.status if one.name == f"{probe.namespace[1:]}/tracker"]
        return ours and (ours[-1].level, ours[-1].message, {value.key: value.value for value in ours[-1].values})

    reports, _ = probe.listen(DiagnosticArray, "/diagnostics"), start_node(device="cpu")
    probe.wait_for(newest)
    assert newest()[:2] == (DiagnosticStatus.ERROR, f"no images on {probe.namespace}/image")
    send = sender(probe.camera(), SimpleNamespace(image=lambda _: scene.image(0)[:400, :200]))
    probe.start_tracking(scene, send)
    start_node(command="selector", cpu_budget=0.5)
    probe.wait_for(lambda: newest()[1] == "tracking" and newest()[2]["cpu budget (cores)"] != "none", lambda: send(1))
    level, _, values = newest()
    assert (level, values["device"], float(values["input rate (Hz)"]) > 0) == (DiagnosticStatus.OK, "cpu", True)
    assert float(values["latency (ms)"]) > 0
    probe.wait_for(lambda: int(newest()[2]["dropped frames in all"]) > 10, lambda: [send(2) for _ in range(30)])
