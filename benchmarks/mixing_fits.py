"""A mixing fit of a million events with all couplings floating, against hand-tuned JAX, in CPU time on one thread."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import peer_programs
from process import Command, Finished, Json, run
from report import Report, Target, duration, table
from whole_commands import NLL_TOLERANCE, floating, settings
from whole_searches import free_couplings, term_rows
from workloads import BUILD, SCRATCH

PROGRAM = BUILD / "examples" / "d0_mixing"
WITHOUT_TIMES = BUILD / "examples" / "d0_to_kspipi"
SIZES = 10**6, 2 * 10**6
TRUTH = {"mixing.x": 0.02, "mixing.y": 0.03, "resolution.scale": 1.1}
OTHERS = (
    *(f"mixing.{name}" for name in ("x", "y", "lifetime", "q_over_p", "phi")),
    "resolution.scale",
    "resolution.bias",
)
START = {"mixing.x": 0.01, "mixing.y": 0.015}
"""Without any mixing q/p has no effect, and MIGRAD fails."""
PARTS = "magnitude", "phase"


def _rows_of_both(source: Path, terms: Sequence[str]) -> Any:
    """The terms of A, and then those at the mirrored point. They get the momenta alone, so no tag conjugates them."""
    import numpy as np

    events, rows = np.load(source), []
    names = events.dtype.names
    for order in (names[:12], names[:4] + names[8:12] + names[4:8]):
        np.save(SCRATCH / "momenta.npy", np.rec.fromarrays([events[name] for name in order], names=names[:12]))
        rows.append(term_rows(WITHOUT_TIMES, SCRATCH / "momenta.npy", terms))
    return np.concatenate(rows)


def _job(files: Sequence[Path], terms: Sequence[str], start: Sequence[float]) -> Path:
    """Of rows that are equal but for a sign only the first is kept, and `selections` give the terms from those."""
    import numpy as np

    paths = [str(path.with_suffix(".rows.npy")) for path in files]
    for source, path in zip(files, paths, strict=True):
        rows = _rows_of_both(source, terms)
        some = rows[:, :100] / np.linalg.norm(rows[:, :100], axis=1, keepdims=True)
        overlaps = (some @ some.conj().T).real
        kept, places = np.unique((np.abs(overlaps) > 1 - 1e-12).argmax(axis=1), return_inverse=True)
        np.save(path, np.concatenate([rows[kept].real, rows[kept].imag]))
    selections = (places == np.arange(len(kept))[:, None]) * np.sign(overlaps[kept])
    job: Json = {"data": str(files[0]), "rows": paths, "start": list(start)}
    job["selections"] = [half.tolist() for half in np.hsplit(selections, 2)]
    (SCRATCH / "job.json").write_text(json.dumps(job))
    return SCRATCH / "job.json"


def _described(program: Path) -> Json:
    run([program, "describe", "--out", SCRATCH / "model.json"])
    return dict(json.loads((SCRATCH / "model.json").read_text())["parameters"])


def measure(peers: Sequence[str]) -> Report:
    report = Report("A mixing fit against JAX")
    if "jax" not in peers:
        return report
    data, mc = SCRATCH / "mixing.npy", SCRATCH / "mixing_mc.npy"
    run([PROGRAM, "generate", SIZES[0], *settings(TRUTH), "--out", data])
    run([PROGRAM, "generate", SIZES[1], "--flat", "--out", mc])
    parameters, free = _described(PROGRAM), free_couplings(_described(WITHOUT_TIMES))
    couplings = [f"{name}.{part}" for name in free for part in PARTS]
    # Each magnitude starts a tenth from its truth, and each phase 0.1 from its own.
    start = {name: parameters[name]["value"] for name in [*couplings, *OTHERS]} | START
    for k, name in enumerate(couplings):
        start[name] += (-1) ** (k // 2) * 0.1 * (start[name] if name.endswith("magnitude") else 1)

    def fit(*options: str | int | Path) -> Finished:
        common: Command = ["--data", data, *floating(couplings), *settings(start), "--threads", 1]
        return run([PROGRAM, "fit", *common, *options, "--out", SCRATCH / "result.json"])

    runs = {
        "amp, 20 starts, `--efficiency flat`": fit("--efficiency", "flat"),
        "amp, 20 starts": fit("--mc", mc),
        "amp, one start": (own := fit("--mc", mc, "--starts", 1)),
    }
    nll = json.loads((SCRATCH / "result.json").read_text())["nll"]
    peak = max(each.peak_mb for each in runs.values())
    job = _job([data, mc], ["rho770", *free], list(start.values()))
    runs["JAX, one start"] = peer = peer_programs.run_python("jax_mixing.py", [job])
    report.figures = {name: {"seconds": each.cpu_seconds, "peak_mb": each.peak_mb} for name, each in runs.items()}
    report.figures["jax"] = found = peer.json()
    if not found["converged"] or abs(found["nll"] - nll) > NLL_TOLERANCE:
        report.errors.append(f"the NLL is {nll:.3f}, and JAX ends with {found}")
    # A start far from the truth would take JAX longer than this one.
    of_search = peer.cpu_seconds + 19 * found["start_seconds"]
    report.targets += [
        Target("mixing fit, one start", peer.cpu_seconds / own.cpu_seconds, "at least", 20, "times faster"),
        Target("mixing fit, 20 starts", of_search / runs["amp, 20 starts"].cpu_seconds, "at least", 20, "times faster"),
        Target("mixing fit", peak, "at most", 1000, "MB"),
    ]
    rows: list[list[str | float]] = [[name, duration(each.cpu_seconds), each.peak_mb] for name, each in runs.items()]
    rows.append(["JAX, scaled to 20 starts", duration(of_search), ""])
    report.paragraphs.append(table(["", "time", "peak MB"], rows))
    return report
