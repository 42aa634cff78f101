"""Every parser of ours, with valid input. One that an operation reaches is fed through that operation."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from starlette.datastructures import Headers

from kg.access.oidc.claims import read_claims
from kg.admin.backup import archive
from kg.admin.backup.restore import opened_backup, restore
from kg.doors.cli import json_settings
from kg.doors.cli.owl_imports import CATALOG, Folder
from kg.doors.cli.project import remote_name
from kg.doors.http.credentials import project_of, token_of
from kg.doors.http.exchange import read_parameters
from kg.doors.http.guard import Guard
from kg.doors.http.negotiation import acceptable
from kg.doors.server_address import ServerAddress
from kg.model import limits
from kg.model.arrows import parse_fact
from kg.model.json_text import parse_object
from kg.model.settings import OidcSettings, Settings, load_settings
from kg.originals.converters import convert
from kg.originals.fetching import Target
from kg.originals.media_types import recognise
from kg.sources.connectors import claude_chats
from kg.sources.connectors.feed import Reading
from kg.sources.outline import read_outline
from tests.formats.test_reading import SAMPLES as RDF_FILES
from tests.fuzz import samples
from tests.fuzz.mutations import encoded
from tests.importers.files import workbook
from tests.interchange.files import EVERYTHING

_LONG, _SHORT = 200_000, limits.PROSE_CHARACTERS


class Parser(NamedTuple):
    read: Callable[[str], object]
    sample: str
    characters: int = _LONG
    """Of the longest input to try."""


def parsers(memory, folder):
    """`memory` has a few records. Writes are dry runs, so each input meets the same store."""

    def through(operation, argument, wrap=lambda text: text, **others):
        return lambda text: memory.call(operation, **{argument: wrap(text)}, **others)

    def file(operation, pack=encoded, **others):
        return through(operation, "content_base64", lambda text: _base64(pack(text)), dry_run=True, **others)

    def cursor(operation):
        read = through(operation, "cursor", lambda text: _base64(encoded(text), b"-_"), limit=1)
        given = memory.call(operation, limit=1)["next_cursor"]
        return Parser(read, base64.urlsafe_b64decode(given).decode(), _SHORT // 2)

    rdf = RDF_FILES | {"functional": EVERYTHING.read_text()}
    rdf |= {"manchester": samples.MANCHESTER, "owlxml": samples.OWL_XML}
    compiling = through("compile_transcript", "transcript", query="why?", budget=60)
    sheet, book = "xl/worksheets/sheet2.xml", workbook(Staff=[["name", "desk"], ["Ada", 14], ["Ben", 2.5]])
    return {
        "fact": Parser(parse_fact, samples.FACT),
        "declaring text": Parser(through("remember", "text", dry_run=True), samples.DECLARING),
        "filter": Parser(through("find", "filter"), samples.FILTER, _SHORT),
        "order": Parser(through("find", "order_by"), "name desc", limits.NAME_CHARACTERS),
        "grouping": Parser(through("count", "group_by"), "metadata.ticket", limits.NAME_CHARACTERS),
        "time": Parser(through("list_facts", "at"), "2024-03-01T09:00:00.5+01:00"),
        "commit": Parser(through("list_facts", "as_of"), "commits/1"),
        "ref": Parser(
            through("get", "ref"), f"urn:kg:{memory.get(ref='Ada')['ref']}", limits.NAME_CHARACTERS
        ),
        "question": Parser(through("recall", "query"), samples.QUESTION, _SHORT),
        **{f"cursor of {name}": cursor(name) for name in ("find", "list_facts", "history")},
        "query": Parser(through("sparql", "query"), samples.QUERY),
        "search pattern": Parser(through("sparql", "query"), samples.SEARCH),
        "saved query": Parser(through("save_query", "query", name="q", dry_run=True), samples.QUERY),
        "update": Parser(through("sparql_update", "update", dry_run=True), samples.UPDATE),
        "sql": Parser(through("sql", "query"), samples.SQL),
        **{syntax: Parser(file("import_rdf"), text) for syntax, text in rdf.items()},
        "shapes": Parser(through("validate", "shapes"), samples.SHAPES),
        "property schema": Parser(
            through("define_kind", "property_schema", name="Depot", description="A yard.", dry_run=True),
            samples.PROPERTY_SCHEMA,
        ),
        "document": Parser(through("write_document", "body", path="Plan.md", dry_run=True), samples.DOCUMENT),
        "document path": Parser(
            through("write_document", "path", body="A", dry_run=True), "a/b c.md", limits.NAME_CHARACTERS
        ),
        "outline": Parser(read_outline, samples.OUTLINE),
        "transcript": Parser(compiling, samples.TRANSCRIPT),
        "jsonl transcript": Parser(compiling, samples.JSONL_TRANSCRIPT),
        "table": Parser(file("import_table", kind="Person"), samples.TABLE),
        "date format": Parser(
            through("import_table", "date_format", text=samples.TABLE, kind="Person", dry_run=True),
            "%d/%m/%Y",
            limits.NAME_CHARACTERS,
        ),
        "workbook": Parser(
            file("import_table", partial(_with_member, book, sheet), kind="Person"),
            _members(book)[sheet].decode(),
        ),
        "memory.jsonl": Parser(file("import_mcp_memory"), samples.MCP_MEMORY),
        "mem0": Parser(file("import_mem0"), samples.MEM0),
        "claude chats": Parser(partial(_read_chats, folder), samples.CLAUDE_CHATS),
        **_rendered(memory, folder / "rendered"),
        **_backed_up(memory, folder / "store.kgbackup"),
        "settings": Parser(partial(_read_settings, folder), samples.SETTINGS),
        "host settings": Parser(_edit_host_settings, samples.HOST_SETTINGS),
        "catalog": Parser(partial(_read_catalog, folder), samples.CATALOG),
        "git remote": Parser(remote_name, "ssh://git@localhost:22/acme/app.git"),
        "server address": Parser(ServerAddress.of, "http://ada:word@[::1]:8710/kg/mcp"),
        "original's address": Parser(
            _read_target, "https://localhost:8443/a b/é.pdf?v=1#top", limits.NAME_CHARACTERS
        ),
        "original": Parser(_convert, samples.ORIGINAL),
        "claims": Parser(_read_claims, samples.CLAIMS),
        "json": Parser(lambda text: parse_object(encoded(text)), samples.MEM0),
        "accept": Parser(lambda text: acceptable(text, [text]), "text/csv;q=0.5, text/*;level=1, */*;q=0"),
        "url parameters": Parser(
            lambda text: read_parameters(encoded(text)), "query=caf%C3%A9+1&scopes=a&at="
        ),
        "authorization": Parser(lambda text: token_of(_headers(authorization=text)), "Basic YTpi"),
        "project header": Parser(lambda text: project_of(_headers(kg_project=text)), "café"),
        "host and origin": Parser(_check_origin, "localhost:8710\nhttp://[::1]:8710"),
    }


def _rendered(memory, folder):
    memory.render(path=str(folder), scope="personal")
    files = {str(path.relative_to(folder)): path.read_text() for path in sorted(folder.rglob("*.ttl"))}
    one_of_each = {name.partition("/")[0]: name for name in files}

    def read(name, text):
        return memory.import_rendered(files=files | {name: text}, scope="copy", dry_run=True)

    return {
        f"rendered {part}": Parser(partial(read, name), files[name]) for part, name in one_of_each.items()
    }


def _backed_up(memory, file):
    """The digests are made to fit, or nothing would be read past them."""
    memory.backup(file=str(file))
    members = _members(file.read_bytes())

    def read(name, text):
        manifest = members[archive.MANIFEST].replace(_digest(members[name]), _digest(encoded(text)))
        unsealed = _zipped(members | {archive.MANIFEST: manifest, name: encoded(text)}, b"kg backup sha256:")
        file.write_bytes(unsealed + _digest(unsealed))
        with TemporaryDirectory(dir=file.parent) as directory, opened_backup(file) as reader:
            return restore(reader, Path(directory))

    chosen = {"manifest": archive.MANIFEST, "rows": next(name for name in members if "commits" in name)}
    return {
        f"backup {part}": Parser(partial(read, name), members[name].decode()) for part, name in chosen.items()
    }


def _read_chats(folder, text):
    (file := folder / "conversations.json").write_bytes(encoded(text))
    return list(claude_chats.read(Reading(Settings(), file, None, [].append, print, None)).items)


def _read_settings(folder, text):
    (folder / "kg.toml").write_bytes(encoded(text))
    return load_settings(folder, {})


def _edit_host_settings(text):
    try:
        json_settings.parse(text, comments=True)
    except ValueError:
        return
    edited = json_settings.with_value(text, ["kg"], {"command": "kg"})
    assert json_settings.parse(edited, comments=True)["kg"] == {"command": "kg"}


def _read_catalog(folder, text):
    (folder / CATALOG).write_bytes(encoded(text))
    return Folder(folder).named_for("urn:o")


def _read_target(text):
    """Neither an argument nor a redirect can hold half a surrogate pair."""
    return Target.of(encoded(text).decode(errors="replace"))


def _convert(text):
    media_type, _, content = text.partition("\n")
    return convert(encoded(content), recognise(encoded(content), "page", media_type))


def _read_claims(text):
    settings = OidcSettings(issuer="http://127.0.0.1", scopes_claim="access.groups", curator_claim="curator")
    return read_claims(parse_object(encoded(text)), settings)


def _check_origin(text):
    host, _, origin = text.partition("\n")
    Guard(None, Settings(), "127.0.0.1").check(_headers(host=host, origin=origin), "127.0.0.1")


def _headers(**values):
    return Headers(raw=[(name.replace("_", "-").encode(), encoded(text)) for name, text in values.items()])


def _base64(content, signs=None):
    return base64.b64encode(content, signs).decode()


def _digest(content):
    return hashlib.sha256(content).hexdigest().encode()


def _members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def _with_member(content, name, text):
    return _zipped(_members(content) | {name: encoded(text)})


def _zipped(members, before_seal=None):
    """With `before_seal`, it stops where a backup's digest belongs."""
    saved, seal = io.BytesIO(), bytes(64)
    with zipfile.ZipFile(saved, "w") as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
        zipped.comment = before_seal + seal if before_seal else b""
    return saved.getvalue()[: -len(seal) if before_seal else None]
