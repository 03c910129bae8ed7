"""What a part of the benchmark hands back, and its form in Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from process import Json


@dataclass(frozen=True)
class Target:
    name: str
    measured: float
    relation: Literal["at least", "at most"]
    limit: float
    unit: str = "times"

    @property
    def met(self) -> bool:
        return self.measured >= self.limit if self.relation == "at least" else self.measured <= self.limit


@dataclass
class Report:
    title: str
    figures: Json = field(default_factory=dict)
    paragraphs: list[str] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """What makes the figures untrustworthy, and the run fail. A missed target is no error."""

    def markdown(self) -> str:
        return "\n\n".join([f"## {self.title}", *self.paragraphs, *(f"**Error:** {e}" for e in self.errors)]) + "\n"


def number(value: float) -> str:
    """At least three significant digits, and no exponent for large values."""
    return f"{value:,.0f}".replace(",", " ") if abs(value) >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    return f"{number(seconds)} s" if seconds >= 1 else f"{number(seconds * 1e3)} ms"


def table(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> str:
    def cell(value: str | float | None) -> str:
        if isinstance(value, float):
            return number(value)
        if isinstance(value, int):
            return f"{value:,}".replace(",", " ")
        return value or ""

    return "\n".join("| " + " | ".join(map(cell, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def targets_table(targets: Iterable[Target]) -> str:
    rows = [
        [t.name, f"{t.relation} {t.limit:g} {t.unit}", float(t.measured), "met" if t.met else "**missed**"]
        for t in targets
    ]
    return table(["", "target", "measured", ""], rows)
