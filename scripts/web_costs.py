"""Measures the web page's delays and CPU time, in Chromium against the real nodes: web_costs.py [WIDTH HEIGHT].

The size must have the aspect ratio 4:3. It needs the extra [test], and Chromium on the PATH.
"""

import socket
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import psutil
import rclpy
from geometry_msgs.msg import Twist
from rclpy.executors import SingleThreadedExecutor

from drlis_tracker_ros.ros.common.subprocesses import node_process, private_ros_context

sys.path.insert(0, str(Path(__file__).parents[1] / "test/support"))
from browser import PHONE, chromium, expect, on_screen
from hall import Hall

SECONDS = 15
TAPS = 30
PICTURE_AGES = """seconds => new Promise(done => {
    const ages = [], stage = document.getElementById("stage");
    const timer = setInterval(() => ages.push(Date.now() / 1e3 - stage.dataset.stamp / 1e9), 17);
    setTimeout(() => { clearInterval(timer); done(ages); }, 1e3 * seconds);
})"""
"""The age of the picture on the screen, at moments that have nothing to do with its arrival."""
TIME_THE_NEXT_TAP = """() => {
    const target = document.getElementById("target"), left = () => parseFloat(target.style.left), before = left();
    window.delay = new Promise(done => addEventListener("pointerup", ({timeStamp}) => {
        const check = () => Math.abs(left() - before) > 10 ? done((performance.now() - timeStamp) / 1e3)
            : requestAnimationFrame(check);
        check();
    }, {once: true, capture: true}));
}"""


def describe(name: str, seconds: list[float]) -> None:
    print(f"{name}: median {statistics.median(seconds):.3f} s, at most {max(seconds):.3f} s")


def cores(nodes: dict[str, psutil.Process], wait: Callable[[], object]) -> dict[str, float]:
    """Returns the share of a core that each node uses while `wait` runs."""
    before, started = {name: sum(node.cpu_times()[:2]) for name, node in nodes.items()}, time.monotonic()
    wait()
    seconds = time.monotonic() - started
    return {name: round((sum(node.cpu_times()[:2]) - before[name]) / seconds, 3) for name, node in nodes.items()}


def stop_seconds(page: Any, fault: Callable[[], object]) -> float:
    """Follows from the page, causes the fault, and returns the time until the follower's first zero command."""
    node, executor, speeds = rclpy.create_node("base", namespace="drlis"), SingleThreadedExecutor(), [0.0]
    node.create_subscription(Twist, "cmd_vel", lambda command: speeds.append(command.linear.x), 1)
    executor.add_node(node)
    page.get_by_label("Keep following").check()
    page.locator("#follow").tap()
    while speeds[-1] < 0.5:
        executor.spin_once()
    started = time.monotonic()
    fault()
    while speeds[-1]:
        executor.spin_once()
    node.destroy_node()
    return time.monotonic() - started


def main(size: tuple[int, ...]) -> None:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    with private_ros_context(), ExitStack() as stack:
        commands = {"node": {"tracker": "drlis", "pick_class": "person"}, "follower": {}, "web": {"web_port": port}}
        nodes = {
            name: psutil.Process(stack.enter_context(node_process(name, quiet=True, **parameters)).pid)
            for name, parameters in commands.items()
        }
        hall, browser = stack.enter_context(Hall().filmed("drlis", 30, size)), stack.enter_context(chromium())

        def open_page() -> Any:
            page = browser.new_context(**PHONE).new_page()
            page.goto(f"http://127.0.0.1:{port}")
            expect(page.locator("#target")).to_be_visible()
            return page

        time.sleep(8)
        print("cores without a viewer:", cores(nodes, lambda: time.sleep(SECONDS)))
        page, delays = open_page(), []
        print("cores with one viewer:", cores(nodes, lambda: time.sleep(SECONDS)))
        describe("age of the picture", page.evaluate(PICTURE_AGES, SECONDS))
        for name in ("yellow", "red") * (TAPS // 2):
            page.evaluate(TIME_THE_NEXT_TAP)
            page.touchscreen.tap(*on_screen(page, *hall.box(name).centre))
            delays.append(page.evaluate("delay"))
            time.sleep(0.31)
        describe("tap to box", delays)
        silence = "() => { WebSocket.prototype.send = () => {}; }"
        print(f"stop after the link goes silent: {stop_seconds(page, lambda: page.evaluate(silence)):.2f} s")
        page.close()
        page = open_page()
        print(f"stop after the page closes: {stop_seconds(page, page.close):.2f} s")
        print(f"stop after the web node is killed: {stop_seconds(open_page(), nodes['web'].kill):.2f} s")


if __name__ == "__main__":
    main(tuple(map(int, sys.argv[1:])) or (640, 480))
