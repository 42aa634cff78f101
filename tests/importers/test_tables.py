import pytest

from kg.model.errors import KgError
from kg.model.scopes import Caller
from tests.importers.files import counts, facts

STAFF = "id,name,desk,hired\n007,Ada,14,2024-03-04\n008,Ben,9,2021-12-25\n"


def people(memory, text, **options):
    return memory.import_table(text=text, kind="Person", **options)


def names(memory, **options):
    return sorted(item["name"] for item in memory.find(**options)["items"])


def test_rows_become_entities_with_typed_properties_once(memory):
    reply = people(memory, STAFF, filename="staff.csv")

    ada = memory.get(ref="007")
    assert (counts(reply), reply["warnings"]) == ((0, 2, 4), [])
    assert (ada["name"], ada["properties"]) == ("Ada", {"desk": 14, "hired": "2024-03-04"})
    assert ada["identifiers"] == [{"type": "person_id", "value": "007"}]
    assert names(memory, filter='hired > "2023-01-01"') == names(memory, filter="desk > 10") == ["Ada"]
    assert memory.recall(query="Ada desk", types=["fact"])["hits"][0]["source"] == "staff.csv"
    assert people(memory, STAFF, filename="staff.csv")["commit"] is None


def test_a_changed_name_renames_a_changed_value_replaces_and_an_emptied_cell_ends(memory):
    people(memory, STAFF)
    ref = memory.get(ref="Ada")["ref"]

    reply = people(memory, STAFF.replace("Ada,14,2024-03-04", "Ada King,15,"))

    ada = memory.get(ref=ref)
    assert (ada["name"], ada["aliases"], ada["properties"]) == ("Ada King", ["Ada"], {"desk": 15})
    assert (counts(reply), reply["ended"]) == ((0, 0, 1), 2)


def test_an_empty_cell_leaves_a_value_that_was_not_imported(memory):
    people(memory, "id,name,desk\n1,Ada,\n")
    memory.update_entity(ref="Ada", properties={"desk": 3})

    assert people(memory, "id,name,desk\n1,Ada,\n")["commit"] is None


def test_rows_match_by_key_alone(memory):
    memory.remember(entities=[{"name": "Sam", "kind": "Person"}])

    reply = people(memory, "no,name\nA-1,Sam\na1,Sam\n", key="No")
    memory.import_table(text="no,name\nA-1,Acme\n", kind="Organization", key="no")

    assert names(memory) == ["Acme", "Sam", "Sam", "Sam"]
    assert "Merge" in reply["warnings"][0]


def test_an_email_key_finds_the_entity_that_has_it(memory):
    known = {"name": "A.", "kind": "Person", "identifiers": [{"type": "email", "value": "ada@example.org"}]}
    memory.remember(entities=[known])

    people(memory, "Email,Name\nADA@example.org,Ada\n", key="email")

    assert names(memory) == ["Ada"]


def test_duplicate_and_empty_keys_are_reported_with_their_lines(memory):
    text = STAFF + "007,Eve,1,2020-01-01\n,Nobody,2,2020-01-01\n"

    reply = people(memory, text)

    assert (names(memory), reply["skipped"]) == (["Ada", "Ben"], 2)
    assert "line 4: Its key '007' is a duplicate of line 2" in reply["warnings"][1]
    assert "line 5" in reply["warnings"][0]
    assert people(memory, text)["commit"] is None


def test_a_mapping_gives_names_aliases_identifiers_links_and_formats(memory):
    text = "Nr;Wer;Kurz;Mail;Firma;Chef;Seit;Intern\n"
    text += "1;Ada;AK|Countess;a@example.org;Acme;2;03.04.2024;x\n2;Ben;;;Acme;;;y\n"
    columns = [
        {"column": "wer", "type": "name"},
        {"column": "kurz", "type": "alias", "split": "|"},
        {"column": "mail", "type": "identifier", "name": "email"},
        {"column": "firma", "kind": "Organization", "name": "works_at"},
        {"column": "chef", "kind": "Person", "name": "reports_to"},
        {"column": "seit", "format": "DD.MM.YYYY", "name": "hired"},
        {"column": "intern", "type": "skip"},
    ]

    people(memory, text, key="nr", columns=columns)

    ada = memory.get(ref="a@example.org")
    assert (ada["name"], ada["aliases"], ada["properties"]) == (
        "Ada",
        ["AK", "Countess"],
        {"hired": "2024-04-03"},
    )
    assert facts(memory) == {
        ("Ada", "works_at", "Acme"),
        ("Ben", "works_at", "Acme"),
        ("Ada", "reports_to", "Ben"),
    }
    assert people(memory, text, key="nr", columns=columns)["commit"] is None


