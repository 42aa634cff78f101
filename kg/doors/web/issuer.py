"""What a browser needs of the OIDC issuer: its metadata, and the origins that the page may call."""

import asyncio
import math
import re
import time
from typing import Any

from kg.access.oidc.issuer import describe
from kg.access.oidc.keys import PAUSE_SECONDS
from kg.model.addresses import is_confidential
from kg.model.errors import KgError
from kg.model.settings import OidcSettings

_CALLED = ("token_endpoint", "registration_endpoint", "revocation_endpoint")
_PATIENCE_SECONDS = 2
# Nothing else may enter a policy, where a space, a semicolon or a star would widen it.
_ORIGIN = re.compile(r"https?://[a-z0-9.-]+(:[0-9]+)?(?=[/?]|\Z)", re.ASCII | re.IGNORECASE)


class KnownIssuer:
    """Strangers load the page, so they share one fetch. A slow issuer must not hold up a local token."""

    def __init__(self, settings: OidcSettings) -> None:
        self._settings = settings
        self._metadata: dict[str, Any] | None = None
        self._due = -math.inf
        self._fetching: asyncio.Task[None] | None = None

    async def origins(self) -> list[str]:
        metadata = await self._current() or {}
        urls = [self._settings.issuer, *(metadata.get(name, "") for name in _CALLED)]
        return sorted({origin[0] for origin in map(_ORIGIN.match, urls) if origin})

    async def for_browser(self) -> dict[str, Any]:
        return {
            "issuer": self._settings.issuer,
            "client_id": self._settings.client_id or None,
            "scopes": self._settings.request_scopes,
            "metadata": await self._current(),
        }

    async def _current(self) -> dict[str, Any] | None:
        """The last good one, if there has been any."""
        if self._fetching is None or time.monotonic() >= self._due:
            self._due = math.inf
            self._fetching = asyncio.create_task(self._fetch())
        if self._metadata is None:
            await asyncio.wait([self._fetching], timeout=_PATIENCE_SECONDS)
        return self._metadata

    async def _fetch(self) -> None:
        pause: float = PAUSE_SECONDS
        try:
            answer = await asyncio.to_thread(describe, self._settings.issuer)
        except KgError:
            return
        else:
            usable = {name: value for name, value in answer.fields.items() if _is_usable(name, value)}
            if {"authorization_endpoint", "token_endpoint"} <= usable.keys():
                self._metadata, pause = usable, self._settings.recheck_seconds
        finally:
            self._due = time.monotonic() + pause


def _is_usable(name: str, value: object) -> bool:
    """The browser is sent to no endpoint that is unencrypted, or that is no web address."""
    if not name.endswith("_endpoint"):
        return True
    return isinstance(value, str) and _ORIGIN.match(value) is not None and is_confidential(value)
