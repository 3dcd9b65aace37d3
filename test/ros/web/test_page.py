"""The page in real Chromium, against the real nodes. Screenshots are left in each test's temporary folder."""

import shutil
import signal
import sys

import pytest
from drlis_tracker_ros.msg import FollowStatus
from geometry_msgs.msg import Twist
from hall import GONE
from std_srvs.srv import SetBool

from drlis_tracker_ros import Box
from drlis_tracker_ros.core.decoding import box_of

pytest.importorskip("playwright")
if not shutil.which("chromium"):
    pytest.skip("needs Chromium", allow_module_level=True)

from browser import DESKTOP, PHONE, chromium, expect, link_in, on_screen


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_page(browser):
    pages, errors = [], []

    def open_page(link, device):
        pages.append(page := browser.new_context(**device).new_page())
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: request.url.startswith(link.rpartition("/")[0]) or errors.append(request))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(link)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert not errors


class Robot:
    """The tracker, follower and web nodes before the hall's camera."""

    def __init__(self, probe, start_node, hall):
        self.probe, self.hall, self.tracker = probe, hall, start_node(tracker="drlis")
        self.web, self.follower = start_node(command="web", web_port=0), start_node(command="follower")
        self.commands, self.statuses = probe.listen(Twist, "cmd_vel"), probe.listen(FollowStatus, "follow/status")
        probe.wait_for(lambda: link_in(self.web.log) and self.statuses)
        self.link = link_in(self.web.log)

    def tap(self, page, name):
        expect(page.locator("#people button")).to_have_count(3)
        page.touchscreen.tap(*on_screen(page, *self.hall.box(name).centre))
        self.wait_until_on(self.hall.box(name))
        expect(page.locator("#follow")).to_be_enabled()

    def wait_until_on(self, box):
        self.probe.wait_for(lambda: self.probe.boxes and box_of(self.probe.boxes[-1]).iou(box) > 0.5)

    def wait_until_driving(self):
        self.probe.pass_time(0.2, self.commands.clear)
        self.probe.wait_for(lambda: len(self.commands) > 20 and self.commands[-1].linear.x > 0.1)

    def wait_until_stopped(self, *reasons):
        self.probe.wait_for(lambda: self.statuses[-1].reason in reasons and self.commands[-1] == Twist())


@pytest.fixture
def robot(probe, start_node, hall):
    return Robot(probe, start_node, hall)


def test_a_phone_taps_holds_saves_recalls_and_forgets(robot, open_page, tmp_path):
    page = open_page(robot.link, PHONE)
    expect(page.locator("#who")).to_contain_text("Tap a person")
    expect(page.locator("#follow")).to_be_disabled()
    robot.tap(page, "yellow")
    expect(page.locator("#range")).to_have_text("5.1 m away")

    page.locator("#speed").fill("0.25")
    area, touch = page.locator("#follow").bounding_box(), page.context.new_cdp_session(page)
    finger = {"x": area["x"] + 20, "y": area["y"] + 20}
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
    robot.wait_until_driving()
    expect(page.locator("#doing")).to_have_text("Following.")
    page.screenshot(path=tmp_path / "phone.png")
    assert 0.2 < max(command.linear.x for command in robot.commands) <= 0.25
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    robot.wait_until_stopped(FollowStatus.CANCELED)

    name = "<img src=x onerror=alert(1)>/../" + "W" * 40
    page.get_by_label("Name for the target").fill(name)
    page.get_by_role("button", name="Save").tap()
    expect(page.locator("#names span")).to_have_text([name])
    expect(page.locator("#who")).to_have_text(name)
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.screenshot(path=tmp_path / "saved.png", full_page=True)

    page.evaluate("scrollTo(0, 0)")
    robot.tap(page, "red")
    robot.hall.places["yellow"] = GONE
    expect(page.locator("#people button")).to_have_count(2)
    page.get_by_role("button", name="Recall").tap()
    expect(page.locator("#who")).to_have_text(f"Looking for {name}")
    page.get_by_role("button", name="Forget").tap()
    expect(page.locator("#names li")).to_have_count(0)


