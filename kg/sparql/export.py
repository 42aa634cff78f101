"""A query's whole results in a standard format, for doors that carry only JSON."""

import os
from typing import Annotated, Literal

from pydantic import BeforeValidator

from kg.model import limits
from kg.model.errors import invalid, too_large
from kg.operations.arguments import Answer, required
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.sparql.formats import FORMAT_NAMES, SPREADSHEET, NotAcceptableError
from kg.sparql.running import QueryRequest, query_to_document

Format = Literal["json", "xml", "csv", "tsv", "spreadsheet", "turtle", "ntriples", "jsonld", "nquads", "trig"]
_EXTENSIONS = {"srj": "json", "srx": "xml", "rdf": "xml", "ttl": "turtle", "nt": "ntriples", "nq": "nquads"}


class ExportResults(QueryRequest):
    format: Annotated[Format, BeforeValidator(lambda name: _EXTENSIONS.get(str(name), name))] = required(
        "spreadsheet is CSV in which text that starts like a formula stays text."
    )


class ResultsExported(Answer):
    media_type: str
    text: str


@operation(group="graph", effect=Effect.READ)
def export_results(call: Call, request: ExportResults) -> ResultsExported:
    """All of a SPARQL query's results as one document in a standard format."""
    media_types = FORMAT_NAMES.get(request.format, [SPREADSHEET])
    try:
        document = query_to_document(call, request, media_types, None)
    except NotAcceptableError as error:
        if "available" not in error.details:
            raise
        names = [name for name, types in FORMAT_NAMES.items() if set(types) & set(error.details["available"])]
        raise invalid(f"These results come as {', '.join(names)}. Give one of them as format.") from None
    with document.file as file:
        if file.seek(0, os.SEEK_END) > limits.EXPORTED_RESULT_BYTES:
            raise too_large(
                f"The results take more than {limits.EXPORTED_RESULT_BYTES // limits.MIB} MiB. "
                "Fetch them from /sparql, which has no such limit."
            )
        file.seek(0)
        return ResultsExported(media_type=document.media_type, text=file.read().decode())
