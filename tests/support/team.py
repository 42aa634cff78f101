"""A small team, for questions with exact answers."""

from tests.support.facts import entities, fact


def remember_team(memory):
    memory.define_kind(name="Engineer", description="Someone who builds systems.", parent="Person")
    memory.remember(
        entities=[
            {"name": "Ada King", "kind": "Engineer", "aliases": ["Countess"], "properties": {"desk": 14}},
            {"name": "Ben", "kind": "Person", "confidence": 0.4, "properties": {"desk": 9.5, "remote": True}},
            {"name": "Cy", "kind": "Person", "properties": {"badge": "7", "home": {"city": "Porto"}}},
            *entities(Acme="Organization", Globex="Organization"),
        ],
        facts=[
            fact("Ada King", "works_at", "Globex", "2020"),
            fact("Ada King", "works_at", "Acme", "2024", attributes={"level": 3}),
            fact("Ben", "works_at", "Acme", "2021", confidence=0.7),
        ],
    )
    memory.remember(
        text="Ada fixed the build.",
        author="Ben",
        source="standup",
        observed_at="2024-03-04",
        metadata={"ticket": 41, "tags": ["ci", "urgent"], "review": {"score": 2}},
        entities=[{"name": "Ada King"}],
    )
    memory.remember(text="Lunch is at noon.", author="Cy", observed_at="2025", metadata={"ticket": "42"})
    return memory


def shown(item):
    if item["type"] == "fact":
        return f"{item['subject']['name']} {item['object']['name'] if 'object' in item else item['value']}"
    return item["name"] if item["type"] == "entity" else item["text"].split()[0]


def found(memory, filter=None, **arguments):
    return [shown(item) for item in memory.find(filter=filter, **arguments)["items"]]
