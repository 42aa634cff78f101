"""Who holds which role. These tables lie in the journal's database, but are no commits and in no graph."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

from kg.model.scopes import Caller, Role, ScopeSet, checked_name, lookalike_key, team_scope, user_name
from kg.storage.database import Tables, UnreachableError
from kg.storage.tokens import Tokens

# A revoked grant stays, with the role 0.
_TABLES = (
    "scopes (id TEXT PRIMARY KEY, description TEXT, is_public INTEGER NOT NULL, creator TEXT)",
    "grants (holder TEXT NOT NULL, scope TEXT NOT NULL, role INTEGER NOT NULL, PRIMARY KEY (holder, scope))",
    "curators (holder TEXT PRIMARY KEY)",
    "projects (name TEXT PRIMARY KEY, scope TEXT NOT NULL)",
    Tokens.TABLE,
)
ACCESS_TABLES = [table.split()[0] for table in _TABLES]
ACCESS_SCHEMA = ";".join(f"CREATE TABLE {table}" for table in _TABLES)
_GRANT = "INSERT INTO grants VALUES (?, ?, ?) ON CONFLICT (holder, scope) DO UPDATE SET role = excluded.role"
_NO_CLAIMS: Mapping[str, Role] = MappingProxyType({})


@dataclass(frozen=True)
class TeamScope:
    id: str
    description: str | None = None
    is_public: bool = False
    creator: str | None = None
    """None unless a user made it with `create_scope`."""


class Access:
    """No role is cached. It reads on a connection of its own, so that no request waits for a large commit."""

    def __init__(self, reader: Tables, writer: Tables) -> None:
        self._reader, self._writer = reader, writer
        self.tokens = Tokens(reader, writer)
        self._last_projects = self.projects()

    def user_of_token(self, token: str) -> str | None:
        return self.tokens.user_of(token)

    def caller(
        self, user: str, project: str | None, claimed: Mapping[str, Role] = _NO_CLAIMS, curator: bool = False
    ) -> Caller:
        """`claimed`, by the scopes' names, and `curator` are what an issuer says of the user."""
        user = user_name(user)
        claims = {team_scope(name): role for name, role in claimed.items() if role}
        self._reserve(frozenset(claims))
        curator = curator or bool(self._reader.rows("SELECT 1 FROM curators WHERE holder = ?", (user,)))
        project = checked_name(project) if project else None
        return self._mapped(Caller(user, project, self._roles(user, claims), curator, claimed=claims))

    def owner(self, project: str | None) -> Caller:
        """Whoever reaches the store without a token."""
        return self._mapped(Caller.owner(project))

    def narrowed(self, caller: Caller) -> Caller:
        """Without the roles that have been taken away since the caller was made."""
        if caller.claimed is None or not caller.grants:
            return caller
        held = self._roles(caller.user, caller.claimed)
        left = {scope: min(role, held[scope]) for scope, role in caller.grants.items() if scope in held}
        return caller if left == caller.grants else replace(caller, grants=left)

    def presumed_claims(self, user: str, scopes: ScopeSet) -> dict[str, Any]:
        """For a job that follows from a user's commit: a role that was never granted here was claimed."""
        rows = self._reader.rows("SELECT scope FROM grants WHERE holder = ?", (user,))
        never_granted = scopes - {scope for [scope] in rows}
        return Caller(user, claimed=dict.fromkeys(never_granted, Role.EDITOR)).for_job

    def _roles(self, user: str, claims: Mapping[str, Role]) -> dict[str, Role]:
        roles = dict(claims)
        for scope, role in self._reader.rows(
            "SELECT scope, role FROM grants WHERE holder = ? AND role > 0 "
            f"UNION ALL SELECT id, {Role.READER} FROM scopes WHERE is_public = 1",
            (user,),
        ):
            roles[scope] = max(Role(role), roles.get(scope, Role.NONE))
        return roles

    def _mapped(self, caller: Caller) -> Caller:
        """Who may not write the team's scope goes on writing to their own."""
        if caller.project:
            with suppress(UnreachableError):  # Reads go on without a shared database.
                self._last_projects = self.projects()
            scope = self._last_projects.get(lookalike_key(caller.project))
            if scope and caller.role(scope) >= Role.EDITOR:
                return replace(caller, team_of_project=scope)
        return caller

    def _reserve(self, claimed: ScopeSet) -> None:
        """Once an issuer has named a scope, nobody can create it and so become its admin."""
        for scope in claimed:
            if not self._reader.rows("SELECT 1 FROM scopes WHERE id = ?", (scope,)):
                self.register(scope)

    def register(self, scope: str) -> None:
        self._writer.rows("INSERT INTO scopes VALUES (?, NULL, 0, NULL) ON CONFLICT DO NOTHING", (scope,))

    def scopes(self) -> dict[str, TeamScope]:
        rows = self._reader.rows("SELECT id, description, is_public, creator FROM scopes ORDER BY id")
        return {id: TeamScope(id, text, bool(is_public), creator) for id, text, is_public, creator in rows}

    def create(self, scope: TeamScope) -> bool:
        """Its creator becomes its admin. False, and nothing is done, if it exists."""
        with self._writer.transaction() as sql:
            created = sql.execute(
                "INSERT INTO scopes VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                (scope.id, scope.description, int(scope.is_public), scope.creator),
            ).rowcount
            if created and scope.creator:
                sql.execute(_GRANT, (scope.creator, scope.id, int(Role.ADMIN)))
        return bool(created)

    def update(self, scope: TeamScope) -> None:
        self._writer.rows(
            "UPDATE scopes SET description = ?, is_public = ? WHERE id = ?",
            (scope.description, int(scope.is_public), scope.id),
        )

    def members(self) -> dict[str, dict[str, Role]]:
        """By scope, those who were granted a role here. An issuer keeps its own lists."""
        members: dict[str, dict[str, Role]] = {}
        query = "SELECT holder, scope, role FROM grants WHERE role > 0 ORDER BY holder"
        for user, scope, role in self._reader.rows(query):
            members.setdefault(scope, {})[user] = Role(role)
        return members

    def set_role(self, user: str, scope: str, role: Role) -> None:
        self._writer.rows(_GRANT, (user, scope, int(role)))

    def curators(self) -> list[str]:
        return [user for [user] in self._reader.rows("SELECT holder FROM curators ORDER BY holder")]

    def set_curator(self, user: str, is_curator: bool) -> None:
        if is_curator:
            self._writer.rows("INSERT INTO curators VALUES (?) ON CONFLICT DO NOTHING", (user,))
        else:
            self._writer.rows("DELETE FROM curators WHERE holder = ?", (user,))

    def projects(self) -> dict[str, str]:
        return dict(self._reader.rows("SELECT name, scope FROM projects ORDER BY name"))

    def map_project(self, project: str, scope: str) -> None:
        self._writer.rows(
            "INSERT INTO projects VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET scope = excluded.scope",
            (lookalike_key(project), scope),
        )

    def unmap_project(self, project: str) -> str | None:
        """The scope that it was mapped to."""
        query = "DELETE FROM projects WHERE name = ? RETURNING scope"
        scope: str | None = self._writer.value(query, (lookalike_key(project),))
        return scope
