import gzip
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from kg.formats.rdf_files import read_rdf
from kg.formats.syntaxes import Syntax
from kg.formats.writing import write_rdf
from kg.model.errors import KgError
from tests.interchange.files import EVERYTHING, PREFIXES, canonical
from tests.support.examples import examples

OWL, RDF = "http://www.w3.org/2002/07/owl#", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
XML_ROOT = f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:owl="{OWL}" xmlns:rdfs="{RDFS}" xmlns:e="http://example.org/">'
PLAIN = f"""<urn:o> <{RDF}type> <{OWL}Ontology> .
<urn:o#Café> <{RDF}type> <{OWL}Class> .
<urn:o#Café> <{RDFS}comment> "crème\\nbrûlée"@fr .
"""
SAMPLES = {
    "turtle": f"{PREFIXES}<urn:o> a owl:Ontology .\n"
    f'<urn:o#Café> a owl:Class ;\n<{RDFS}comment> """crème\nbrûlée"""@fr .\n',
    "ntriples": PLAIN,
    "rdfxml": f"""<!DOCTYPE rdf:RDF [ <!ENTITY o 'urn:o'> <!ENTITY in "&o;#"> ]>\n{XML_ROOT}
<owl:Ontology rdf:about="&o;"/>
<owl:Class rdf:about="&in;Café"><rdfs:comment xml:lang="fr">crème\nbrûlée</rdfs:comment></owl:Class>
</rdf:RDF>\n""",
    "jsonld": f"""{{"@context": {{"owl": "{OWL}",
"note": {{"@id": "{RDFS}comment", "@container": "@language"}}}},
"@graph": [{{"@id": "urn:o", "@type": "owl:Ontology"}},
{{"@id": "urn:o#Café", "@type": "owl:Class", "note": {{"fr": "crème\\nbrûlée"}}}}]}}\n""",
    "owlxml": f"""<Ontology xmlns="{OWL}" ontologyIRI="urn:o">
<Declaration><Class IRI="#Café"/></Declaration>
<AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:comment"/><IRI>#Café</IRI>
<Literal xml:lang="fr">crème\nbrûlée</Literal></AnnotationAssertion>\n</Ontology>\n""",
    "functional": """# A comment\nPrefix(:=<urn:o#>)\nOntology(<urn:o>\nDeclaration(Class(:Café))
AnnotationAssertion(rdfs:comment :Café "crème\nbrûlée"@fr))\n""",
    "manchester": "Prefix: : <urn:o#>\nOntology: <urn:o>\nClass: Café\n"
    ' Annotations: rdfs:comment "crème\nbrûlée"@fr\n',
}
SAVED = {
    "clean": str.encode,
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines first": lambda text: f"\n\n{text}".rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode("utf-8-sig")),
}


def triples(content, format=None):
    return canonical(parse(read_rdf(content, format, None).triples, RdfFormat.N_TRIPLES))


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("syntax", SAMPLES)
def test_a_file_is_recognised_by_its_content_however_it_was_saved(syntax, way):
    assert triples(SAVED[way](SAMPLES[syntax])) == canonical(parse(PLAIN, RdfFormat.N_TRIPLES))


@pytest.mark.parametrize("syntax", ["rdfxml", "owlxml", "functional", "manchester", "turtle"])
def test_a_file_called_owl_is_read_as_what_it_holds(syntax):
    assert triples(SAMPLES[syntax].encode(), ".owl") == triples(PLAIN.encode())


def test_only_an_encoding_that_had_to_be_guessed_is_warned_of():
    declared = f'<?xml version="1.0" encoding="ISO-8859-1"?>{SAMPLES["rdfxml"]}'
    for content in (declared.encode("latin-1"), declared.encode()):
        assert (triples(content), read_rdf(content, None, None).warnings) == (triples(PLAIN.encode()), [])
    assert "read as Latin-1" in read_rdf(PLAIN.encode("latin-1"), None, None).warnings[0]


