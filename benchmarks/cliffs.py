"""Every command of the amplitude examples of one mode, small and large, with each kind of parameter floating."""

import json
from collections.abc import Iterator
from pathlib import Path

from process import Command, run
from report import Report, duration, table
from workloads import BUILD, SCRATCH

EXAMPLES = (
    *("tutorial", "amptools_tutorial", "ds_to_kpipi", "ds_to_kkpi", "ds_to_pipipi", "d0_to_kspipi"),
    *("d0_to_kpipipi", "ds_to_kkpipipi", "ds_to_omegapieta", "dp_to_kpienu", "d0_to_k1enu", "d0_to_kmunu"),
    *("lc_to_pkpi", "jpsi_to_gammapi0pi0", "jpsi_to_ppbarpi0", "b0_to_jpsikpi", "b0_to_kspipi", "b_to_pipipi"),
)
SIZES = {"small": (3000, 60_000), "large": (50_000, 500_000)}
MOST_SECONDS = 40
TIMED_OUT = 124


def _shapes(program: Path) -> dict[str, str]:
    """The first fixed parameter of each kind."""
    run([program, "describe", "--out", SCRATCH / "model.json"])
    kinds: dict[str, str] = {}
    for name, each in json.loads((SCRATCH / "model.json").read_text())["parameters"].items():
        part = name.rpartition(".")[2]
        if each["fixed"] and not (part.endswith(("magnitude", "phase")) or part in ("x", "y")):
            kinds.setdefault(part if part in ("mass", "width", "radius") else "other", name)
    return kinds


def _commands(program: Path, size: str) -> Iterator[tuple[str, Command]]:
    data, mc = SCRATCH / "data.npy", SCRATCH / "mc.npy"
    yield "generate", ["generate", SIZES[size][0], "--out", data]
    yield "generate --flat", ["generate", SIZES[size][1], "--flat", "--out", mc]
    samples: Command = ["--data", data, "--mc", mc, "--out", SCRATCH / "result.json"]
    shapes = _shapes(program)
    yield "fit", ["fit", *samples]
    for name in shapes.values():
        yield f"fit --float {name}", ["fit", *samples, "--float", name]
    if size == "small":
        yield "fractions", ["fractions"]
        yield "significance", ["significance", *samples]
        yield "toys 10", ["toys", 10, *samples]
        yield "fit --report", ["fit", *samples, "--report", SCRATCH / "report.html"]
        yield from ((f"scan {name}", ["scan", name, *samples]) for name in list(shapes.values())[:1])


def measure() -> Report:
    report = Report("The slowest commands")
    times: list[tuple[float, str, str, str]] = []
    for example in EXAMPLES:
        program = BUILD / "examples" / example
        for size in SIZES:
            for name, command in _commands(program, size):
                finished = run(["timeout", MOST_SECONDS, program, *command, "--threads", 1], statuses=(0, 1, TIMED_OUT))
                times.append((finished.seconds, example, size, name))
    times.sort(reverse=True)
    report.figures = {" ".join(job): seconds for seconds, *job in times}
    report.paragraphs += [
        f"Of {len(times)} commands the median takes {duration(times[len(times) // 2][0])}. "
        f"Each is stopped after {MOST_SECONDS} s.",
        table(["example", "sample", "command", "time"], [[*job, duration(seconds)] for seconds, *job in times[:20]]),
    ]
    return report
