"""The tables that the `sql` operation offers."""

_LINK = ("ref", "subject_ref", "subject", "predicate", "object_ref", "object")
_STANDING = ("valid_from", "valid_until", "recorded_at", "trust", "confidence", "scope", "attributes")

SQL_COLUMNS = {
    "v_entities": (
        "ref",
        "name",
        "kind",
        "description",
        "aliases",
        "properties",
        "confidence",
        "scope",
        "recorded_at",
    ),
    "v_relations": (*_LINK, *_STANDING),
    "v_facts": (*_LINK, "value", *_STANDING),
}
