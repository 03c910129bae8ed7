"""What a command has found."""

import html
import json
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


class Result:
    """The command line's JSON, by key or by attribute: `result["fractions"]`, `result.converged`.

    One that was loaded or unpickled has its numbers, and no plots.
    """

    def __init__(self, text: str, call: Call | None = None) -> None:
        self.json = text
        """As `save` writes it."""
        self._content: dict[str, Any] = json.loads(text)
        self._call = call
        if call is not None:
            call.remember([each["path"] for each in self._content.get("inputs", [])])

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
        return Result, (self.json,)

    def __getitem__(self, key: str) -> Any:
        if key not in self._content:
            raise KeyError(f"this result has no {key!r}; it has {', '.join(self._content)}")
        return self._content[key]

    def __getattr__(self, name: str) -> Any:
        content = vars(self).get("_content", {})
        if name not in content:
            raise AttributeError(f"this result has no {name!r}{suggestion(name, content)}")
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
        """A part as a data frame, such as "fractions", "covariance", "scan", or "toys", "parameters"."""
        part = self[key]
        for each in further:
            part = part[each]
        return frame_of([key, *further][-1], part)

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

    def plot(self, name: str, into: "Axes | FigureBase | None" = None) -> "FigureBase":
        """Draws one of `figures` with matplotlib. Axes take its main panel alone."""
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
            raise InputError("a result that was loaded has no events to plot; fit again with from_=result, starts=1")
        self._call.require_same_inputs()
        return self._call

    def __repr__(self) -> str:
        if self._call is None:
            return f"<amp.Result with {', '.join(self._content)}>"
        return self._call.wording(self._call.native.text()).rstrip()

    def _repr_html_(self) -> str | None:
        if self._call is None:
            return self.to_frame().to_html() if "parameters" in self else None
        if self.get("arguments", [""])[:1] == ["describe"]:
            return None
        parts = []
        for section in json.loads(self._call.native.tables())["sections"]:
            for text in filter(None, [section["lead"], *(f"Note: {note}." for note in section["notes"])]):
                style = ' style="color: #b00020; font-weight: bold"' if section["is_failure"] else ""
                parts.append(f"<p{style}>{html.escape(self._call.wording(text))}</p>")
            parts += section["tables"]
        return "\n".join(parts) or None
