"""A connection: one connector and path in one scope set, with its watermark."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pyoxigraph import NamedNode

from kg.memory.records import Paging, Record, common_fields, record_type
from kg.model.errors import invalid
from kg.model.paths import permitted_path
from kg.model.refs import derived_id
from kg.model.scopes import ScopeSet
from kg.model.settings import Settings
from kg.model.terms import KGS, RDF
from kg.operations.arguments import Reply, ScopeLabel, Time
from kg.sources.connectors.claude_chats import CLAUDE_CHATS
from kg.sources.connectors.feed import Connector
from kg.sources.connectors.git import GIT
from kg.sources.connectors.granola import GRANOLA
from kg.sources.connectors.markdown import MARKDOWN
from kg.sources.ledger import Ledger
from kg.storage.description import Description
from kg.storage.view import View

SYNC = "sync"
CONNECTORS = {one.name: one for one in (GIT, CLAUDE_CHATS, GRANOLA, MARKDOWN)}


@dataclass(frozen=True)
class Connection:
    connector: Connector
    path: str | None
    scopes: ScopeSet

    @classmethod
    def of(cls, record: Description) -> "Connection":
        return cls(CONNECTORS[record.text(KGS.syncedBy) or ""], record.text(KGS.syncedPath), record.scopes)

    def record(self, view: View) -> Description:
        """Empty until it is connected."""
        id = derived_id("connection", self.connector.name, self.path or "", *sorted(self.scopes))
        return view.describe(view.iris.record("connections", id), self.scopes)

    @property
    def properties(self) -> dict[NamedNode, Any]:
        return {RDF.type: KGS.Connection, KGS.syncedBy: self.connector.name, KGS.syncedPath: self.path}

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.connector.name, None if self.connector.ids_are_global else self.path, self.scopes)

    def real_path(self, settings: Settings) -> Path:
        """Checked at every run, since the settings and the links may have changed."""
        return permitted_path(settings, self.path) if self.path else Path()


def path_for(settings: Settings, connector: Connector, path: str | None) -> str | None:
    if connector.path_help is None and path is not None:
        raise invalid(f"{connector.name} takes no path. Leave it out.")
    if connector.path_help is not None and path is None:
        raise invalid(f"{connector.name} needs a path. {connector.path_help}")
    return str(permitted_path(settings, path)) if path else None


def connections(view: View) -> list[Description]:
    found = view.having(RDF.type, KGS.Connection)
    return sorted(found, key=lambda one: (one.texts(KGS.syncedPath), sorted(one.scopes)))


class ConnectionRow(Reply):
    ref: str
    connector: str
    path: str | None
    scope: ScopeLabel
    watermark: str | None
    updated_at: Time | None
    """When a sync last changed something."""


def connection_row(view: View, record: Description) -> ConnectionRow:
    return ConnectionRow(
        ref=view.iris.ref(record.iri),
        connector=record.text(KGS.syncedBy),
        path=record.text(KGS.syncedPath),
        scope=view.caller.label(record.scopes),
        watermark=record.text(KGS.watermark),
        updated_at=record.time(KGS.fetchedAt),
    )


class ConnectionRecord(ConnectionRow, Record):
    type: Literal["connection"] = "connection"


@record_type("connections")
def connection_record(view: View, iri: NamedNode, paging: Paging) -> ConnectionRecord:
    record = view.descriptions(iri)[0]
    return ConnectionRecord(**dict(connection_row(view, record)) | common_fields(view, record))
