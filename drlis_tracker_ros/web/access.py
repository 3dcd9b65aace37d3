"""Decides who may open the page, and makes the links that lead to it."""

from __future__ import annotations

import io
import ipaddress
import secrets
import socket
from collections.abc import Iterator

import psutil
import qrcode
from aiohttp import web

from ..core.errors import InputError


class Access:
    """The rules for a server that listens on `host`. It has a `token` unless that is a loopback address."""

    def __init__(self, host: str) -> None:
        try:
            self.address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
        except ValueError:
            raise InputError(f"web_host is {host!r}, but must be an IP address, such as 127.0.0.1 or 0.0.0.0") from None
        self.token = "" if self.address.is_loopback else secrets.token_urlsafe(16)
        machine = socket.gethostname().lower()
        self._names = {"localhost", machine, f"{machine}.local"} if self.token else {"localhost"}

    def check_host(self, request: web.Request) -> None:
        """Refuses a name that is not the robot's, since another site could point its own name at this address."""
        try:
            name = request.url.host or ""
            is_ours = name in self._names or ipaddress.ip_address(name).is_loopback or bool(self.token)
        except ValueError:
            is_ours = False
        if not is_ours:
            raise web.HTTPForbidden(text="Open this page by the robot's address, as in the link that it has printed.")

    def check_token(self, request: web.Request) -> None:
        if self.token and not secrets.compare_digest(request.query.get("token", "").encode(), self.token.encode()):
            raise web.HTTPForbidden(
                text="The token is missing or old. Use the link that the robot printed at its start."
            )

    def check_origin(self, request: web.Request) -> None:
        """Refuses a WebSocket that another site has opened in the user's browser."""
        if request.headers.get("Origin") != f"http://{request.host}":
            raise web.HTTPForbidden(text="Only the robot's own page may connect.")

    def links(self, port: int) -> list[str]:
        """Returns a link for each address at which the page can be reached."""
        hosts = (list(_network_addresses()) or ["127.0.0.1"]) if self.address.is_unspecified else [str(self.address)]
        query = f"?token={self.token}" if self.token else ""
        return [f"http://{f'[{host}]' if ':' in host else host}:{port}/{query}" for host in hosts]

    def invitation(self, port: int) -> str:
        """Returns the links as text for a terminal. Those that a phone can open come with a QR code."""
        text = io.StringIO()
        for link in self.links(port):
            if self.token:
                code = qrcode.QRCode(border=2)
                code.add_data(link)
                code.print_ascii(text, invert=True)
            print(f"Open {link}", file=text)
        return text.getvalue()


def _network_addresses() -> Iterator[str]:
    working = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    for name, addresses in psutil.net_if_addrs().items():
        for one in addresses:
            if name in working and one.family == socket.AF_INET and not ipaddress.ip_address(one.address).is_loopback:
                yield one.address
