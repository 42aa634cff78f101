"""The scopes that a caller holds, with their roles and members."""

from itertools import islice
from urllib.parse import unquote

from kg.model.scopes import TEAM, Caller, Role, ScopeSet
from kg.model.terms import KGS, PROV, RDF
from kg.operations.arguments import Reply
from kg.storage.access import Access, TeamScope
from kg.storage.view import View


class ScopeRow(Reply):
    name: str
    role: str
    members: list[str]
    """Those who were granted a role here, and the caller. Empty for one who only reads it as public."""
    description: str | None
    public: bool


def holds_data(view: View, scopes: ScopeSet) -> bool:
    """After it was forgotten, a scope holds one tombstone and the commit that made it."""
    commits = list(islice(view.having(RDF.type, PROV.Activity, scopes), 2))
    return [commit.text(KGS.operation) for commit in commits] not in ([], ["forget_scope"])


def scope_rows(view: View, access: Access | None) -> list[ScopeRow]:
    """The caller's own come first, and are there before anything is written to them.

    Without `access`, they are as far as the graph knows them.
    """
    caller = view.caller
    teams, members = (access.scopes(), access.members()) if access else ({}, {})
    used = {scope for scopes in view.scope_sets if holds_data(view, scopes) for scope in scopes}
    held = {scope for scope, role in caller.grants.items() if role}
    if caller.holds_every_role:
        forgotten = {scope for scopes in view.scope_sets for scope in scopes} - used
        held = {one for one in teams if one not in forgotten or members.get(one, {}).keys() - {caller.user}}
    own = filter(None, [caller.personal, caller.current_project])
    return [
        _row(caller, teams.get(scope) or TeamScope(scope), members.get(scope, {}))
        for scope in dict.fromkeys([*own, *sorted(used | held)])
    ]


def _row(caller: Caller, scope: TeamScope, granted: dict[str, Role]) -> ScopeRow:
    return ScopeRow(
        name=caller.scope_name(scope.id),
        role=caller.role(scope.id).name.lower(),
        members=_members(caller, scope, granted),
        description=scope.description,
        public=scope.is_public,
    )


def _members(caller: Caller, scope: TeamScope, granted: dict[str, Role]) -> list[str]:
    if not scope.id.startswith(TEAM):
        return [unquote(scope.id.split(":")[1])]
    if caller.holds_every_role:
        return list(granted) or [caller.user]
    if scope.is_public and caller.user not in granted and scope.id not in (caller.claimed or ()):
        return []
    return sorted({caller.user, *granted})
