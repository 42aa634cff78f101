"""Which result formats a client takes, best first."""

from collections.abc import Iterable
from functools import lru_cache

from kg.sparql.formats import FORMAT_NAMES, GRAPH_FORMATS, TABLE_FORMATS

_OFFERED = [*TABLE_FORMATS, *GRAPH_FORMATS]
# The other media types under which clients ask for a format. The reply always has its true type.
_OTHER_TYPES = {
    "application/sparql-results+json": ["application/json"],
    "application/sparql-results+xml": ["application/xml", "text/xml"],
    "text/turtle": ["application/turtle", "application/x-turtle", "text/n3", "text/rdf+n3"],
    "application/n-triples": ["text/plain"],
    "application/rdf+xml": ["application/xml", "text/xml"],
    "application/ld+json": ["application/json"],
}
_SHORT_NAMES = {name: ",".join(media_types) for name, media_types in FORMAT_NAMES.items()} | {
    "ttl": "text/turtle",
    "nt": "application/n-triples",
    "json-ld": "application/ld+json",
}


def acceptable(accept: str, format_names: Iterable[str] = ()) -> list[str]:
    """A `format` parameter goes before the Accept header, since a bare URL can say nothing else."""
    named = ",".join(_SHORT_NAMES.get(name.lower(), name.replace(" ", "+")) for name in format_names)
    return list(dict.fromkeys(_ranked(named) + _ranked(accept.strip() or "*/*")))


@lru_cache(maxsize=32)
def _ranked(accept: str) -> list[str]:
    """By quality, then by how exactly it was named, then in the client's order, then in ours."""
    ranges = {name: (quality, place) for place, (name, quality) in enumerate(map(_range, accept.split(",")))}
    ranks = {}
    for offer in _OFFERED:
        names = [offer, *_OTHER_TYPES.get(offer, ()), f"{offer.partition('/')[0]}/*", "*/*", "*"]
        if name := next((name for name in names if name in ranges), None):
            quality, place = ranges[name]
            if quality > 0:
                ranks[offer] = (-quality, name.count("*") + (name == "*"), place)
    return sorted(ranks, key=ranks.__getitem__)


def _range(text: str) -> tuple[str, float]:
    name, *parameters = (part.strip() for part in text.lower().split(";"))
    try:
        return name, next((float(one[2:]) for one in parameters if one.startswith("q=")), 1.0)
    except ValueError:
        return name, 1.0
