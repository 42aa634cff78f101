"""What a benchmark reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median, quantiles


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    @property
    def misses_target(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)

    def __str__(self) -> str:
        line = f"{self.name:<56}{self.value:>9.{2 if self.unit == 'x' else 1}f} {self.unit:<3}"
        if self.at_most is None and self.at_least is None:
            return line.rstrip()
        target = f"at most {self.at_most:g}" if self.at_least is None else f"at least {self.at_least:g}"
        return f"{line}  {target}: {'MISSED' if self.misses_target else 'met'}"


def latencies(name: str, seconds: Sequence[float]) -> list[Figure]:
    return [
        Figure(f"{name}, median", median(seconds) * 1000, "ms"),
        Figure(f"{name}, 95th percentile", quantiles(seconds, n=20, method="inclusive")[-1] * 1000, "ms"),
    ]
