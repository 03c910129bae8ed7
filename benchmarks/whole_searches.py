"""The default command `fit` against hand-tuned JAX with the same number of starts, in CPU time on one thread."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peer_programs
from process import Command, Json, run
from report import Report, Target, duration, table
from whole_commands import LASS, NLL_TOLERANCE, events, floating
from workloads import BUILD, SCRATCH, SHAPES


@dataclass(frozen=True)
class Search:
    name: str
    example: str
    sizes: tuple[int, int]
    shapes: Sequence[str]
    gain: float
    """The target."""
    reference: str = ""
    """The term with the fixed coupling, if the peer takes its terms from amp."""
    timed_starts: int | None = None
    """The peer runs only these, and the time of its other starts is taken as the mean of theirs."""

    @property
    def program(self) -> Path:
        return BUILD / "examples" / self.example

    def files(self) -> list[Path]:
        return [events(self.example, self.sizes[0]), events(self.example, self.sizes[1], "--flat")]


SEARCHES = [
    Search("W1", "ds_to_kpipi", (10**5, 10**6), (), 40),
    Search("W2", "ds_to_kpipi", (10**5, 10**6), SHAPES, 300, timed_starts=4),
    Search("four bodies", "d0_to_kpipipi", (16_000, 200_000), (), 30, "a1_RhoPi_S"),
    Search("LASS", "d0_to_kspipi", (10**5, 500_000), LASS, 100, "rho770", timed_starts=3),
]


def term_rows(program: Path, source: Path, terms: Sequence[str]) -> Any:
    """What each coupling multiplies. The peer gets them for nothing."""
    import numpy as np

    def evaluated(*options: str) -> Json:
        run([program, "eval", source, *options, "--out", SCRATCH / "terms.npy"])
        values = np.load(SCRATCH / "terms.npy")
        return {
            name[:-3]: values[name] + 1j * values[f"{name[:-3]}_im"]
            for name in values.dtype.names
            if name.endswith("_re")
        }

    columns = evaluated()
    inner = [name for name in terms if name not in columns]
    for name in inner:  # the K-matrix's production couplings
        settings = [f"{name}.phase=0", *(f"{each}.magnitude={int(each == name)}" for each in inner)]
        columns[name] = evaluated(*(word for each in settings for word in ("--set", each)))["pipi_S"]
    return np.stack([columns[name] for name in terms])


def _rows_file(search: Search, source: Path, terms: Sequence[str]) -> str:
    """The real and then the imaginary parts."""
    import numpy as np

    path, rows = source.with_suffix(".rows.npy"), term_rows(search.program, source, terms)
    np.save(path, np.concatenate([rows.real, rows.imag]))
    return str(path)


def free_couplings(parameters: Json) -> list[str]:
    names = [name for name, p in parameters.items() if name.endswith(".magnitude") and not p["fixed"]]
    return [name.removesuffix(".magnitude") for name in names]


def _job(search: Search, starts: int) -> Path:
    run([search.program, "describe", "--out", SCRATCH / "model.json"])
    parameters = json.loads((SCRATCH / "model.json").read_text())["parameters"]
    free = free_couplings(parameters)
    job: Json = {
        "starts": starts,
        "momenta": [str(path) for path in search.files()],
        "couplings": [parameters[f"{name}.{part}"]["value"] for name in free for part in ("magnitude", "phase")],
        "shapes": [parameters[name]["value"] for name in search.shapes],
    }
    if search.reference:
        job["terms"] = [search.reference, *free]
        job["rows"] = [_rows_file(search, path, job["terms"]) for path in search.files()]
    (SCRATCH / "job.json").write_text(json.dumps(job))
    return SCRATCH / "job.json"


def measure(peers: Sequence[str]) -> Report:
    report = Report("Whole searches against JAX")
    if "jax" not in peers:
        return report
    rows: list[list[str | float]] = []
    for search in SEARCHES:
        data, mc = search.files()
        options: Command = ["--data", data, "--mc", mc, *floating(search.shapes), "--threads", 1]
        own = run([search.program, "fit", *options, "--out", SCRATCH / "result.json"])
        result = json.loads((SCRATCH / "result.json").read_text())
        starts = search.timed_starts or result["starts"]
        finished = peer_programs.run_python("jax_search.py", [_job(search, starts)])
        peer = finished.json()
        seconds = finished.cpu_seconds + (result["starts"] - starts) * peer["random_start_seconds"]
        if peer["nll"] < result["nll"] - NLL_TOLERANCE:
            report.errors.append(f"{search.name}: the NLL is {result['nll']:.3f}, and {peer['nll']:.3f} in JAX")
        gain = seconds / own.cpu_seconds
        report.targets.append(Target(f"search: {search.name}", gain, "at least", search.gain, "times faster"))
        report.figures[search.name] = {"seconds": own.cpu_seconds, "jax_seconds": seconds}
        times = duration(own.cpu_seconds), duration(seconds)
        rows.append([search.name, *times, f"{starts} of {result['starts']}", gain, peer["nll"] - result["nll"]])
    report.paragraphs.append(table(["", "amp", "JAX", "starts timed", "gain", "JAX's NLL over amp's"], rows))
    return report
