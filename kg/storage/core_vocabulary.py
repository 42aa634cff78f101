"""The built-in terms come with the package, not with the journal, so each release brings its own."""

import hashlib

from pyoxigraph import Literal, Quad, RdfFormat, Store, parse

from kg.model.refs import DEFAULT_BASE, Iris
from kg.model.resources import resource_folder
from kg.model.terms import KGS
from kg.storage.delta import Delta
from kg.storage.graph_update import write_delta
from kg.storage.graphs import BOOKKEEPING, CORE
from kg.storage.overlaps import track_overlaps


def load_core_vocabulary(store: Store, iris: Iris) -> None:
    files = sorted(resource_folder("vocab").glob("*.ttl"))
    text = "".join(path.read_text(encoding="utf-8") for path in files)
    text = text.replace(f"<{DEFAULT_BASE}term#>", f"<{iris.terms}>")
    digest = Quad(CORE, KGS.digest, Literal(hashlib.sha256(text.encode()).hexdigest()), BOOKKEEPING)
    if digest in store:
        return
    delta = Delta()
    delta.remove(store.quads_for_pattern(CORE, None, None, BOOKKEEPING))
    delta.remove(store.quads_for_pattern(None, None, None, CORE))
    delta.add(Quad(q.subject, q.predicate, q.object, CORE) for q in parse(text, RdfFormat.TURTLE))
    delta.follow_with(track_overlaps(store, delta.by_place()))
    delta.add([digest])
    write_delta(store, delta)
