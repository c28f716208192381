"""Where the page listens, and the names that it answers to."""

import ipaddress
import socket
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from jamscope.types.errors import JamscopeError

LOOPBACK = "127.0.0.1"


class Address(NamedTuple):
    host: str
    port: int
    names: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str, names: Sequence[str] = ()) -> "Address":
        """Of PORT, HOST:PORT or [IPV6]:PORT."""
        try:
            parts = urlsplit(f"//:{text}" if text.isdecimal() else f"//{text}")
            port = parts.port
        except ValueError:
            port = None
        if port is None or parts.path:
            raise JamscopeError(f"--serve {text} is not a port such as 8080, or HOST:PORT")
        return cls(parts.hostname or LOOPBACK, port, tuple(map(_host_of, names)))

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}/"

    @property
    def is_loopback(self) -> bool:
        number = _number(self.host)
        return number.is_loopback if number else self.host == "localhost"

    def answers_to(self, header: str) -> bool:
        """To a request's Host. Another name may be a stranger's page that points itself here."""
        host = _host_of(header)
        if number := _number(host):
            return number.is_loopback or not self.is_loopback or host in self.names
        own = [] if self.is_loopback else [socket.gethostname().lower()]
        return bool(host) and host in ("localhost", self.host, *own, *self.names)


def _host_of(text: str) -> str:
    """In lower case, and without a port. It is empty if the text is more than that."""
    try:
        parts = urlsplit(f"//{text}")
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == text and "@" not in text else ""


def _number(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
