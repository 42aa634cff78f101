"""How many examples a property test tries: all of them in `make test-slow`, and otherwise the first few."""

from hypothesis import settings

FULL, BY_DEFAULT = 100, 30


def examples(full):
    """For a test whose full number is not the usual one."""
    return settings(max_examples=max(4, full * settings().max_examples // FULL))
