"""A small ontology, and short ways to write against it."""

import base64

import pytest

from kg.model.errors import KgError

EX = "http://example.org/zoo#"
PREFIXES = f"""@prefix zoo: <{EX}> . @prefix kg: <urn:kg:term#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
"""
ZOO = f"""{PREFIXES}
<http://example.org/zoo> a owl:Ontology .
zoo:Animal a owl:Class ; rdfs:label "animal"@en, "Tier"@de ; owl:disjointWith zoo:Cage ;
    rdfs:subClassOf [ a owl:Restriction ; owl:onProperty zoo:parent ; owl:maxCardinality 2 ] .
zoo:Dog a owl:Class ; rdfs:subClassOf zoo:Animal .
zoo:Cage a owl:Class .
zoo:Person a owl:Class .
zoo:ZOO_0000001 a owl:Class ; rdfs:label "open range"@en, "Freigehege"@de .
zoo:keptIn a owl:ObjectProperty, owl:FunctionalProperty ; rdfs:domain zoo:Animal ;
    rdfs:range [ a owl:Class ; owl:unionOf (zoo:Cage zoo:ZOO_0000001) ] .
zoo:parent a owl:ObjectProperty .
zoo:legs a owl:DatatypeProperty ; rdfs:range xsd:unsignedByte .
zoo:born a owl:DatatypeProperty ; rdfs:range xsd:date .
"""


def load(memory, turtle, **arguments):
    return memory.import_rdf(text=PREFIXES + turtle, **arguments)


def load_file(memory, path, **arguments):
    content = base64.b64encode(path.read_bytes()).decode()
    return memory.import_rdf(content_base64=content, base=path.as_uri(), **arguments)


def ontology(name, turtle):
    return f"<http://example.org/{name}> a owl:Ontology . {turtle}"


def refused(pattern, code="E_VALIDATION"):
    return pytest.raises(KgError, match=f"{code}.*{pattern}")


def rows(memory, pattern):
    query = f"PREFIX zoo: <{EX}> SELECT * {{ {pattern} }}"
    return memory.sparql(query=query, scopes="*")["rows"]
