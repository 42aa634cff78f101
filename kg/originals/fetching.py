"""Fetching one HTTPS URI from the public internet, within a size and a time, and through no proxy."""

import gzip
import io
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPResponse, IncompleteRead
from ipaddress import ip_address
from urllib.parse import quote, urljoin, urlsplit

from kg import __version__
from kg.model import limits
from kg.model.errors import KgError, invalid, not_found, quoted, timed_out, too_large, unavailable
from kg.originals.addresses import Address, is_public, literal_address

_HTTPS_PORT = 443
_REDIRECTS = (301, 302, 303, 307, 308)
_CONNECT_SECONDS = 10
_HEADERS = {"User-Agent": f"kg/{__version__}", "Accept": "*/*", "Accept-Encoding": "identity"}
_UPLOAD_IT = "Download the file yourself and upload it."


@dataclass(frozen=True)
class Network:
    resolve: Callable[[str], list[str]]
    connect: Callable[[tuple[str, int], float], socket.socket]
    """Is only ever given an address that has been checked, never a name."""
    tls: Callable[[], ssl.SSLContext]


def _resolve(host: str) -> list[str]:
    return [str(answer[4][0]) for answer in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


NETWORK = Network(_resolve, socket.create_connection, ssl.create_default_context)


@dataclass(frozen=True)
class Fetched:
    content: bytes
    content_type: str | None


@dataclass(frozen=True)
class Target:
    host: str
    port: int
    path: str

    @classmethod
    def of(cls, uri: str) -> "Target":
        try:
            parts = urlsplit(uri)
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except ValueError:
            raise _not_https(uri) from None
        if "@" in parts.netloc:
            raise invalid(f"A URI with a user or a password in it is not fetched. {_UPLOAD_IT}")
        if parts.scheme != "https" or not host or not host.isprintable() or " " in host or port == 0:
            raise _not_https(uri)
        path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        return cls(host, port or _HTTPS_PORT, quote(path, safe="%/?:@!$&'()*+,;=[]"))

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _HTTPS_PORT else f"{host}:{self.port}"

    @property
    def uri(self) -> str:
        """The same for every spelling of one address."""
        return f"https://{self.authority}{self.path}"


def _not_https(uri: str) -> KgError:
    return invalid(f"{quoted(uri)} is not an HTTPS URI, like https://example.org/report.pdf. {_UPLOAD_IT}")


def fetch(target: Target, seconds: float) -> Fetched:
    ends = time.monotonic() + seconds
    for _ in range(limits.REDIRECTS + 1):
        try:
            with _response(target, ends) as response:
                location = response.getheader("Location") if response.status in _REDIRECTS else None
                if location is None:
                    return Fetched(_body(target, response), response.getheader("Content-Type"))
        except (OSError, HTTPException) as error:
            raise _failure(target, error, seconds if time.monotonic() >= ends else None) from None
        target = _redirected(target, location)
    raise invalid(f"The URI redirects more than {limits.REDIRECTS} times. Give the address that it ends at.")


def _redirected(target: Target, location: str) -> Target:
    with suppress(UnicodeError):
        location = location.encode("latin-1").decode()  # Headers are read as Latin-1.
    try:
        return Target.of(urljoin(target.uri, location))
    except ValueError:
        raise _not_https(location).at("After a redirect") from None
    except KgError as error:
        raise error.at("After a redirect") from None


def _failure(target: Target, error: Exception, seconds_spent: float | None) -> KgError:
    if seconds_spent is not None:
        return timed_out(
            f"Fetching took more than {seconds_spent:g} seconds. "
            "Try again, or raise the setting fetch_timeout."
        )
    cause = error.verify_message if isinstance(error, ssl.SSLCertVerificationError) else error
    return unavailable(f"{quoted(target.host)} cannot be fetched from: {quoted(cause)}. Check the URI.")


def _seconds_left(ends: float) -> float:
    if (seconds := ends - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds


def _public_addresses(host: str, ends: float) -> list[Address]:
    """One answer that is not public refuses them all."""
    literal = literal_address(host)
    addresses = _look_up(host, ends) if literal is None else [literal]
    if not addresses or not all(map(is_public, addresses)):
        raise invalid(f"{quoted(host)} is not a public address, so kg does not fetch from it. {_UPLOAD_IT}")
    return addresses


def _look_up(host: str, ends: float) -> list[Address]:
    """In a thread, since the system's resolver takes no timeout."""
    pool = ThreadPoolExecutor(1, "resolver")
    try:
        return list(map(ip_address, pool.submit(NETWORK.resolve, host).result(_seconds_left(ends))))
    finally:
        pool.shutdown(wait=False)


def _connect(target: Target, ends: float) -> socket.socket:
    def attempt(address: Address) -> socket.socket:
        return NETWORK.connect((str(address), target.port), min(_CONNECT_SECONDS, _seconds_left(ends)))

    *first, last = _public_addresses(target.host, ends)
    for address in first:
        with suppress(OSError):
            return attempt(address)
    return attempt(last)


@contextmanager
def _response(target: Target, ends: float) -> Iterator[HTTPResponse]:
    with (
        _connect(target, ends) as plain,
        _cut_off_at(ends, plain),
        closing(HTTPConnection(target.host, target.port)) as connection,
    ):
        plain.settimeout(None)
        connection.sock = NETWORK.tls().wrap_socket(plain, server_hostname=target.host.removesuffix("."))
        connection.request("GET", target.path, headers={"Host": target.authority, **_HEADERS})
        with connection.getresponse() as response:
            yield response


@contextmanager
def _cut_off_at(ends: float, connected: socket.socket) -> Iterator[None]:
    """A socket's own timeout starts anew with every byte, so a server could drip for ever."""
    with connected.dup() as handle:

        def cut_off() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(_seconds_left(ends), cut_off)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
    _seconds_left(ends)  # A body without a length looks whole when it is cut off.


def _body(target: Target, response: HTTPResponse) -> bytes:
    if (status := response.status) != 200:
        refuse = not_found if status in (404, 410) else unavailable
        raise refuse(f"{quoted(target.host)} answered with HTTP {status}. Check the URI. {_UPLOAD_IT}")
    _refuse_if_too_large(response.length or 0)
    content = response.read(limits.ORIGINAL_BYTES + 1)
    _refuse_if_too_large(len(content))
    if response.length:
        raise IncompleteRead(content, response.length)
    content = _decompressed(content, (response.getheader("Content-Encoding") or "identity").strip().lower())
    _refuse_if_too_large(len(content))
    return content


def _decompressed(content: bytes, encoding: str) -> bytes:
    """Some servers compress although they were asked not to."""
    if encoding == "identity":
        return content
    if encoding in ("gzip", "x-gzip"):
        with suppress(OSError, EOFError, zlib.error):
            return gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.ORIGINAL_BYTES + 1)
    raise unavailable(f"The reply cannot be read in its encoding, {quoted(encoding)}. {_UPLOAD_IT}")


def _refuse_if_too_large(size: int) -> None:
    if size > limits.ORIGINAL_BYTES:
        raise original_too_large()


def original_too_large() -> KgError:
    return too_large(
        f"The file is larger than {limits.ORIGINAL_BYTES // limits.MIB} MiB. "
        "Split it, or keep its address with reference.",
        limit=limits.ORIGINAL_BYTES,
    )
