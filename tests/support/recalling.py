"""Short ways to fill a store and to read what `recall` gives."""

SOFTWARE_NOTES = [
    "The billing service is written in Go and stores invoices in Postgres.",
    "Deploys are frozen on Fridays.",
    "We use Redis for caching session tokens.",
    "The API gateway allows 100 requests per second.",
    "CI runs on every pull request and takes twelve minutes.",
    "Environment variables are named in capital letters.",
    "Logs are kept for thirty days.",
    "The search index is rebuilt nightly.",
    "Ana looks after the checkout service.",
    "Put risky changes behind a feature flag.",
    "The mobile app is built with Flutter.",
    "Passwords are hashed with argon2.",
    "The on-call rotation changes on Monday.",
    "Staging runs in the Frankfurt region.",
    "We chose Kafka over RabbitMQ for its ordering guarantees.",
    "Timeouts default to 30 seconds.",
    "Migrations must be reversible.",
    "Every endpoint needs a contract test.",
    "Alerts go to the incident channel.",
    "Secrets live in the vault, never in the repository.",
]
_KINDS = {"works_at": ("Person", "Organization"), "lives_in": ("Person", "Place")}


def fact(sentence, **more):
    """`fact("billing owned_by Team_Atlas")` as an item of `facts`, which creates its ends."""
    subject, predicate, end = sentence.split()
    subject_kind, object_kind = _KINDS.get(predicate, (None, None))
    return {
        "subject": subject.replace("_", " "),
        "subject_kind": subject_kind or _kind(subject),
        "predicate": predicate,
        "object": end.replace("_", " "),
        "object_kind": object_kind or _kind(end),
        **more,
    }


def _kind(name):
    return "System" if name[0].islower() else "Organization" if "_" in name else "Person"


def state(memory, *sentences):
    return memory.remember(facts=[fact(sentence) for sentence in sentences])


def note(memory, *texts, **more):
    """Gives the notes' refs."""
    written = memory.remember_batch(items=[{"text": text, **more} for text in texts])
    return [item["note"]["ref"] for item in written["items"]]


def texts(memory, query, **arguments):
    return [hit["text"] for hit in memory.recall(query=query, **arguments)["hits"]]
