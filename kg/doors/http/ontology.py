"""/ontology: the live vocabulary, for Protégé's "Open from URL"."""

from starlette.requests import Request
from starlette.responses import Response

from kg.doors.http.exchange import as_arguments, engine_of, in_thread, read_parameters
from kg.doors.http.negotiation import acceptable
from kg.sparql.formats import GRAPH_FORMATS


async def ontology(request: Request) -> Response:
    offers = acceptable(",".join(request.headers.getlist("accept")))
    preferred = next((one for one in offers if one in GRAPH_FORMATS), "turtle")
    arguments = {"format": preferred, **as_arguments(read_parameters(request.scope["query_string"]))}
    engine = engine_of(request)
    reply = await in_thread(
        request, lambda call: engine.run("export_rdf", arguments | {"ontology": True}, call)
    )
    return Response(reply["text"], media_type=reply["media_type"], headers={"Vary": "Accept"})
