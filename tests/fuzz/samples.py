"""Valid input for each parser, using as much of its syntax as a few lines can."""

import json

FACT = '"Ada, the first":Person --works_at--> Acme Ltd:Organization'
DECLARING = """# Move to PostgreSQL
- Type Decision
#project: Apollo
- depends_on [System] Billing
```
- Type Code
```
"""
FILTER = (
    'kind = Person AND (name:"Ada" OR NOT desk >= 14.5) AND -metadata.ticket != 41 '
    'AND related(works_at, "Acme") AND recorded_at > "2024-03-01T09:00:00Z"'
)
QUESTION = "Who worked at Acme between 3 March 2021 and 2024-05-06, in Q3 2022, the 1990s or 2 weeks ago?"
QUERY = """BASE <urn:example:> PREFIX e: <urn:example:> # A comment
SELECT ?name (COUNT(*) AS ?n) FROM e:g FROM NAMED <urn:example:h> {
  ?s a kg:Person ; rdfs:label ?name ; kg:works_at/^kg:part_of* [ e:p "x\\u00e9"@en, 1.5e3 ] .
  OPTIONAL { GRAPH ?g { ?s e:q '''long''' } } FILTER (?name < "2024-03-01"^^xsd:date)
} GROUP BY ?name ORDER BY DESC(?n) LIMIT 10"""
SEARCH = """SELECT * { ?s kgs:matches "Ada" ; kgs:searchLimit 5 ; kgs:score ?n ; kgs:searchBy "keyword" .
{ ?s kgs:text ?text } UNION { VALUES ?text { 1 "2024-03-01"^^xsd:date } } }"""
UPDATE = """PREFIX e: <urn:example:> INSERT DATA { GRAPH e:g { e:a e:p "07"^^xsd:int, [ e:q ( 1 2 ) ] } } ;
WITH e:g DELETE { ?s e:p ?o } INSERT { ?s e:r ?o, _:b } USING e:g WHERE { ?s e:p ?o FILTER (?o > 1) } ;
DELETE WHERE { GRAPH ?g { ?s e:r "x"@en } } ; COPY SILENT e:g TO DEFAULT ; DROP SILENT GRAPH e:h"""
SQL = "WITH n AS (SELECT name, 1.5 AS x FROM v_entities) SELECT upper(name), x * 2, x'00ff' FROM n LIMIT 3"
MANCHESTER = """Prefix: : <urn:o#>
Ontology: <urn:o> <urn:o/1>
Annotations: rdfs:comment "A \\"zoo\\""@en
ObjectProperty: eats
  Domain: Animal  Range: Animal or Plant  Characteristics: Transitive  SubPropertyChain: eats o inverse eats
DataProperty: age
  Range: xsd:integer[>= 0, < 200]
Class: Plant
Class: Animal
  SubClassOf: Annotations: rdfs:label "why" eats some (Plant and not Animal), age max 1 xsd:integer
  HasKey: age
Individual: rex
  Types: Animal, {rex}  Facts: age 7, not eats rex
DisjointClasses: Animal, Plant
"""
OWL_XML = """<?xml version="1.0"?>
<!DOCTYPE Ontology [ <!ENTITY o "urn:o#"> ]>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="urn:o">
<Prefix name="o" IRI="&o;"/>
<Declaration><Class abbreviatedIRI="o:Animal"/></Declaration>
<SubClassOf><Annotation><AnnotationProperty abbreviatedIRI="rdfs:label"/><Literal>why</Literal></Annotation>
<Class IRI="#Animal"/>
<ObjectMaxCardinality cardinality="2">
<ObjectProperty IRI="#eats"/><Class IRI="#Plant"/></ObjectMaxCardinality>
</SubClassOf>
<DataPropertyRange><DataProperty IRI="#age"/><DatatypeRestriction><Datatype abbreviatedIRI="xsd:integer"/>
<FacetRestriction facet="urn:o#least"><Literal datatypeIRI="urn:o#number">0</Literal></FacetRestriction>
</DatatypeRestriction></DataPropertyRange>
<ClassAssertion><Class IRI="#Animal"/><AnonymousIndividual nodeID="b1"/></ClassAssertion>
</Ontology>"""
SHAPES = """@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix kg: <urn:kg:term#> .
<urn:s> a sh:NodeShape ; sh:targetClass kg:Person ; sh:or ( [ sh:class kg:Person ] ) ;
  sh:property [ sh:path kg:desk ; sh:minCount 1 ; sh:pattern "^1[0-9]$" ; sh:maxInclusive 20 ] ."""
