"""What a command prints: the answer on stdout, and warnings and errors on stderr."""

import json
from typing import Any

import click

from kg.doors.cli.invocation import Invocation
from kg.doors.cli.layouts import lay_out, remarks, warnings_of
from kg.doors.cli.terminal import harmless
from kg.model.errors import KgError, unavailable


def show_reply(operation: str, reply: dict[str, Any], invocation: Invocation) -> None:
    if invocation.json:
        _show(_json(reply), invocation)
        return
    _show("\n".join(lay_out(operation, reply)), invocation)
    for remark in remarks(operation, reply):
        click.echo(harmless(remark), err=True)


def show_outcome(sentence: str, reply: dict[str, Any], invocation: Invocation) -> None:
    _show(_json(reply) if invocation.json else sentence, invocation)
    show_warnings(reply, invocation)


def show_warnings(reply: dict[str, Any], invocation: Invocation) -> None:
    """As JSON, the reply holds them already."""
    for warning in () if invocation.json else warnings_of(reply):
        click.echo(harmless(warning), err=True)


def show_error(error: KgError, as_json: bool) -> None:
    click.echo(harmless(_json(error.to_json()) if as_json else f"kg: {error}"), err=True)


def _json(value: dict[str, Any]) -> str:
    return json.dumps(value, ensure_ascii=False)


def _show(text: str, invocation: Invocation) -> None:
    text, most = harmless(text), invocation.max_inline
    if most is None or len(text) <= most:
        click.echo(text)
    elif invocation.json:
        click.echo(_json({"saved_to": _save(text, ".json"), "characters": len(text)}))
    else:
        notice = f"The whole answer, {len(text):,} characters, is in {_save(text, '.txt')}"
        start = text[: max(0, most - len(notice) - 2)]
        click.echo(f"{start}…\n{notice}" if start else notice)


def _save(text: str, suffix: str) -> str:
    """The file is readable by this user alone."""
    import tempfile  # Slow to import, and seldom needed.

    try:
        with tempfile.NamedTemporaryFile(prefix="kg-answer-", suffix=suffix, delete=False) as file:
            file.write(text.encode() + b"\n")
    except OSError as error:
        raise unavailable(
            f"The operation ran, but its answer cannot be saved ({error}). Set TMPDIR, or drop --max-inline."
        ) from None
    return file.name
