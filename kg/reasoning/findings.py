"""What `reason` reports. It is stored as IRIs alone, so that a forgotten name cannot stay in a job."""

from collections.abc import Sequence
from typing import NamedTuple


class Finding(NamedTuple):
    rule: str
    individuals: Sequence[str]
    terms: Sequence[str]
