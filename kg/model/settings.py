"""kg.toml and its KG_ overrides, read once by whichever process owns the data directory."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from kg.model.addresses import is_confidential
from kg.model.errors import did_you_mean, invalid, quoted
from kg.model.names import near_names

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"


def _split_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(_split_commas)]


def _checked_issuer(url: str) -> str:
    if not is_confidential(url) or "?" in url or "#" in url:
        raise ValueError("it must be an https:// URL without a query, or an http:// one on loopback")
    return url


class OidcSettings(BaseModel):
    model_config = ConfigDict(
        frozen=True, use_attribute_docstrings=True, allow_inf_nan=False, str_strip_whitespace=True
    )

    issuer: Annotated[str, AfterValidator(_checked_issuer)]
    """The issuer's URL, such as `https://id.example.org/realms/staff`."""
    audience: Names = []
    """A token's `aud` must hold one of these. Default: the server's own URL."""
    user_claim: str = Field("sub", min_length=1)
    """The claim that names the user."""
    user_prefix: str = "oidc:"
    """Goes before that name, to keep the issuer's users apart from those of local tokens."""
    scopes_claim: str = "kg_scopes"
    """The claim that gives scopes and roles, as in `["eng:editor", "sales"]` or `{"eng": "editor"}`."""
    default_role: Literal["reader", "editor", "admin"] = "reader"
    """The role in a scope that is claimed without one."""
    curator_claim: str = "kg_curator"
    """The claim that makes a curator when it is `true`."""
    client_id: str | None = None
    """The public client that `kg login` signs in as. Default: it registers one with the issuer."""
    request_scopes: Names = ["openid"]
    """The OAuth scopes that clients are told to ask the issuer for."""
    recheck_seconds: float = Field(60, gt=0, le=86_400)
    """How long the issuer's keys are trusted. If they cannot be fetched again then, JWTs are refused."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)

    base: str | None = None
    """The start of the store's IRIs, ending in `/` or `:`; `urn:kg:` if unset. Fixed at its creation."""
    journal: str | None = None
    """A `postgresql://` URL, for a store that several servers share. The data directory remembers it."""
    embedder: str = DEFAULT_EMBEDDER
    """A model's name on the Hugging Face hub, a folder that holds one, or `none` for keywords alone."""
    embedder_url: str | None = None
    """An OpenAI-compatible API, such as `http://localhost:11434/v1`. `embedder` then names its model."""
    embedder_key_variable: str | None = None
    """The name of the environment variable that holds that API's key, such as `OPENAI_API_KEY`."""
    embedder_timeout: float = Field(60, gt=0)
    """Seconds that the API may take over one batch of passages. A question gets 3 at most."""
    embedder_question_prefix: str | None = None
    """Text that the embedder wants before a question, such as `query: `. Default: what its files say."""
    embedder_passage_prefix: str | None = None
    """The same before a passage."""
    reranker: str = "none"
    """A cross-encoder that reorders the best hits: its name on the Hugging Face hub, or its folder."""
    reranker_depth: int = Field(30, ge=2, le=1_000)
    """How many of the best hits it reads."""
    extractor_url: str | None = None
    """An OpenAI-compatible API for `extract`, `reflect` and `consolidate`, such as `http://localhost:11434/v1`."""
    extractor_model: str | None = None
    """The chat model to ask there."""
    extractor_key_variable: str | None = None
    """The name of the environment variable that holds that API's key."""
    extractor_timeout: float = Field(300, gt=0)
    """Seconds that the model may take over one part of a text."""
    extract_every_note: bool = False
    """Extract each new note: by the model if one is set, else by outline."""
    insight_days: float = Field(30, gt=0, le=36_500)
    """Days without being recalled after which an insight is demoted."""
    granola_url: str = "https://public-api.granola.ai/v1"
    """Granola's API."""
    granola_key_variable: str = Field("GRANOLA_API_KEY", min_length=1)
    """The name of the environment variable that holds its key."""
    strict: bool = True
    """Refuse a write that breaks a domain, a range or a property schema. If false, warn instead."""
    query_timeout: float = Field(30, gt=0)
    """Seconds that a user's query may take."""
    import_timeout: float = Field(600, gt=0)
    """Seconds that parsing one file may take."""
    reason_timeout: float = Field(1800, gt=0)
    """Seconds that one run of `reason` may take."""
    fetch_timeout: float = Field(30, gt=0)
    """Seconds that `preserve` may take to fetch a URI, redirects included."""
    upload_timeout: float = Field(600, gt=0, le=3600)
    """Seconds for which an upload ticket holds."""
    convert_timeout: float = Field(120, gt=0)
    """Seconds that converting one original to text may take."""
    scanner: str | list[str] | None = None
    """A command that gets each original's path, such as `clamdscan --fdpass`. Status 0 lets it in."""
    scanner_timeout: float = Field(60, gt=0)
    """Seconds that the scanner may take."""
    workers: int = Field(2, ge=1, le=64)
    """Processes that run users' queries and parse their files. With `--auth`, as many again are spare."""
    requests_per_minute: int = Field(60_000, ge=1)
    """With `--auth`, the requests that one user may make in a minute, evenly or all at once."""
    running_requests: int = Field(128, ge=1)
    """With `--auth`, the requests that one user may have under way."""
    running_queries: int = Field(32, ge=1)
    """With `--auth`, the queries and imports that one user may have in a worker or waiting for one."""
    worker_memory_mb: int = Field(2048, ge=64)
    """Resident memory at which a worker is killed."""
    disk_reserve_mb: int = Field(8, ge=0)
    """Writes are refused when they would leave less free space than this."""
    idle_timeout: float = Field(600, gt=0)
    """Seconds without a client or a job after which a background owner exits."""
    log_format: Literal["text", "json"] = "text"
    """How the log is written: `text`, or `json` for one object a line."""
    log_requests: bool = False
    """Log each HTTP request's method, door, status and time."""
    ingest_roots: Names = []
    """Folders under which a client may name files for the server to read, as `anchor_root` does."""
    allowed_hosts: Names = []
    """Host names accepted besides loopback ones, for a server behind a proxy."""
    allowed_origins: Names = []
    """Web origins accepted besides the server's own, such as `https://tools.example.org`."""
    oidc: OidcSettings | None = None
    """The issuer whose JWTs `kg serve --auth` accepts: its URL, or a table of the settings below."""


