"""The `extract` operation."""

from typing import Literal

from pyoxigraph import NamedNode

from kg.memory.job_records import job_named, job_row
from kg.memory.lineage import source_named
from kg.memory.noting import write_note
from kg.memory.payloads import Payload
from kg.memory.written import NoteWritten
from kg.operations.arguments import Name, Text, Time, Write, Written, optional, rare, required
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.sources.awaiting import extraction_job
from kg.sources.destination import mandate
from kg.sources.extraction import EXTRACT, default_extractor
from kg.sources.language_model import require_model
from kg.sources.outline import is_prose
from kg.storage.change import Change
from kg.storage.job_table import JobState
from kg.storage.periods import PROPOSED


class Extract(Write):
    text: Text = required("It is kept as a note, whatever becomes of the job.")
    extractor: Literal["outline", "model"] | None = optional(
        "outline reads lines like Ada:Person --works_at--> Acme:Organization. "
        "Default: model if the settings name one."
    )
    source: Name | None = rare("Where it came from: a URI or a label.")
    observed_at: Time | None = rare("When it was said, in ISO 8601.")


class Extracting(Written):
    note: NoteWritten
    extractor: str
    job: str | None = None
    """None in a dry run."""
    state: JobState | None = None


@operation(group="sources", effect=Effect.WRITE, positional=["text"])
def extract(call: Call, request: Extract) -> Extracting:
    """Keep a text as a note, and start a job that proposes its entities and facts.

    wait_for_idle waits for it, and get reads what it wrote. The same text again gives the same job.
    """
    services = call.services
    extractor = request.extractor or default_extractor(services.settings)
    if extractor == "model":
        require_model(services.settings)

    def keep_text(change: Change) -> Extracting:
        source = source_named(change, request.source, change.scopes) if request.source else None
        payload = Payload(text=request.text, observed_at=request.observed_at)
        noted = write_note(change, payload, source, PROPOSED, None)
        note = NoteWritten(ref=change.view.iris.ref(noted.iri), outcome=noted.outcome)
        if extractor == "outline" and is_prose(request.text):
            change.warn(
                "The outline finds nothing in prose, so this is only kept as a note. Write lines like "
                "Ada:Person --works_at--> Acme:Organization, or set extractor_url for a model."
            )
        return Extracting(note=note, extractor=extractor)

    reply = Extracting.model_validate(call.write(EXTRACT, request, keep_text))
    if request.dry_run:
        return reply
    with services.store.reading(call.caller) as view:
        note = NamedNode(view.iris.base + reply.note.ref)
        given = mandate(view, call.caller.write_scopes(request.scope))
    id = extraction_job(services.jobs, call.caller.user, note, extractor, given)
    services.jobs.retry(id, call.caller)
    row = job_row(job_named(call, id))
    reply.job, reply.state = row.ref, row.state
    return reply
