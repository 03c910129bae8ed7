"""The workloads, their simulated events, and amp's programs that run them."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from process import Command, Finished, Json, run

SOURCE = Path(__file__).resolve().parent
BUILD = SOURCE.parent / "build"
RESULTS = BUILD / "bench"
SCRATCH = RESULTS / "scratch"
EXAMPLE = BUILD / "examples" / "ds_to_kpipi"
PROGRAMS = BUILD / "benchmarks"

SHAPES = tuple(f"{term}.{part}" for term in ("rho770", "f0_1370", "Kst892") for part in ("mass", "width"))


@dataclass(frozen=True)
class Workload:
    name: str
    data: int
    mc: int
    fits: int
    """The number of starts whose median is the time of a fit."""
    shapes: bool = False
    model: str = "ds_to_kpipi"

    @property
    def program(self) -> Path:
        return PROGRAMS / f"workload_{self.model}"

    def float_options(self) -> Command:
        return [word for name in SHAPES if self.shapes for word in ("--float", name)]

    def file_options(self) -> Command:
        return ["--data", events_file(self.data, flat=False), "--mc", events_file(self.mc, flat=True)]


W0 = Workload("W0", 1356, 200_000, fits=21)
W1 = Workload("W1", 100_000, 1_000_000, fits=5)
W2 = replace(W1, name="W2", fits=3, shapes=True)
W3 = replace(W1, name="W3", fits=3, model="d0_to_kpipipi")


@cache
def events_file(events: int, flat: bool) -> Path:
    """Written anew in each run, so that it holds the events that the workload programs simulate in memory."""
    path = SCRATCH / f"{'mc' if flat else 'data'}_{events}.csv"
    run([EXAMPLE, "generate", events, *(["--flat"] if flat else []), "--seed", 1, "--out", path])
    return path


def run_in_memory(workload: Workload, threads: int = 1) -> Json:
    sizes: Command = ["--data", workload.data, "--mc", workload.mc, "--fits", workload.fits]
    return run([workload.program, *sizes, *workload.float_options(), "--threads", threads], cpus=threads).json()


def run_command(command: Command, workload: Workload, threads: int = 1) -> tuple[Finished, Json]:
    """Runs a command of the example on the workload's files, and reads its result."""
    result = SCRATCH / "result.json"
    options = [*workload.file_options(), *workload.float_options(), "--threads", threads, "--out", result]
    finished = run([EXAMPLE, *command, *options], cpus=threads)
    return finished, json.loads(result.read_text())


def run_fit_command(workload: Workload, threads: int = 1) -> Finished:
    return run_command(["fit", "--starts", 1], workload, threads)[0]


def run_hand_kernel() -> Json:
    return run([PROGRAMS / "hand_kernel", W1.data]).json()
