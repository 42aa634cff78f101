"""Erasing a whole scope."""

from kg.corrections.tombstones import leave_tombstone
from kg.memory.scope_rows import holds_data
from kg.model.errors import invalid, quoted
from kg.model.scopes import Role
from kg.operations.arguments import (
    Prose,
    ScopeNames,
    Value,
    Write,
    Written,
    optional,
    required,
)
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change


class ForgetScope(Write):
    scope: ScopeNames = required("The scope to erase, with every intersection that includes it.")
    confirm: Value = required("The scope's name again, or true.")
    reason: Prose | None = optional("Kept in the tombstone.")


class ScopeForgotten(Written):
    found: bool


@operation(group="memory", effect=Effect.ERASE)
def forget_scope(change: Change, request: ForgetScope) -> ScopeForgotten:
    """Erase every record and user graph of one scope, from every past too."""
    change.caller.require(Role.ADMIN, change.scopes)
    name = ",".join(request.scope)
    if request.confirm is not True and request.confirm not in (name, request.scope, "true"):
        raise invalid(f"This erases all of {quoted(name)} for good. Pass that name as confirm to go on.")
    change.see_everything()
    doomed = [
        scopes
        for scopes in change.view.scope_sets
        if scopes >= change.scopes and holds_data(change.view, scopes)
    ]
    for scopes in doomed:
        change.erase_scope_set(scopes)
    if doomed:
        leave_tombstone(change, name, request.reason, change.scopes)
    return ScopeForgotten(found=bool(doomed))
