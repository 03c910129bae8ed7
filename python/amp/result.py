"""What a command has found."""

import html
import json
import math
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .call import Call
from .errors import InputError
from .frames import frame_of
from .options import suggestion

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase

FORMAT = 1


def _failure(content: dict[str, Any]) -> str:
    return f", since its fit has not converged: {content['verdict']}" if content.get("converged") is False else ""


class Result:
    """The command line's JSON, by key or by attribute: `result["fractions"]`, `result.converged`.

    It keeps its events for its plots. One that was loaded, unpickled or made `without_events` has none.
    """

    def __init__(self, text: str, summary: str = "", tables: str | None = None) -> None:
        self.json = text
        """As `save` writes it."""
        self._content: dict[str, Any] = json.loads(text)
        self._summary = summary
        self._tables = tables
        self._call: Call | None = None

    @classmethod
    def of(cls, call: Call) -> "Result":
        """That of a call which has run."""
        result = cls(call.native.json() or "{}", call.wording(call.native.text()).rstrip())
        result._call = call
        call.remember([each["path"] for each in result.get("inputs", [])])
        return result

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Result":
        """One that `save` or the command line's --out has written."""
        try:
            result = cls(Path(path).read_text("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: it is not JSON: {error}") from None
        if not isinstance(result._content, dict) or result.get("format") != FORMAT:
            raise InputError(f"{path}: it is not a result of format {FORMAT}")
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self.json, self._summary, self._repr_html_())

    def without_events(self) -> "Result":
        """A copy that lets the events' memory go, and has no plots."""
        return Result(self.json, self._summary, self._repr_html_())

    def __getitem__(self, key: str) -> Any:
        if key not in self._content:
            raise KeyError(
                f"this result has no {key!r}{_failure(self._content) or '; it has ' + ', '.join(self._content)}"
            )
        return self._content[key]

    def __getattr__(self, name: str) -> Any:
        content = vars(self).get("_content", {})
        if name not in content:
            raise AttributeError(f"this result has no {name!r}{_failure(content) or suggestion(name, content)}")
        return content[name]

    def __contains__(self, key: str) -> bool:
        return key in self._content

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._content]

    def get(self, key: str, default: Any = None) -> Any:
        return self._content.get(key, default)

    def keys(self) -> list[str]:
        return list(self._content)

    @property
    def values(self) -> dict[str, float]:
        """Of the parameters, by name."""
        return {name: entry["value"] for name, entry in self["parameters"].items()}

    @property
    def errors(self) -> dict[str, float]:
        """The total errors of the parameters that floated."""
        return {name: entry.get("total_error") for name, entry in self["parameters"].items() if not entry["fixed"]}

    def to_frame(self, key: str = "parameters", *further: str) -> "pd.DataFrame":
        """A part as a data frame, such as "fractions", "correlation", "scan", or "toys", "parameters"."""
        return frame_of(self, [key, *further])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the command line's JSON, whole or not at all."""
        if not self._content:
            raise InputError("this command has written its table, and has no result to save")
        if self._call is None:
            unfinished = Path(f"{path}.{os.getpid()}.part")
            unfinished.write_text(self.json, "utf-8")
            unfinished.replace(path)
            return
        with self._call.watched():
            self._call.native.write_json(os.fspath(path))

    def report(self, page: str | os.PathLike[str]) -> None:
        """Writes the HTML report, with its plots and LaTeX tables beside it."""
        call = self._call_with_events()
        with call.watched() as tick:
            call.native.write_report(os.fspath(page), tick)

    @property
    def figures(self) -> dict[str, str]:
        """The titles of the plots, by name."""
        return {name: sketch["title"] for name, sketch in self._sketches.items()}

    def plot(self, name: str, into: "Axes | FigureBase | None" = None) -> "Axes":
        """Draws one of `figures` with matplotlib, and gives its main panel. Axes take that panel alone."""
        from .figures import draw

        if name not in self._sketches:
            raise KeyError(f"there is no figure {name!r}; there are {', '.join(self._sketches) or 'none'}")
        return draw(self._sketches[name], into)

    @cached_property
    def _sketches(self) -> dict[str, Any]:
        call = self._call_with_events()
        with call.watched() as tick:
            return {sketch["name"]: sketch for sketch in json.loads(call.native.figures(tick))}

    def _call_with_events(self) -> Call:
        if self._call is None:
            raise InputError("this result has no events to plot; fit again with from_=result, starts=1")
        self._call.require_same_inputs()
        return self._call

    def __repr__(self) -> str:
        if self._summary:
            return self._summary
        errors = self.errors if "parameters" in self else {}
        lines = [f"  {name} = {self.values[name]:.7g} ± {error or math.nan:.3g}" for name, error in errors.items()]
        return "\n".join([f"<amp.Result with {', '.join(self._content)}>", *lines])

    def _repr_html_(self) -> str | None:
        if self._call is None:
            return self._tables
        if self.get("arguments", [""])[:1] == ["describe"]:
            return None
        parts = []
        for section in json.loads(self._call.native.tables())["sections"]:
            for text in filter(None, [section["lead"], *(f"Note: {note}." for note in section["notes"])]):
                style = ' style="color: #b00020; font-weight: bold"' if section["is_failure"] else ""
                parts.append(f"<p{style}>{html.escape(self._call.wording(text))}</p>")
            parts += section["tables"]
        return "\n".join(parts) or None