DOCUMENT = """---
title: "The plan"
aliases: [Plan, &a Roadmap, *a]
tags:
  - work
due: 2024-03-01
size: {rooms: 14, share: 0.5}
see: "[[Budget]]"
---
# The [[Acme|plan]]
See [[notes/Budget#Costs|costs]], ![[map.png]], [the lease](Lease%20terms.md#end) and `[[code]]`. #urgent
- [risk] The lease ends in May #legal (from Ada)
- depends_on [[Budget]], [[Ada]] (for now)
> <code>[[quoted]]</code>
"""
OUTLINE = """From the call:
Ada:Person --works_at--> Acme:Organization
- Billing:System --depends_on--> "Ledger 2":System
"""
TRANSCRIPT = """User: Why did it fail? Never restart the primary; see issue 41.
Assistant: Look at this.
```python
retry(3)
```
2024-03-01T09:00:00Z ERROR timeout after 30 s
2024-03-01T09:00:01Z ERROR timeout after 30 s
Traceback (most recent call last):
  File "a.py", line 3, in run
"""
TABLE = """Staff list
id;name;joined;salary;active;email;manager
007;"King; Ada";13/03/2024;1.234,50;yes;ada@example.org;
8;Ben;2024-03-01;12%;no;ben@example.org;"King; Ada"
9;Cy;1 May 2021;€ 3;;;Ben
"""
SETTINGS = """query_timeout = 3.5
workers = 2
base = "urn:team:"
allowed_hosts = ["kg.test", "localhost:8710"]
[oidc]
issuer = "http://127.0.0.1:8080/realms/staff"
audience = "kg, other"
"""
HOST_SETTINGS = """// Mine
{
  "servers": {"a": {"args": ["//", "/*", 1,],}, /* and */ "b\\"": null},
}
"""
CATALOG = """<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
<group xml:base="parts/"><uri name="urn:o" uri="the%20zoo.owl"/></group></catalog>"""
ORIGINAL = """text/html; charset="iso-8859-1"
<!doctype html><meta charset="utf-8"><h1>Lease</h1><ul><li>Ends <b>in</b> May &amp; June</li></ul>"""
CLAIMS = json.dumps({"sub": "ada", "access": {"groups": ["eng:editor", "/sales"]}, "curator": "true"})


def _lines(*records):
    return "\n".join(map(json.dumps, records))


JSONL_TRANSCRIPT = _lines(
    {"role": "user", "content": "Why did it fail?"},
    {
        "type": "assistant",
        "message": {"role": "assistant", "content": [{"type": "text", "text": "A timeout."}]},
    },
    {"role": "tool", "content": [{"type": "tool_result", "content": "exit 1"}]},
)
MCP_MEMORY = _lines(
    {"type": "entity", "name": "Ada", "entityType": "person", "observations": ["Has desk 14"]},
    {"type": "relation", "from": "Ada", "to": "Initech", "relationType": "works at"},
)
_MEMORY = {"id": "m1", "memory": "Likes tea", "user_id": "ada", "created_at": "2024-03-01T09:00:00Z"}
MEM0 = json.dumps(
    {
        "results": [
            _MEMORY | {"metadata": {"ticket": 41}, "categories": ["food"], "expiration_date": "2999"}
        ],
        "relations": [{"source": "ada", "relationship": "likes", "target": "tea"}],
    }
)
_MESSAGE = {"uuid": "m1", "sender": "human", "created_at": "2024-03-01T09:00:00Z", "text": "Hello"}
CLAUDE_CHATS = json.dumps(
    [
        {
            "uuid": "c1",
            "name": "Plans",
            "chat_messages": [_MESSAGE | {"content": [{"type": "text", "text": "Hi"}]}],
        }
    ]
)
PROPERTY_SCHEMA = json.dumps(
    {
        "type": "object",
        "required": ["bays"],
        "properties": {
            "bays": {"type": "integer", "minimum": 1, "maximum": 20},
            "code": {"type": "string", "pattern": "^[A-Z]{2}$", "maxLength": 2, "enum": ["NL", "BE"]},
        },
    }
)

ONCE_FAULTY = {
    "fact": [(" Ltd", " " * 200_000 + "Ltd")],
    "catalog": [("zoo", "z" * 5_000)],
    "server address": [("kg", "\udc80")],
    "cursor of list_facts": [("facts/", "facts/\\ud800")],
    "workbook": [('<row r="2"', f'<row r="{2**63}"')],
    "backup rows": [("1", str(2**63)), ("[", "[" * 100_000)],
}
"""By parser, replacements in its sample that once gave an internal error or a hang. Every run tries them."""
