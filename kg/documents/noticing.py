"""Before an operation touches a document, what was done to its file outside kg is taken in."""

from kg.documents.finding import find_document
from kg.model.errors import KgError
from kg.model.scopes import EVERYTHING
from kg.operations.call import Call


def notice_document(call: Call, text: str) -> None:
    """`text` is a path, a title or a ref. If it names nothing yet, any new file may be the one."""
    try:
        with call.services.store.reading(call.caller, [EVERYTHING]) as view:
            paths = [find_document(view, text, call.caller.write_scopes(None)).path]
    except KgError:
        paths = None
    call.services.vault.notice(paths)


def notice_all(call: Call, request: object) -> None:
    call.services.vault.notice(None)
