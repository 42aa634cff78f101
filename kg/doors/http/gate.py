"""Who a request is from, settled before its body is read. With --auth a route is closed unless listed."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from starlette.requests import Request
from starlette.routing import BaseRoute, Match
from starlette.types import ASGIApp, Receive, Scope, Send

from kg.access.oidc.verifier import Verifier, looks_like_jwt
from kg.doors.http.credentials import project_of, token_of, unauthenticated
from kg.doors.http.discovery import challenge, resource_url
from kg.doors.http.guard import refuse
from kg.doors.http.rates import Fairness
from kg.model.errors import KgError
from kg.model.scopes import Caller
from kg.operations.call import Services

_BASIC = 'Basic realm="kg", charset="UTF-8"'
_FOR_SPARQL_TOOLS = ("/sparql", "/store", "/ontology", "/queries")
_ISSUER_THREADS = 16


class Gate:
    """Routes get `request.state.caller`, except the public ones."""

    def __init__(
        self, app: ASGIApp, services: Services, auth: bool, public: Sequence[BaseRoute], upload: BaseRoute
    ) -> None:
        self._app, self._services, self._auth = app, services, auth
        self._public, self._upload = public, upload
        self._verifier = Verifier(services.settings)
        self._fairness = Fairness(services.settings)
        # Requests that wait for a slow issuer must not hold the threads of those that need none.
        self._issuer_threads = ThreadPoolExecutor(_ISSUER_THREADS, "issuer")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or any(route.matches(scope)[0] is Match.FULL for route in self._public):
            return await self._app(scope, receive, send)
        request = Request(scope)
        with ExitStack() as admitted:
            try:
                request.state.caller = await self._identify(request)
                if self._auth:
                    admitted.enter_context(self._fairness.admitting(request.state.caller.user))
            except KgError as error:
                challenges = _challenges(request) if error.status == 401 else ()
                return await refuse(request, error, receive, send, challenges)
            return await self._app(scope, receive, send)

    async def _identify(self, request: Request) -> Caller:
        match, matched = self._upload.matches(request.scope)
        if match is Match.FULL:
            return self._services.tickets.find(matched["path_params"]["ticket"]).caller
        project = project_of(request.headers)
        if not self._auth:
            if project and self._services.store.layers.journal.is_shared:  # Its mapping is over the network.
                return await asyncio.to_thread(self._services.access.owner, project)
            return self._services.access.owner(project)
        token = token_of(request.headers)
        if looks_like_jwt(token):
            verifying = self._issuer_threads.submit(self._by_claims, token, resource_url(request), project)
            return await asyncio.wrap_future(verifying)
        return await asyncio.to_thread(self._by_local_token, token, project)

    def _by_local_token(self, token: str, project: str | None) -> Caller:
        if (user := self._services.access.user_of_token(token)) is None:
            raise unauthenticated("This token is unknown or has been revoked. Ask an operator for a new one.")
        return self._services.access.caller(user, project)

    def _by_claims(self, token: str, resource: str, project: str | None) -> Caller:
        claims = self._verifier.verify(token, resource)
        return self._services.access.caller(claims.user, project, claims.grants, claims.curator)


def _challenges(request: Request) -> list[str]:
    """Some clients read only the first: MCP's look for Bearer, and SPARQL tools for Basic."""
    both = [challenge(request), _BASIC]
    return both[::-1] if request.scope["path"].startswith(_FOR_SPARQL_TOOLS) else both
