"""We call pyshacl's constraint components ourselves, for speed. The verdicts must stay pyshacl's own."""

from collections import Counter

import pyshacl
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode
from rdflib.namespace import SH

from kg.model.resources import resource_folder
from kg.model.terms import KGS, PROV, RDF, RDFS, XSD
from kg.ontology.property_schemas import shape_for
from kg.ontology.shacl import Shapes
from tests.support.examples import examples

SCHEMA = {
    "properties": {"number": {"type": "integer", "minimum": 1}, "title": {"type": "string", "pattern": "^a"}},
    "required": ["title"],
    "additionalProperties": False,
}
TURTLE = f"""{(resource_folder("shapes") / "records.ttl").read_text()}
kgs:Schema sh:targetClass kgs:Note ; {shape_for(SCHEMA, lambda name: getattr(KGS, name))} .
kgs:Ends sh:targetSubjectsOf rdf:object ; sh:or ([ sh:class kgs:Fact ] [ sh:class kgs:Note ]) ;
    sh:property [ sh:path rdf:object ; sh:property [ sh:path kgs:trust ; sh:minCount 1 ] ] ,
                [ sh:path kgs:title ; sh:minCount 1 ; sh:deactivated true ] .
"""
SHAPES = Shapes(TURTLE)

nodes = st.sampled_from([NamedNode("urn:test:a"), NamedNode("urn:test:b")])
times = [Literal(f"{year}-01-01T00:00:00+00:00", datatype=XSD.dateTime) for year in (2020, 2024)]
literals = st.sampled_from([*map(Literal, ("", "asserted", "other", 0, 2, 0.5)), *times])
own = "nameKey statedFrom statedUntil trust confidence believedFrom believedUntil text number title"
predicates = st.sampled_from(
    [RDF.subject, RDF.object, RDFS.label, PROV.wasGeneratedBy, *(getattr(KGS, name) for name in own.split())]
)
typings = st.tuples(nodes, st.just(RDF.type), st.sampled_from([KGS.Fact, KGS.Note, KGS.Source]))


@examples(40)
@given(st.lists(typings, max_size=2), st.lists(st.tuples(nodes, predicates, nodes | literals), max_size=8))
def test_the_violations_are_those_that_pyshacl_reports(types, statements):
    data = list(dict.fromkeys(types + statements))
    triples = rdflib.Graph().parse(data="".join(f"{s} {p} {o} .\n" for s, p, o in data), format="nt")
    _, report, _ = pyshacl.validate(triples, shacl_graph=rdflib.Graph().parse(data=TURTLE, format="turtle"))
    reported = Counter(
        (str(report.value(result, SH.focusNode)), str(report.value(result, SH.sourceConstraintComponent)))
        for result in report.objects(None, SH.result)
    )
    found = Counter(
        (one.focus.value, f"{SH}{one.component}ConstraintComponent") for one in SHAPES.violations(data)
    )
    assert found == reported
