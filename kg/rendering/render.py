"""`kg admin render`."""

from collections import Counter
from pathlib import Path

from kg.model.errors import did_you_mean, invalid, not_found, quoted
from kg.model.names import near_names
from kg.model.renders import COLLECTIONS
from kg.model.scopes import EVERYTHING, STORE_WIDE, TEAM, ScopeSet
from kg.operations.arguments import Name, Reply, Request, ScopeLabel, ScopeNames, required
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.rendering.fields import sort_of
from kg.rendering.files import Rendering
from kg.rendering.folder import update_folder
from kg.storage.view import View


class Render(Request):
    path: Name = required("The folder, usually in a git repository.")
    scope: ScopeNames = required(
        "It has no default, so that a personal scope never goes into git by accident."
    )


class Rendered(Reply):
    path: str
    scope: ScopeLabel
    records: dict[str, int]
    files: int
    written: int
    removed: int
    warnings: list[str]


@operation(group="system", effect=Effect.OPERATOR)
def render(call: Call, request: Render) -> Rendered:
    """Write the ontology and one scope as sorted Turtle and Markdown that diff well in git."""
    root, caller = Path(request.path), call.caller
    if not root.is_absolute() or "\0" in request.path:
        raise invalid(f"{quoted(request.path)} is not an absolute path. Give the folder's whole path.")
    if root.resolve().is_relative_to(call.services.store.directory.resolve()):
        raise invalid("That folder is inside the data directory. Render into one outside it.")
    scopes = caller.write_scopes(request.scope)
    call.services.vault.notice(None)
    with call.services.store.reading(caller, [EVERYTHING]) as everything:
        _refuse_unknown_teams(call, everything, scopes)
        rendering = Rendering(everything.within([STORE_WIDE, scopes]), scopes)
        files = rendering.files()
    written, removed = update_folder(root, files)
    counts = Counter(sort_of(everything.iris, one) for one in rendering.records)
    warnings = [f"Not rendered: {what} ({count:,})." for what, count in sorted(rendering.left_out.items())]
    if lost := sum(path.startswith(COLLECTIONS) and path.endswith(".ttl") for path in removed):
        warnings.append(
            f"Removed the files of records that this scope does not have ({lost:,}). Unless they were "
            "forgotten, restore the folder with git, import it and render again."
        )
    return Rendered(
        path=str(root),
        scope=caller.label(scopes),
        records=dict(sorted(counts.items())),
        files=len(files),
        written=len(written),
        removed=len(removed),
        warnings=warnings,
    )


def _refuse_unknown_teams(call: Call, everything: View, scopes: ScopeSet) -> None:
    """A misspelt scope is an empty one, whose render would remove every file."""
    known = frozenset[str]().union(*everything.scope_sets, *(one.scopes for one in everything.user_graphs))
    for scope in sorted(one for one in scopes - known if one.startswith(TEAM)):
        if scope not in call.services.access.scopes():
            name = call.caller.scope_name(scope)
            advice = did_you_mean(near_names(name, map(call.caller.scope_name, known)))
            raise not_found(f"There is no scope {quoted(name)}.{advice} list_scopes names them.")