def load_settings(directory: Path, environment: Mapping[str, str]) -> Settings:
    path = directory / "kg.toml"
    values: dict[str, Any] = {}
    if path.exists():
        try:
            values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise invalid(f"{path} is not TOML in UTF-8: {error}. Correct it and start again.") from None
    oidc = _oidc_table(values.get("oidc", {}), path, environment)
    values = _overridden(Settings, "", values, path, environment) | {"oidc": oidc}
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"][: 2 if first["loc"][0] == "oidc" else 1]))
        cause = f"cannot be {quoted(first['input'])}: {first['msg'].removeprefix('Value error, ')}"
        raise invalid(
            f"The setting {name} {'is missing' if first['type'] == 'missing' else cause}. "
            f"Correct it in {path} or in {_variable(name)}."
        ) from None


def _oidc_table(written: Any, path: Path, environment: Mapping[str, str]) -> dict[str, Any] | None:
    """A bare URL, in the file or in KG_OIDC, is the table's issuer."""
    table = written if isinstance(written, dict) else {"issuer": written}
    if issuer := environment.get("KG_OIDC"):
        table = table | {"issuer": issuer}
    return _overridden(OidcSettings, "oidc.", table, path, environment) or None


def _overridden(
    model: type[BaseModel], prefix: str, values: dict[str, Any], path: Path, environment: Mapping[str, str]
) -> dict[str, Any]:
    for name in values.keys() - model.model_fields.keys():
        suggestion = did_you_mean(near_names(name, model.model_fields))
        raise invalid(f"{path} has the unknown setting {quoted(prefix + name)}.{suggestion}")
    overrides = {name: environment.get(_variable(prefix + name)) for name in model.model_fields}
    return values | {name: text for name, text in overrides.items() if text}


def _variable(setting: str) -> str:
    return "KG_" + setting.upper().replace(".", "_")
