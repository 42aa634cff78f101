"""Which graphs an update or the Graph Store may name."""

from pyoxigraph import NamedNode

from kg.model.errors import KgError, invalid, not_found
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


def no_such_graph(name: NamedNode) -> KgError:
    return not_found(f"There is no user graph {name}. SELECT ?g {{ GRAPH ?g {{}} }} lists the graphs.")
