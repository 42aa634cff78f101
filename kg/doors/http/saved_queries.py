"""/queries/<id>.csv: a saved query's results for a spreadsheet, with the access of whoever fetches them."""

from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response

from kg.doors.http.documents import document_response
from kg.doors.http.exchange import as_arguments, in_thread, read_parameters
from kg.operations.call import Call
from kg.sparql.saved import saved_spreadsheet


async def saved_csv(request: Request) -> Response:
    name, given = request.path_params["name"], as_arguments(read_parameters(request.scope["query_string"]))
    response = await in_thread(request, lambda call: _download(call, name, given))
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(name, safe='')}.csv"
    response.headers["Cache-Control"] = "no-store"
    return response


def _download(call: Call, name: str, given: dict[str, object]) -> Response:
    return document_response(saved_spreadsheet(call, name, given))
