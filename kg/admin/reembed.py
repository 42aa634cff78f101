"""The operator's commands that move a store to another embedder while it serves."""

import re
from urllib.parse import urlsplit

from kg.model.errors import invalid
from kg.operations.arguments import Name, Request, Text, optional, required
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.operations.retrieval import Reembedding

_VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)


class StartReembedding(Request):
    embedder: Name = required("A model on the Hugging Face hub, a folder that holds one, or an API's model.")
    embedder_url: Text | None = optional("An OpenAI-compatible API, such as `http://localhost:11434/v1`.")
    embedder_key_variable: Name | None = optional("The server's environment variable that holds its key.")
    embedder_question_prefix: Text | None = optional("Text that the embedder wants before a question.")
    embedder_passage_prefix: Text | None = optional("The same before a passage.")


@operation(group="system", effect=Effect.OPERATOR)
def start_reembedding(call: Call, request: StartReembedding) -> Reembedding:
    """Embed every passage with another embedder in the background, then switch to it.

    Recall uses the present embedder until then. The switch is written to kg.toml.
    """
    if request.embedder.lower() == "none":
        raise invalid('Keywords alone need no vectors. Set embedder = "none" in kg.toml and restart.')
    if request.embedder_url:
        _check_url(request.embedder_url)
    if variable := request.embedder_key_variable:
        if not request.embedder_url:
            raise invalid("embedder_key_variable is for an API. Give embedder_url too, or leave it out.")
        if not _VARIABLE.fullmatch(variable):
            raise invalid("embedder_key_variable takes a name, such as OPENAI_API_KEY, and never the key.")
    call.services.embedders.start(request)
    return call.services.embedders.status()


def _check_url(url: str) -> None:
    """Before it is saved, and without quoting it, since it may hold a password."""
    try:
        address = urlsplit(url.strip())
        is_usable = address.scheme in ("http", "https") and address.hostname and "@" not in address.netloc
    except ValueError:
        is_usable = False
    if not is_usable:
        raise invalid("embedder_url must look like https://host/v1, with no user or password in it.")


class ShowReembedding(Request):
    pass


@operation(group="system", effect=Effect.OPERATOR)
def show_reembedding(call: Call, request: ShowReembedding) -> Reembedding:
    """Show how far the re-embedding has come, or how the last one ended."""
    return call.services.embedders.status()


class CancelReembedding(Request):
    discard: bool = optional("Also delete the vectors made so far.", False)


@operation(group="system", effect=Effect.OPERATOR)
def cancel_reembedding(call: Call, request: CancelReembedding) -> Reembedding:
    """Stop re-embedding. The present embedder stays, and the work done so far is kept for a resume."""
    call.services.embedders.cancel(request.discard)
    return call.services.embedders.status()


class ResumeReembedding(Request):
    pass


@operation(group="system", effect=Effect.OPERATOR)
def resume_reembedding(call: Call, request: ResumeReembedding) -> Reembedding:
    """Go on with a re-embedding that failed or was cancelled, from where it stopped."""
    call.services.embedders.resume()
    return call.services.embedders.status()
