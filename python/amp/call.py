"""One run of a command, with its progress, its notes, and its errors in Python's terms."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING, Any

from . import _core
from .columns import fingerprint
from .errors import InputError, logger
from .files import FileStates
from .options import Wording

if TYPE_CHECKING:
    from .request import Request

Progress = bool | Callable[[str, int, int], None]
"""Whether long work shows a bar, or a function of the stage, the tasks done, and all its tasks."""


class _Bar:
    """It appears after half a second on a terminal or in a notebook, and goes at the end."""

    def __init__(self, command: str) -> None:
        self._command = command
        self._start = monotonic()
        self._bar: Any = None
        self._stage: tuple[str, int] | None = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if monotonic() < self._start + 0.5 or not ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())):
            return
        if (stage, total) != self._stage:
            with warnings.catch_warnings(action="ignore"):  # that a notebook without widgets gets a plain bar
                from tqdm.auto import tqdm

            self.close()
            self._stage = (stage, total)
            form = None if total else "{desc}: {elapsed}"
            self._bar = tqdm(
                desc=stage or self._command, total=total or None, initial=done, leave=False, miniters=0, bar_format=form
            )
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


class Call:
    def __init__(self, program: _core.Program, request: "Request", wording: Wording, progress: Progress) -> None:
        self.native = _core.Call(program)
        self.wording = wording
        self._request = request
        self._progress = progress
        self._files = FileStates([])
        self._prints = self._table_prints()
        for name, columns in request.tables.items():
            self.native.add_table(name, [(each.name, each.pieces, each.words) for each in columns])
        for name, text in request.documents.items():
            self.native.add_document(name, text)

    def run(self) -> bool:
        """Says whether every fit converged."""
        if any("\0" in word for word in self._request.words):
            raise InputError("a name or a path has a null character")
        with self.watched() as tick:
            converged = self.native.run(self._request.words, tick)
        for line in self.native.text().splitlines():
            if line.startswith("Note: "):
                logger.warning("%s", self.wording(line))
            elif logger.isEnabledFor(logging.INFO):
                logger.info("%s", self.wording(line))
        return converged

    @contextmanager
    def watched(self) -> Iterator[Callable[[str, int, int], None]]:
        bar = _Bar(self._request.words[0])
        try:
            yield self._progress if callable(self._progress) else bar if self._progress else lambda *_: None
        except InputError as error:
            raise InputError(self.wording(str(error))) from None
        finally:
            bar.close()

    def remember(self, files: list[str]) -> None:
        self._files = FileStates(files)

    def require_same_inputs(self) -> None:
        """For work that reads the events again."""
        for name, now in self._table_prints().items():
            if now != self._prints[name]:
                raise InputError(f"{name} has changed since it was first read, and would give other events")
        self._files.require_same()

    def _table_prints(self) -> dict[str, int]:
        return {name: fingerprint(columns) for name, columns in self._request.tables.items()}