def test_a_desktop_drags_and_uses_only_the_keyboard_and_another_page_stops_it(robot, open_page, tmp_path):
    page, thing = open_page(robot.link, DESKTOP), Box(20, 200, 70, 60)
    expect(page.locator("#people button")).to_have_count(3)
    page.mouse.click(*on_screen(page, 600, 20))
    expect(page.locator("#reply")).to_contain_text("Nobody is seen at")
    page.mouse.move(*on_screen(page, thing.x + thing.width, thing.y + thing.height))
    page.mouse.down()
    page.mouse.move(*on_screen(page, thing.x, thing.y), steps=3)
    page.mouse.up()
    robot.wait_until_on(thing)

    page.reload()
    expect(page.locator("#people button")).to_have_count(3)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    robot.wait_until_on(robot.hall.box("red"))
    for _ in range(3):
        page.keyboard.press("Tab")
    page.keyboard.down("Space")
    robot.wait_until_driving()
    page.screenshot(path=tmp_path / "desktop.png")
    page.keyboard.up("Space")
    robot.wait_until_stopped(FollowStatus.CANCELED)

    robot.probe.call(SetBool, "follow/enable", SetBool.Request(data=True))
    robot.wait_until_driving()
    page.keyboard.press("Escape")
    robot.wait_until_stopped(FollowStatus.STOPPED)

    other = open_page(robot.link, PHONE)
    expect(other.locator("#follow")).to_be_enabled()
    page.locator("#follow").focus()
    page.keyboard.down("Space")
    robot.wait_until_driving()
    other.locator("#stop").tap()
    robot.wait_until_stopped(FollowStatus.STOPPED, FollowStatus.CANCELED)
    page.keyboard.down("Space")  # A key that is still held repeats, and must not start the robot again.
    robot.probe.pass_time(0.7, lambda: None)
    assert robot.statuses[-1].state == FollowStatus.DISARMED


def test_following_without_holding_ends_with_the_page_the_link_and_the_server(robot, open_page):
    def follow():
        page = open_page(robot.link, PHONE)
        robot.tap(page, "red")
        page.get_by_label("Keep following").check()
        page.locator("#follow").tap()
        robot.wait_until_driving()
        return page

    follow().close()
    robot.wait_until_stopped(FollowStatus.CANCELED)

    page = follow()  # A phone that locks hides the page.
    page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    robot.wait_until_stopped(FollowStatus.CANCELED)
    page.close()

    page = follow()  # A link that stalls holds the beats back, and then delivers them all.
    page.evaluate("""() => {
        const [held, send] = [[], WebSocket.prototype.send];
        WebSocket.prototype.send = function (data) { held.push(() => send.call(this, data)); };
        window.deliver = () => { WebSocket.prototype.send = send; held.forEach((one) => one()); };
    }""")
    robot.wait_until_stopped(FollowStatus.NO_HEARTBEAT)
    page.evaluate("deliver()")
    expect(page.locator("#doing")).to_have_text("Stopped: the link to the operator went silent.")
    page.close()

    page = follow()
    robot.web.popen.kill()
    robot.wait_until_stopped(FollowStatus.NO_HEARTBEAT)
    expect(page.locator("#who")).to_have_text("No link to the robot")


def test_the_page_says_what_is_missing_and_how_to_fix_it(probe, start_node, open_page):
    start_node(tracker="lk")
    web = start_node(command="web", web_port=0)
    probe.wait_for(lambda: link_in(web.log))
    page = open_page(link_in(web.log), PHONE)
    expect(page.locator("#who")).to_have_text("No picture from the robot")
    expect(page.locator("#doing")).to_contain_text("follow:=true")
    expect(page.locator("#warnings")).to_contain_text("Name the camera's topic with image:=")
    assert web.stop() == 0


def test_a_newcomer_follows_someone_in_the_demo(probe, spawn, open_page):
    demo = spawn([sys.executable, "-m", "drlis_tracker_ros", "demo", "--web", "--port", "0"])
    probe.wait_for(lambda: link_in(demo.log))
    page = open_page(link_in(demo.log), DESKTOP)
    page.get_by_label("Keep following").check()

    def pick_and_follow():
        """The people walk on meanwhile, so one attempt may miss."""
        page.evaluate("document.querySelector('#people button')?.click()")
        page.wait_for_timeout(500)
        page.evaluate("document.getElementById('follow').click()")

    probe.wait_for(lambda: page.inner_text("#doing").startswith("Following"), pick_and_follow, rate=0.5)
    assert (demo.stop(signal.SIGTERM), "Exception" in demo.log) == (0, False)