def test_a_column_named_after_a_linking_predicate_links_and_follows_changes(memory):
    columns = [{"column": "member of", "type": "link"}]
    people(memory, "Name,Works at,Member of\nAda,Acme,Chess club\n", columns=columns)
    people(memory, "Name,Works at,Member of\nAda,Initech,Choir\n", columns=columns)

    assert facts(memory) == {("Ada", "works_at", "Initech"), ("Ada", "member_of", "Choir")}


def test_several_values_in_a_cell_follow_the_cell(memory):
    columns = [{"column": "skill", "split": ";"}]
    for cell in ("go", "go;sql", "sql;c", "c", "c;go"):
        people(memory, f"id,name,skill\n1,Ada,{cell}\n", columns=columns)

        assert {fact["value"] for fact in memory.list_facts()["facts"]} == set(cell.split(";"))
        assert people(memory, f"id,name,skill\n1,Ada,{cell}\n", columns=columns)["commit"] is None


def test_a_row_that_breaks_a_schema_is_skipped_with_the_reason(memory):
    schema = {"properties": {"total": {"type": "number", "minimum": 0}}}
    memory.define_kind(name="Invoice", description="A bill.", property_schema=schema)

    reply = memory.import_table(text="id,total\nA,5\nB,-1\nC,7\n", kind="invoice")

    assert (names(memory), reply["skipped"]) == (["A", "C"], 1)
    assert reply["warnings"][0].startswith("Skipped line 3")


def test_a_required_link_is_written_with_its_row(memory):
    memory.define_kind(
        name="Hire", description="A new colleague.", property_schema={"required": ["reports_to"]}
    )

    memory.import_table(
        text="id,name,reports to\n1,Ada,Ben\n",
        kind="Hire",
        columns=[{"column": "reports to", "type": "link"}],
    )

    assert facts(memory) == {("Ada", "reports_to", "Ben")}


def test_a_bad_cell_refuses_the_whole_file(memory):
    with pytest.raises(KgError, match="line 4, column 'hired'"):
        people(memory, STAFF + "009,Eve,1,2023-02-30\n")

    assert memory.last_commit == 0


def test_only_a_curator_can_import_a_new_kind(memory):
    with pytest.raises(KgError, match="no kind 'Gadget'"):
        memory.seen_by(Caller("guest")).import_table(text=STAFF, kind="Gadget")

    memory.import_table(text=STAFF, kind="Gadget")

    assert names(memory, kind="Gadget") == ["Ada", "Ben"]


def test_a_dry_run_shows_the_reading_and_writes_nothing(memory):
    reply = people(memory, "Staff list\n\n" + STAFF.replace(",", ";"), dry_run=True)

    reading = reply["reading"]
    assert (reading["encoding"], reading["separator"], reading["header_row"]) == ("utf-8", ";", 3)
    assert [column["type"] for column in reading["columns"]] == ["identifier", "name", "number", "date"]
    assert reading["first_rows"][0] == {"id": "007", "name": "Ada", "desk": 14, "hired": "2024-03-04"}
    assert (counts(reply), reply["commit"], memory.last_commit) == ((0, 2, 4), None, 0)


def test_a_link_that_breaks_a_shape_costs_only_its_cell(memory):
    reply = memory.import_table(text="id,name,works at\n1,Robot,Acme\n", kind="Product")

    assert names(memory) == ["Robot"]
    assert reply["warnings"][0].startswith("Skipped line 2, column 'works at'")


def test_a_link_by_key_finds_a_row_of_an_earlier_table(memory):
    memory.import_table(text="id,name\n10,Acme\n", kind="Organization")

    people(memory, "id,name,works at\n10,Ada,10\n")

    assert facts(memory) == {("Ada", "works_at", "Acme")}
