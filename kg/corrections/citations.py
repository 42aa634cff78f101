"""A record that cites another may quote it, so it is erased with it."""

from kg.corrections.erasing import QUOTATIONS, Where, anywhere, erase_each, sweep
from kg.model.terms import KGS
from kg.storage import graphs
from kg.storage.change import Change
from kg.storage.delta import Place


@sweep
def erase_citing_records(change: Change, where: Where = anywhere) -> None:
    """They may lie in scopes that the caller cannot see."""
    checked: set[Place] = set()
    while gone := unquotable(change) - checked:
        checked |= gone
        change.see_everything()
        for graph, subject in gone:
            if scopes := graphs.scopes_of_records(graph):
                citing = [one for one in change.view.having(KGS.cites, subject) if one.scopes >= scopes]
                erase_each(change, citing, where)


def unquotable(change: Change) -> set[Place]:
    """The records that were erased, and those that lost words taken from one."""
    scrubbed = change.erasure.properties.items()
    return change.erasure.places | {
        place for place, lost in scrubbed if any(predicate in QUOTATIONS for predicate, _ in lost)
    }