def test_xml_literals_and_an_undone_language_read_as_the_specification_says():
    inner = '<e:p rdf:parseType="Literal">a <e:b z="1" a="2"/> &amp;</e:p>'
    inner += '<e:q xml:lang="">b</e:q><e:r>c</e:r>'
    text = f'{XML_ROOT}<rdf:Description rdf:about="urn:a" xml:lang="en">{inner}</rdf:Description></rdf:RDF>'
    markup = 'a <e:b xmlns:e="http://example.org/" a="2" z="1"></e:b> &amp;'
    expected = {
        Literal(markup, datatype=NamedNode(f"{RDF}XMLLiteral")),
        Literal("b"),
        Literal("c", language="en"),
    }
    assert {quad.object for quad in triples(text.encode())} == expected


def test_brackets_in_text_are_no_nesting():
    many = "(" * 3000
    assert len(triples(f'{PREFIXES}:a :b [ :c """a " {many}""", <urn:{many}> ] . # {many}'.encode())) == 3


def test_json_keys_that_the_context_lacks_are_named():
    [warning] = read_rdf(b'{"@id": "urn:a", "urn:p": 1, "colour": "red"}', None, None).warnings
    assert "'colour'" in warning


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
REFUSED = [
    (f"{PREFIXES}:a :b :c .\n:a :b .", "line 4, column 7"),
    (f'{PREFIXES}:a :b "cut off', "line 3"),
    (f"{PREFIXES}:a :b <http://example.org/a b> .", "line 3, column 7"),
    ("<a> <b> <c> .", "line 1, column 1.*Give a base"),
    (f'{PREFIXES}:a :b "é" .\n'.encode() + ':a :b "é" .'.encode("latin-1"), "line 4.*one encoding"),
    (gzip.compress(PLAIN.encode())[:-20], "damaged or cut off"),
    (f"{PREFIXES}:a <urn:kg:system#trust> 1 .", "kg's own terms"),
    (f"{PREFIXES}:a :b <<( :c :d :e )>> .", "RDF 1.2"),
    (f'{PREFIXES}:a :b "c"@en--ltr .', "RDF 1.2"),
    (f"{PREFIXES}:g {{ :a :b :c }}", "has named graphs"),
    (SAMPLES["rdfxml"].removesuffix("</rdf:RDF>\n"), "line 6, column 1.*cut off"),
    (f'{XML_ROOT}\n<!-- two\nlines -->\n<owl:Class rdf:about="urn:a b"/>\n\n</rdf:RDF>', "line 4"),
    (
        f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]>{XML_ROOT}<e:A><e:p>&e10;</e:p></e:A></rdf:RDF>',
        "entities expand",
    ),
    (f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]>{XML_ROOT}<e:A e:p="&e10;"/></rdf:RDF>', "entities expand"),
    (f'<!DOCTYPE r SYSTEM "r.dtd">{XML_ROOT}<e:A rdf:about="&gone;A"/></rdf:RDF>', "&gone; is not declared"),
    (f"{PREFIXES}:a :b {'[ :b (' * 1001} 1 {') ]' * 1001} .", "line 3: brackets nest"),
    (f'<Ontology xmlns="{OWL}">{"<Body>" * 500}{"</Body>" * 500}</Ontology>', "expressions nest"),
    (XML_ROOT + "<e:A><e:p>" * 5000, "nest more than"),
    ("<!DOCTYPE html><html><body>Not found</body></html>", "neither RDF/XML nor OWL/XML"),
    (SAMPLES["jsonld"][:-9], "line 4, column"),
    ('{"@id": "urn:a",\n"urn:p": {"@id": "urn:b c"}}', "line 2.*urn:b c"),
    ('{"@id": "a", "urn:p": 1}', "Give a base"),
    ('{"urn:p":' * 5000, "nests more than"),
    (SAMPLES["owlxml"].replace("Declaration", "Decoration"), "line 2: Decoration is not an axiom"),
    (SAMPLES["owlxml"].replace(' IRI="#Café"', ""), "line 2: Class lacks the attribute"),
    (SAMPLES["functional"][:-2], "line 6, column 12.*cut off"),
    ("Ontology(\nSubClassOf(<urn:a>))", "line 2: SubClassOf takes a class, then a class"),
    ('Ontology(SubClassOf(<urn:a> "b"))', "where it takes a class"),
    ("Ontology(SubClassOf(x:a <urn:b>))", "column 21: the prefix of 'x:a'"),
    ("Ontology(SubClassOf(<urn:a> " + "ObjectComplementOf(" * 5000, "nest more than"),
    (SAMPLES["manchester"][:-8], "line 4, column 28.*cut off"),
    ("Ontology: <urn:o>\nClass: A\n  Domain: B", "line 3, column 3"),
    ("Ontology: <urn:o> Class: A SubClassOf: " + "(" * 5000, "nest more than"),
]


