"""What every user can do with scopes: list theirs, and make one."""

import hashlib
from typing import Any

from kg.memory.scope_rows import ScopeRow, scope_rows
from kg.model import limits
from kg.model.errors import conflict, quoted, too_large
from kg.model.scopes import EVERYTHING, TEAM, lookalike_key, new_team_scope
from kg.model.values import canonical_json
from kg.operations.arguments import (
    Limit,
    Name,
    Prose,
    Reply,
    Request,
    TermName,
    Written,
    foreign_cursor,
    make_cursor,
    optional,
    rare,
    read_cursor,
    required,
)
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.storage.access import TeamScope
from kg.storage.audit import SCOPE_CREATED
from kg.storage.change import Change
from kg.storage.store import Intent, Store


class ListScopes(Request):
    limit: Limit | None = optional("Items in one page. Default: all.")
    cursor: Prose | None = optional("The last page's next_cursor.")


class ScopeList(Reply):
    scopes: list[ScopeRow]
    next_cursor: str | None


@operation(group="system", effect=Effect.READ)
def list_scopes(call: Call, request: ListScopes) -> ScopeList:
    """List the scopes that you may read, with your role in each and their members."""
    with call.services.store.reading(call.caller, [EVERYTHING]) as view:
        rows = scope_rows(view, call.services.access)
    if request.cursor:
        names, [last] = [row.name for row in rows], read_cursor(request.cursor, 1)
        if last not in names:
            raise foreign_cursor()
        rows = rows[names.index(last) + 1 :]
    page = rows[: request.limit]
    return ScopeList(scopes=page, next_cursor=make_cursor(page[-1].name) if len(rows) > len(page) else None)


class CreateScope(Request):
    name: TermName = required("Its name, which no other scope of the store has in any letter case.")
    description: Prose | None = optional("What belongs in it.")
    dry_run: bool = rare("Check and answer, but create nothing.", False)
    idempotency_key: Name | None = rare("Repeating a request with the same key gives the first reply again.")


class ScopeCreated(Written):
    name: str
    role: str
    description: str | None


@operation(group="system", effect=Effect.WRITE)
def create_scope(call: Call, request: CreateScope) -> ScopeCreated:
    """Make a scope for a team or a dataset. You become its admin, and an operator grants roles to others."""
    store, caller = call.services.store, call.caller
    scope = TeamScope(new_team_scope(request.name), request.description, creator=caller.user)

    def create(change: Change) -> dict[str, Any]:
        """Under the write lock, so that no first record lands there between the check and the grant."""
        if lookalike_of(store, scope.id):
            raise _taken(request.name)
        made = sum(one.creator == caller.user for one in store.access.scopes().values())
        if made >= limits.SCOPES_CREATED and not caller.holds_every_role:
            raise too_large(f"You have created {made} scopes. Ask an operator to create more.")
        name = caller.scope_name(scope.id)
        if not request.dry_run:
            if not store.access.create(scope):
                raise _taken(request.name)
            call.services.audit.record(SCOPE_CREATED, caller.user, scope=name)
        return {"scope": name, "name": name, "role": "admin"}

    key = None if request.dry_run else request.idempotency_key or call.retry_key
    digest = hashlib.sha256(
        canonical_json(["create_scope", scope.id, scope.description]).encode()
    ).hexdigest()
    intent = Intent(caller, "create_scope", frozenset({caller.personal}), request.dry_run, key, digest)
    # The reply that is kept for retries lacks the description, which must go when the scope is forgotten.
    return ScopeCreated(**store.write(intent, create), description=scope.description)


def team_scopes(store: Store) -> set[str]:
    """Those that were created, and those that the owner has simply written to."""
    written = {scope for scopes in store.layers.quads.scope_sets for scope in scopes}
    return {scope for scope in written.union(store.access.scopes()) if scope.startswith(TEAM)}


def lookalike_of(store: Store, scope: str) -> str | None:
    """The scope itself if it exists, or else one that people would take for it."""
    key, existing = lookalike_key(scope), team_scopes(store)
    if scope in existing:
        return scope
    return next((one for one in sorted(existing) if lookalike_key(one) == key), None)


def _taken(name: str) -> Exception:
    return conflict(f"The scope name {quoted(name)} is taken. Choose another, or ask an operator for a role.")
