"""`python -m benchmarks [SUBJECT]...`. A subject is a module with `measure()`, which yields its figures."""

import importlib
import os
import platform

import click

SUBJECTS = (
    "memoose",
    "importing",
    "sparql_endpoint",
    "latency",
    "crowd",
    "start_up",
    "loading",
    "operating",
    "reads",
    "vault",
    "brief",
    "upkeep",
    "teams",
)
ON_REQUEST = ("recall_quality", "workbench")
"""These need the public recall sets, and Chromium with the test extra."""


@click.command()
@click.argument("subjects", nargs=-1, type=click.Choice([*SUBJECTS, *ON_REQUEST]))
def main(subjects: tuple[str, ...]) -> None:
    """Measure the SUBJECTS, or all that need nothing else. The exit status is 1 if a target is missed."""
    click.echo(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    missed = False
    for name in subjects or SUBJECTS:
        subject = importlib.import_module(f"benchmarks.{name}")
        click.echo(f"\n{subject.__doc__}")
        for figure in subject.measure():
            click.echo(f"  {figure}")
            missed |= figure.misses_target
    raise SystemExit(missed)


main()
