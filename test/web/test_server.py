"""Who may reach the page's server, and what it does with slow pages and bad commands."""

import asyncio
import json
import random
from contextlib import closing, suppress

import pytest

aiohttp = pytest.importorskip("aiohttp")

from drlis_tracker_ros import InputError  # noqa: E402
from drlis_tracker_ros.web.access import Access  # noqa: E402
from drlis_tracker_ros.web.commands import Command, parse_command  # noqa: E402
from drlis_tracker_ros.web.server import PageServer  # noqa: E402


@pytest.fixture
def server():
    with closing(PageServer("127.0.0.1", 0)) as server:
        yield server


def status_of(server, path, host="127.0.0.1", origin=""):
    """Connects to the test's own server, with these headers. The origin is the page's own unless it is given."""
    host = f"{host}:{server.port}"
    headers = {"Host": host} | ({} if origin is None else {"Origin": origin or f"http://{host}"})

    async def request():
        async with aiohttp.ClientSession(f"http://127.0.0.1:{server.port}", headers=headers) as session:
            try:
                async with (session.ws_connect if path.startswith("/socket") else session.get)(path) as response:
                    return getattr(response, "status", 101)
            except aiohttp.WSServerHandshakeError as error:
                return error.status

    return asyncio.run(request())


def test_only_the_pages_own_origin_and_host_get_in(server):
    for host in ("127.0.0.1", "localhost", "[::1]"):
        assert (status_of(server, "/", host), status_of(server, "/socket", host)) == (200, 101)
    for host in ("other.example", "127.0.0.1.other.example", "localhost.other.example", "192.0.2.1"):
        assert (status_of(server, "/", host), status_of(server, "/socket", host)) == (403, 403)
    for origin in (None, "null", "http://other.example", "http://127.0.0.1:1"):
        assert status_of(server, "/socket", origin=origin) == 403
    assert status_of(server, "/..%2Fserver.py") == 404


def test_any_other_address_needs_a_random_token(server):
    server.access, other = Access("192.0.2.1"), Access("0.0.0.0")
    token = server.access.token
    assert (len(token) > 20, other.token in ("", token), Access("::1").token) == (True, False, "")
    for query, statuses in [("", (403, 403)), ("?token=é", (403, 403)), (f"?token={token}", (200, 101))]:
        assert tuple(status_of(server, path + query, "192.0.2.1") for path in ("/", "/socket")) == statuses
    assert status_of(server, f"/socket?token={token}", "other.example") == 403
    assert status_of(server, f"/socket?token={token}", "192.0.2.1", "http://other.example") == 403
    invitation = server.access.invitation(80)
    assert (f"http://192.0.2.1:80/?token={token}" in invitation, "█" in invitation) == (True, True)


def test_a_bad_address_or_a_taken_port_is_named(server):
    with pytest.raises(InputError, match="must be an IP address"):
        PageServer("", 0)
    with pytest.raises(InputError, match="already in use"):
        PageServer("127.0.0.1", server.port)


def test_a_slow_page_gets_the_newest_picture_and_its_closing_is_a_release(server):
    async def view():
        url = f"http://127.0.0.1:{server.port}"
        async with aiohttp.ClientSession() as session, session.ws_connect(f"{url}/socket", origin=url) as socket:
            await socket.send_str("{")
            assert "not understood" in (await socket.receive_json())["message"]
            server.show_picture({}, b"first")
            assert [(await socket.receive()).data for _ in range(2)][1] == b"first"
            for number in range(50):
                server.show_picture({}, b"%d" % number)
            server.show_state({})
            assert (await socket.receive_json())["kind"] == "state"
            await socket.send_json({"kind": "shown"})
            assert [(await socket.receive()).data for _ in range(2)][1] == b"49"

    asyncio.run(view())
    assert server.commands.get(timeout=10)[1].kind == "release"


def test_any_command_is_read_or_refused():
    rng, accepted = random.Random(0), 0
    values = [0, -1, 2.5, 2**70, 10**400, float("nan"), "7", "\ud800", "a\0", None, [], [1, 2, 3, 4], [1] * 5, {}]
    for _ in range(3000):
        fields = {name: rng.choice(values) for name in rng.sample([*Command._fields, "other"], rng.randrange(3))}
        with suppress(InputError):
            command = parse_command(json.dumps({"kind": "box", **fields}))
            assert list(map(type, command)) == list(map(type, Command("box", box=command.box)))
            accepted += 1
    assert 1000 < accepted < 2000
