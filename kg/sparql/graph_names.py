"""Which graphs an update or the Graph Store may name."""

from pyoxigraph import NamedNode

from kg.model.errors import KgError, forbidden, invalid, not_found, quoted
from kg.model.scopes import STORE_WIDE, Caller, Role
from kg.storage import graphs

USE_AN_OPERATION = (
    "Write facts with remember, end them with retract, erase them with forget, and change the vocabulary "
    "with define_kind or define_predicate."
)


def is_kgs_own(name: NamedNode) -> bool:
    return name.value.startswith(graphs.PREFIX) and not graphs.is_default_user_graph(name)


def refuse_own_graph(name: NamedNode) -> None:
    if is_kgs_own(name):
        raise invalid(f"{name} is one of kg's own graphs, which only queries can name. {USE_AN_OPERATION}")


def may_edit(caller: Caller, graph: graphs.UserGraph) -> bool:
    """A store-wide graph is an imported ontology, which every user reads."""
    return caller.curator if graph.scopes == STORE_WIDE else caller.may(Role.EDITOR, graph.scopes)


def not_editable(caller: Caller, graph: graphs.UserGraph) -> KgError:
    if graph.scopes == STORE_WIDE:
        return forbidden(
            f"{graph.name} is an imported ontology, which only a curator may change. "
            "Name another graph, or a scope of your own."
        )
    return forbidden(
        f"{graph.name} belongs to {quoted(caller.label(graph.scopes))}, where you may only read. "
        "Ask an operator for the editor role, or name a scope of your own."
    )


def no_such_graph(name: NamedNode) -> KgError:
    return not_found(f"There is no user graph {name}. SELECT ?g {{ GRAPH ?g {{}} }} lists the graphs.")
