"""Serves the page and its WebSocket, on a thread of its own. Other threads use only the methods without `async`."""

from __future__ import annotations

import asyncio
import os
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from aiohttp import WSMsgType, web

from ..core.errors import InputError
from .access import Access
from .commands import Command, parse_command

PAGE = Path(__file__).with_name("page")
MAX_COMMAND_BYTES = 4096
MAX_QUEUED_COMMANDS = 200
"""A page that sends commands faster than the node takes them is cut off when this many are waiting."""
PING_SECONDS = 4.0
"""A page that does not answer a ping is dropped. The robot has stopped long before, for lack of its beats."""
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; connect-src 'self' ws:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Message = dict[str, Any]


class Viewer:
    """One open page. Only the newest state and picture wait for it, so a slow one just sees fewer of them."""

    def __init__(self) -> None:
        self.state: Message | None = None
        self.picture: tuple[Message, bytes] | None = None
        self.replies: deque[Message] = deque(maxlen=8)
        self.wants_picture = True
        """Whether the page has shown the last picture. Without this, pictures would pile up in the network."""
        self.has_news = asyncio.Event()

    async def send_to(self, socket: web.WebSocketResponse) -> None:
        with suppress(ConnectionError):
            while await self.has_news.wait():
                self.has_news.clear()
                while self.replies:
                    await socket.send_json(self.replies.popleft())
                if state := self.state:
                    self.state = None
                    await socket.send_json(state)
                if self.wants_picture and (picture := self.picture):
                    self.picture, self.wants_picture = None, False
                    await socket.send_json(picture[0])
                    await socket.send_bytes(picture[1])


class PageServer:
    """Listens from its creation until `close`. What the pages send comes out of `commands`, in order.

    A page that closes counts as having released its Follow button.
    """

    def __init__(self, host: str, port: int) -> None:
        self.access = Access(host)
        self.commands: SimpleQueue[tuple[Viewer, Command]] = SimpleQueue()
        self._sockets: dict[Viewer, web.WebSocketResponse] = {}
        self._loop = asyncio.new_event_loop()
        try:
            self._runner = self._loop.run_until_complete(self._listen(port))
        except OSError as error:
            self._loop.close()
            cause = os.strerror(error.errno or 0)
            raise InputError(f"cannot serve on {host}, port {port}: {cause}. Check web_host and web_port") from None
        self.port: int = self._runner.addresses[0][1]
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    @property
    def has_viewers(self) -> bool:
        return bool(self._sockets)

    def show_state(self, state: Message) -> None:
        self._loop.call_soon_threadsafe(self._offer, {"kind": "state", **state}, None)

    def show_picture(self, boxes: Message, jpeg: bytes) -> None:
        self._loop.call_soon_threadsafe(self._offer, None, ({"kind": "picture", **boxes}, jpeg))

    def reply(self, viewer: Viewer, success: bool, message: str, kind: str = "reply") -> None:
        viewer.replies.append({"kind": kind, "success": success, "message": message})
        self._loop.call_soon_threadsafe(viewer.has_news.set)

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _offer(self, state: Message | None, picture: tuple[Message, bytes] | None) -> None:
        for viewer in self._sockets:
            viewer.state, viewer.picture = state or viewer.state, picture or viewer.picture
            viewer.has_news.set()

    async def _listen(self, port: int) -> web.AppRunner:
        application = web.Application()
        application.add_routes(
            [
                web.get("/", self._page),
                web.get(r"/{name:(page|picture|words)\.js|page\.css}", self._file),
                web.get("/socket", self._socket),
            ]
        )
        application.on_shutdown.append(self._close_sockets)
        runner = web.AppRunner(application, access_log=None)  # A log of requests would hold the token.
        await runner.setup()
        await web.TCPSite(runner, str(self.access.address), port).start()
        return runner

    async def _page(self, request: web.Request) -> web.StreamResponse:
        self.access.check_token(request)
        return await self._file(request)

    async def _file(self, request: web.Request) -> web.StreamResponse:
        self.access.check_host(request)
        return web.FileResponse(PAGE / request.match_info.get("name", "index.html"), headers=HEADERS)

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        for check in (self.access.check_host, self.access.check_origin, self.access.check_token):
            check(request)
        socket = web.WebSocketResponse(
            timeout=1, heartbeat=PING_SECONDS, max_msg_size=MAX_COMMAND_BYTES, compress=False
        )
        await socket.prepare(request)
        viewer = Viewer()
        self._sockets[viewer], sending = socket, asyncio.create_task(viewer.send_to(socket))
        try:
            async for message in socket:
                if message.type is not WSMsgType.TEXT or self.commands.qsize() > MAX_QUEUED_COMMANDS:
                    break
                self._receive(viewer, message.data)
        finally:
            sending.cancel()
            del self._sockets[viewer]
            self.commands.put((viewer, Command("release")))
        return socket

    def _receive(self, viewer: Viewer, text: str) -> None:
        try:
            command = parse_command(text)
        except InputError as error:
            self.reply(viewer, False, str(error))
            return
        if command.kind == "shown":
            viewer.wants_picture = True
            viewer.has_news.set()
        else:
            self.commands.put((viewer, command))

    async def _close_sockets(self, _: web.Application) -> None:
        closing = (asyncio.wait_for(socket.close(), 1) for socket in self._sockets.values())
        await asyncio.gather(*closing, return_exceptions=True)
