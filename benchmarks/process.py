"""Runs a program on a given number of CPUs, and measures its wall time and its memory."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]
Command: TypeAlias = Sequence[str | int | Path]


class ProgramError(Exception):
    """A program is absent, or has failed."""


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """Linux counts what the child held before exec, so this is never below the runner's own 15 MB or so."""

    def json(self) -> Json:
        return dict(json.loads(self.output))


def allowed_cpus() -> list[int]:
    return sorted(os.sched_getaffinity(0))


def run(
    command: Command,
    cpus: int = 1,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    statuses: Sequence[int] = (0,),
) -> Finished:
    """Pins the program to the last `cpus` of the allowed CPUs. Its standard error is shown only if it fails.

    It fails with any exit status but `statuses`.
    """
    words = [str(word) for word in command]
    print("$", shlex.join(words), file=sys.stderr)
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+", errors="replace") as errors:
        began = perf_counter()
        try:
            child = subprocess.Popen(
                words,
                stdout=output,
                stderr=errors,
                cwd=folder,
                env={**os.environ, **(environment or {})},
                preexec_fn=lambda: os.sched_setaffinity(0, allowed_cpus()[-cpus:]),
            )
        except OSError as error:
            raise ProgramError(f"{words[0]}: {error.strerror}") from error
        _, status, usage = os.wait4(child.pid, 0)
        seconds = perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode not in statuses:
            raise ProgramError(f"{shlex.join(words)} ended with status {child.returncode}:\n{errors.read()[-2000:]}")
        return Finished(output.read(), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