@pytest.mark.parametrize(("content", "expected"), REFUSED, ids=[expected for _, expected in REFUSED])
def test_a_malformed_file_is_refused_with_its_position_or_cause(content, expected):
    with pytest.raises(KgError, match=f"E_VALIDATION.*{expected}"):
        read_rdf(content if isinstance(content, bytes) else content.encode(), None, None)


def test_no_file_makes_a_request():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        for text in (
            f'{{"@context": "{url}", "name": "a"}}',
            f'{{"@context": {{"@import": "{url}"}}}}',
            f'<!DOCTYPE r [<!ENTITY x SYSTEM "{url}">]>{XML_ROOT}<e:A><e:p>&x;</e:p></e:A></rdf:RDF>',
        ):
            with pytest.raises(KgError, match="never fetched"):
                read_rdf(text.encode(), None, None)
        assert triples(f'<!DOCTYPE r SYSTEM "{url}">{XML_ROOT}<e:A/></rdf:RDF>'.encode())
        assert read_rdf(f"Ontology(<urn:o> Import(<{url}>))".encode(), None, None).outline.imports == [url]
        with pytest.raises(BlockingIOError):
            listener.accept()


MANCHESTER = """Prefix: : <urn:o#> Ontology: <urn:o>
DataProperty: d Range: xsd:integer[> 0, <= 9] or {1.5f, "a"}
ObjectProperty: p Characteristics: Annotations: rdfs:label "x" Functional SubPropertyChain: p o inverse (p)
Class: A SubClassOf: p some (B that not {a}), d max 1, p Self HasKey: p d
Individual: a Facts: not d 1, p _:b
DisjointProperties: d, e  Rule: A(?x), d(?x, 1) -> SameAs(?x, a)"""


@examples(600)
@given(st.sampled_from([*SAMPLES.values(), MANCHESTER, EVERYTHING.read_text()]), st.data())
def test_a_mangled_file_gives_triples_or_a_validation_error(text, data):
    content = text.encode()
    start, cut = data.draw(st.integers(0, len(content))), data.draw(st.integers(0, 30))
    noise = data.draw(st.binary(max_size=2) | st.sampled_from([b"(", b")", b" ", b'"', b",", b"<", b":"]))
    try:
        file = read_rdf(content[:start] + noise + content[start + cut :], None, None)
    except KgError as error:
        assert error.code == "E_VALIDATION"
    else:
        assert len(list(parse(file.triples, RdfFormat.N_TRIPLES))) == file.triples.count(b"\n")


@given(
    st.sampled_from([Syntax.TURTLE, Syntax.N_TRIPLES, Syntax.TRIG, Syntax.RDF_XML, Syntax.JSON_LD]),
    st.text(' \t\r\n"\\<>&_:.aé\u2028\x85😀'),
)
@examples(400)
def test_any_text_is_read_as_it_was_written(syntax, text):
    quad = Quad(NamedNode("urn:a"), NamedNode("http://example.org/p"), Literal(text))
    assert triples(write_rdf([quad], syntax, {"": "http://example.org/", "urn": "urn:x:"}).encode()) == {quad}
