"""Sending files, and comparing what comes back."""

import base64
from pathlib import Path

from pyoxigraph import CanonicalizationAlgorithm, Dataset, Quad, RdfFormat, parse

EVERYTHING = Path(__file__).with_name("everything.ofn")
PREFIXES = """@prefix : <http://example.org/> . @prefix kg: <urn:kg:term#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
RDFS = "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."


def upload(memory, content, **arguments):
    return memory.import_rdf(content_base64=base64.encodebytes(content).decode(), **arguments)


def canonical(quads):
    dataset = Dataset(Quad(*quad.triple) for quad in quads)
    dataset.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def exported(memory, graph, format="turtle"):
    reply = memory.export_rdf(graph=graph, format=format)
    return canonical(parse(reply["text"], RdfFormat.from_media_type(reply["media_type"])))


def matches(memory, pattern):
    return len(memory.sparql(query=f"PREFIX : <http://example.org/> SELECT * {{ {pattern} }}")["rows"])
