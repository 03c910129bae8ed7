"""One fit on several MPI ranks: its speed, its memory, and a projection to a billion events."""

import json
import math
from statistics import median

from process import Command, Finished, Json, allowed_cpus, run
from report import Report, Target, duration, table
from workloads import EXAMPLE, SCRATCH, W2

PROGRAM = EXAMPLE.with_name("ds_to_kpipi_mpi")
EVENTS = 8_000_000
CHUNK = 2048
"""The least that a rank's share can be."""
REPEATS = 5


def _samples(data: int, mc: int) -> Command:
    kinds: list[tuple[str, int, Command]] = [("data", data, []), ("mc", mc, ["--flat"])]
    options: list[str] = []
    for kind, events, flat in kinds:
        path = SCRATCH / f"{kind}_{events}.npy"
        if not path.exists():
            run([EXAMPLE, "generate", events, *flat, "--out", path], cpus=2)
        options += [f"--{kind}", str(path)]
    return options


def _on_ranks(ranks: int, command: Command) -> Finished:
    launcher: Command = ["mpirun", "--oversubscribe", "--allow-run-as-root", "-n", ranks]
    return run([*launcher, PROGRAM, *command, "--threads", 1], cpus=2)


def _bench(ranks: int, options: Command) -> Json:
    _on_ranks(ranks, ["bench", *options, "--out", SCRATCH / "result.json"])
    return dict(json.loads((SCRATCH / "result.json").read_text()))


def _step_seconds(ranks: int, events: int, options: Command) -> float:
    return median(float(_bench(ranks, options)["gradient_ns_per_event"]) for _ in range(REPEATS)) * events / 1e9


def _measure_model(options: Command) -> Json:
    large = [*_samples(EVENTS, EVENTS), *options]
    fit: Command = ["fit", "--starts", 1, *large]
    fits = {ranks: [_on_ranks(ranks, fit) for _ in range(REPEATS if ranks < 4 else 1)] for ranks in (1, 2, 4)}
    # One chunk of data on each rank, so that the second rank adds only the reduction.
    least = [_step_seconds(r, r * CHUNK, [*_samples(r * CHUNK, 1_000_000), *options]) for r in (1, 2)]
    return {
        "step_seconds": [_step_seconds(ranks, EVENTS, large) for ranks in (1, 2)],
        "fit_seconds": [median(each.seconds for each in fits[ranks]) for ranks in (1, 2)],
        "peak_mb": [fits[ranks][0].peak_mb for ranks in (1, 2, 4)],
        "reduction_seconds": least[1] - least[0],
    }


def _projected_step(figures: Json, ranks: int) -> float:
    seconds_an_event = 2 * figures["step_seconds"][1] / EVENTS
    return float(seconds_an_event * 1e9 / ranks + figures["reduction_seconds"] * math.log2(ranks))


def measure() -> Report:
    report = Report(f"{EVENTS} data and as many Monte Carlo events on MPI ranks of one thread")
    if not PROGRAM.exists() or len(allowed_cpus()) < 2:
        report.paragraphs.append("Not run: it needs MPI and two CPUs.")
        return report
    report.figures = {"fixed shapes": _measure_model([]), "floating shapes": _measure_model(W2.float_options())}
    measured: list[list[str | float]] = []
    projected: list[list[str | float]] = []
    for name, figures in report.figures.items():
        times = [*figures["step_seconds"], *figures["fit_seconds"], figures["reduction_seconds"]]
        measured.append([name, *map(duration, times), *figures["peak_mb"]])
        projected.append([name, *(duration(_projected_step(figures, ranks)) for ranks in (64, 256, 1024))])
        one, two, four = figures["peak_mb"]
        # What the launcher and the program need without events cancels in the differences.
        report.targets.append(Target(f"memory falls as 1/ranks, {name}", (one - two) / (two - four), "at least", 1.8))
    steps = ["a gradient, 1 rank", "2 ranks", "`fit --starts 1`, 1 rank", "2 ranks", "a gradient's reduction"]
    report.paragraphs = [
        table(["", *steps, "MB a rank, 1 rank", "2 ranks", "4 ranks"], measured),
        table(["projection: a gradient of 1e9 events", "64 ranks", "256 ranks", "1024 ranks"], projected),
    ]
    return report
