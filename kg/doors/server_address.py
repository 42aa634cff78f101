"""A server's URL, in one form however it was typed."""

from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, urlsplit

from kg.model.errors import KgError, invalid, quoted

_PORTS = {"http": 80, "https": 443}
_DOORS = ("/mcp", "/sparql", "/api/v1")


@dataclass(frozen=True)
class ServerAddress:
    scheme: str
    host: str
    port: int
    root: str
    password: str | None = field(repr=False)

    @classmethod
    def of(cls, url: str) -> Self:
        try:
            parts = urlsplit(url.strip())
            default_port = _PORTS[parts.scheme]
            port = parts.port or default_port
            root = quote(parts.path.rstrip("/"), safe="/%")
        except (KeyError, ValueError):
            raise _not_a_server(url) from None
        if not parts.hostname:
            raise _not_a_server(url)
        for door in _DOORS:
            root = root.removesuffix(door)
        return cls(parts.scheme, parts.hostname, port, root, parts.password)

    @property
    def origin(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}" + ("" if self.port == _PORTS[self.scheme] else f":{self.port}")

    @property
    def url(self) -> str:
        return self.origin + self.root


def _not_a_server(url: str) -> KgError:
    return invalid(f"{quoted(url)} is not a server's URL. Write it like http://127.0.0.1:8710.")
