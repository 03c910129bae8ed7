"""Whole commands with their default settings, on one thread, against the release."""

import json
import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import release
from process import Command, Finished, run
from report import Report, Target, duration, table
from workloads import BUILD, SCRATCH, SHAPES

NLL_TOLERANCE = 1e-2
LASS = (
    "Kst892.mass",
    "Kst892.width",
    *(f"LASS.{part}" for part in ("mass", "width", "F", "phi_F", "phi_R", "a", "r")),
)
CASCADES = ("a1.mass", "a1.width", "K1.mass", "K1.width")


@cache
def events(example: str, count: int, *options: str, form: str = "npy") -> Path:
    """From the release, so that both sides get events which neither has been tuned to."""
    path = SCRATCH / f"{example}_{count}{''.join(options)}.{form}"
    run([release.example(example), "generate", count, *options, "--out", path])
    return path


def samples(example: str, data: int, mc: int) -> Command:
    return ["--data", events(example, data), "--mc", events(example, mc, "--flat")]


def floating(names: Iterable[str]) -> Command:
    return [word for name in names for word in ("--float", name)]


def settings(values: Mapping[str, float]) -> Command:
    return [word for name, value in values.items() for word in ("--set", f"{name}={value!r}")]


def _with_kernel_estimate() -> Command:
    background = ("--purity", "0.9", "--flat-background")
    return [
        *("--data", events("ds_to_kpipi", 100_000, *background), "--mc", events("ds_to_kpipi", 1_000_000, "--flat")),
        *("--purity", "0.9", "--background-sample", events("ds_to_kpipi", 30_000, "--flat", "--seed", "2")),
    ]


def _demo() -> Command:
    """The samples of examples/ds_to_kpipi_analysis.sh."""
    efficiency = SCRATCH / "efficiency.json"
    axes = [{"variable": "m23", "edges": [0.2, 0.6, 0.9, 1.2, 1.5]}]
    efficiency.write_text(json.dumps({"axes": axes, "values": [0.55, 0.53, 0.5, 0.44]}))

    def simulated(name: str, *options: str | int | Path) -> Path:
        detector: Command = ["--efficiency", efficiency, "--veto", "m23=0.4676:0.5276"]
        run([release.example("ds_to_kpipi"), "generate", *options, *detector, "--out", SCRATCH / name])
        return SCRATCH / name

    sideband = simulated("background.csv", 2400, "--purity", "0.3", "--flat-background")
    options: list[str | int | Path] = []
    for k, (count, purity) in enumerate([(772, "0.957"), (444, "0.952"), (140, "0.926")], 1):
        background: Command = ["--purity", purity, "--background-sample", sideband]
        options += ["--data", simulated(f"data_{k}.csv", count, *background, "--seed", 10 + k)]
        options += ["--mc", simulated(f"mc_{k}.csv", 100 * count, "--flat", "--seed", 20 + k), *background]
    return options


def _subtracted() -> Command:
    """9000 signal events and 3000 flat ones, less 3000 other flat ones."""
    parts: list[tuple[int, tuple[str, ...], int]] = [
        (9000, (), 1),
        (3000, ("--flat", "--seed", "2"), 1),
        (3000, ("--flat", "--seed", "3"), -1),
    ]
    rows = []
    for count, options, weight in parts:
        header, *lines = events("ds_to_kpipi", count, *options, form="csv").read_text().splitlines()
        rows += [f"{line},{weight}" for line in lines]
    random.Random(1).shuffle(rows)
    (SCRATCH / "subtracted.csv").write_text("\n".join([f"{header},weight", *rows, ""]))
    return ["--data", SCRATCH / "subtracted.csv", "--mc", events("ds_to_kpipi", 1_000_000, "--flat")]


@dataclass(frozen=True)
class Job:
    name: str
    example: str
    command: Command
    gain: float
    """The target."""

    def run(self, program: Path, threads: int = 1) -> tuple[Finished, float | None]:
        """Also gives the NLL of a fit."""
        result = SCRATCH / ("events.npy" if self.command[0] == "generate" else "result.json")
        command = [program, *self.command, "--threads", threads, "--out", result]
        finished = run(command, cpus=threads, folder=SCRATCH, statuses=(0, 1))
        return finished, json.loads(result.read_text())["nll"] if self.command[0] == "fit" else None


def jobs() -> list[Job]:
    ds, kspipi, four = "ds_to_kpipi", "d0_to_kspipi", "d0_to_kpipipi"
    large, medium, small = samples(ds, 10**5, 10**6), samples(kspipi, 10**5, 500_000), samples(four, 16_000, 200_000)
    k_matrix = floating(["pipi_S.mass2", "pipi_S.g2_1"])
    run([BUILD / "examples" / "simulate_peaks"], folder=SCRATCH)
    return [
        Job("W1", ds, ["fit", *large], 2),
        Job("W2", ds, ["fit", *large, *floating(SHAPES)], 6),
        Job("scan", ds, ["scan", "Kst892.mass", *large], 4),
        Job("systematics", ds, ["systematics", *_with_kernel_estimate()], 4),
        Job("demo", ds, ["analyse", *_demo(), *floating(SHAPES)], 4),
        Job("negative weights", ds, ["fit", *_subtracted()], 8),
        Job("a million events", kspipi, ["fit", *samples(kspipi, 10**6, 2 * 10**6)], 6),
        Job("LASS", kspipi, ["fit", *medium, *floating(LASS)], 15),
        Job("K-matrix", kspipi, ["fit", "--starts", 1, *medium, *k_matrix], 40),
        Job("four bodies", four, ["fit", *small], 4),
        Job("significance", four, ["significance", *small], 4),
        Job("cascades", four, ["fit", *samples(four, 10**5, 10**6), *floating(CASCADES)], 10),
        Job("toys", four, ["toys", 10, *small, *floating(CASCADES)], 15),
        Job("five bodies", "ds_to_omegapieta", ["generate", 10**5], 15),
        Job("yields", "single_tag", ["analyse", "--data", "tag_data.csv"], 4),
        Job("generation of three", ds, ["generate", 4 * 10**6], 2),
        Job("generation of four", four, ["generate", 10**6], 3),
    ]


def measure() -> Report:
    report = Report("Whole commands against the release")
    rows: list[list[str | float]] = []
    for job in jobs():
        before, nll_before = job.run(release.example(job.example))
        now, nll = job.run(BUILD / "examples" / job.example)
        on_two = job.run(BUILD / "examples" / job.example, threads=2)[0]
        if nll is not None and nll_before is not None and not nll < nll_before + NLL_TOLERANCE:
            report.errors.append(f"{job.name}: the NLL is {nll:.3f}, and {nll_before:.3f} in the release")
        gain = before.cpu_seconds / now.cpu_seconds
        report.targets.append(Target(f"command: {job.name}", gain, "at least", job.gain, "times faster"))
        report.figures[job.name] = {"seconds": now.cpu_seconds, "release_seconds": before.cpu_seconds}
        times = duration(before.cpu_seconds), duration(now.cpu_seconds)
        rows.append([job.name, *times, gain, before.peak_mb, now.peak_mb, now.seconds / on_two.seconds])
    report.paragraphs.append(table(["", "release", "now", "gain", "MB, release", "MB, now", "two threads"], rows))
    return report
