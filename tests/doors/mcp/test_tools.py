import json
import re

import jsonschema

from kg.doors.catalog import catalog
from kg.doors.mcp.tools import list_tools, short_schema


def test_the_default_tools_fit_14000_characters():
    tools = list_tools([])
    assert (
        sum(len(one.name) + len(one.description) + len(json.dumps(one.input_schema)) for one in tools)
        <= 14_000
    )


def test_every_schema_is_one_that_hosts_accept():
    for tool in list_tools(["all"]):
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert re.fullmatch(r"[a-z0-9_]{1,64}", tool.name) and tool.input_schema["type"] == "object"
        assert not re.search(r'"(\$ref|\$defs|oneOf|null|x-rare)"', json.dumps(tool.input_schema))
        assert set(tool.input_schema.get("required", ())) <= set(tool.input_schema["properties"])


def test_hints_follow_each_operations_effect():
    for tool in list_tools(["all"]):
        effect = catalog()[tool.name].effect
        hints = tool.annotations
        assert (hints.read_only_hint, hints.destructive_hint) == (effect == "read", effect == "erase")


def test_rare_arguments_and_titles_go_at_any_depth_but_an_argument_named_title_stays():
    rare, text = {"type": "string", "x-rare": True}, {"type": "string"}
    item = {"title": "Item", "type": "object", "properties": {"title": text, "evidence": rare}}
    schema = {"title": "Request", "properties": {"items": {"items": item}, "scope": rare}}
    short_item = {"type": "object", "properties": {"title": text}}
    assert short_schema(schema) == {"properties": {"items": {"items": short_item}}}
