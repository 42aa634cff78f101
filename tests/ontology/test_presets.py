from tests.ontology.zoo import refused
from tests.support.facts import entities, fact
from tests.support.server import Server
from tests.support.shell import Shell


def test_the_presets_install_side_by_side_and_instruct_agents(memory):
    presets = memory.list_presets()["presets"]
    assert [(one["name"], one["active"]) for one in presets] == [
        ("crm", False),
        ("second-brain", False),
        ("software-team", False),
    ]
    for preset in presets:
        assert memory.install_preset(name=preset["title"])["warnings"] == []
        assert memory.install_preset(name=preset["name"])["commit"] is None
    assert all(one["active"] for one in memory.list_presets()["presets"])
    ontology = memory.describe_ontology(budget=20_000)
    assert sorted(ontology["instructions"]) == sorted(one["instructions"] for one in presets)
    origins = {one["name"]: one["origin"] for one in ontology["kinds"] + ontology["predicates"]}
    assert {origins[name] for one in presets for name in one["kinds"] + one["predicates"]} == {"preset"}
    assert "import" not in origins.values()
    deal = {
        "name": "Renewal",
        "kind": "opportunity",
        "properties": {"deal_value": 1200.5, "closes_on": "2026-03-01"},
    }
    reply = memory.remember(
        entities=[deal, *entities(Acme="Organization")], facts=[fact("Renewal", "deal_with", "Acme")]
    )
    assert reply["warnings"] == []


def test_a_preset_leaves_the_store_s_own_terms_alone(memory):
    memory.define_kind(name="Repository", description="Where archives are shelved.")
    memory.rename_term(name="Repository", to="Depot")
    assert "Depot" in memory.install_preset(name="software_team")["warnings"][0]
    assert memory.describe_term(name="code_in")["object_kinds"] == ["Depot"]
    with refused("The presets are crm", "E_NOT_FOUND"):
        memory.install_preset(name="garden")


def test_only_the_command_line_on_the_server_s_machine_installs_one(directory):
    with Server(directory) as server:
        assert server.post("install_preset", name="crm").status == 403
        assert server.post("call_operation", name="install_preset", arguments={"name": "crm"}).status == 403
        assert Shell(directory).json("admin", "preset", "install", "crm")["outcome"] == "installed"
        assert server.call("describe_term", name="Deal")["origin"] == "preset"
