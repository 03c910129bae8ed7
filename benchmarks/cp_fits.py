"""B± → Kππ with CP violation, a mass, a background and a square-Dalitz efficiency: amp against Laura++.

Laura++ simulates the events, and both fit them from the same starts. Times are those of whole processes on one thread.
"""

import json
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import peer_programs
from process import Command, Finished, Json, run
from report import Report, Target, duration, table
from workloads import PROGRAMS, SCRATCH

EVENTS = 100_000
STARTS = 20
GAIN = 100
AGREEMENT = 0.2
SAME_MINIMUM = 0.05
"""In the NLL."""

PROGRAM = PROGRAMS / "b_to_kpipi"
TERMS = ("Kstar", "Kpi_S", "rho", "f0", "chi_c0", "NR")
"""The first is the reference."""
QUANTITIES = {"fractions": "B⁺ fraction", "conjugate_fractions": "B⁻ fraction", "cp_asymmetries": "asymmetry"}


@dataclass(frozen=True)
class Fit:
    seconds: float
    result: Json


def _starts() -> list[list[complex]]:
    """The couplings of all terms but the reference, from the range in which Laura++ draws its own."""
    draw = random.Random(1).uniform
    return [[complex(draw(-3, 3), draw(-3, 3)) for _ in TERMS[1:]] for _ in range(STARTS)]


def _starts_option(starts: Sequence[Sequence[complex]]) -> Command:
    (SCRATCH / "starts.txt").write_text("".join(" ".join(f"{c.real} {c.imag}" for c in row) + "\n" for row in starts))
    return ["--starts", "starts.txt"]


def _fit_in_laura(timed: int) -> Fit:
    """The time of the starts that it does not run is taken as the mean of the others."""
    peer_programs.run_laura("laura_cp", ["--generate", EVENTS])
    finished = peer_programs.run_laura("laura_cp", _starts_option(_starts()[:timed]))
    result = finished.json()
    mean = sum(end["seconds"] for end in result["ends"]) / timed
    return Fit(finished.cpu_seconds + (STARTS - timed) * mean, result)


def _run_amp(options: Command) -> Finished:
    return run([PROGRAM, *options], folder=SCRATCH, statuses=(0, 1))


def _run_command(command: Command) -> Fit:
    finished = _run_amp([*command, "--threads", 1, "--out", "result.json"])
    return Fit(finished.cpu_seconds, json.loads((SCRATCH / "result.json").read_text()))


def _fit_from_the_starts() -> Fit:
    """Laura++ normalises each term. All of amp's couplings are declared as 1, so its fractions give the units."""
    sizes = _run_command(["fractions"]).result["fractions"]
    reference, *scales = (1 / math.sqrt(sizes[name]["value"]) for name in TERMS)
    starts = [[c * scale / reference for c, scale in zip(row, scales, strict=True)] for row in _starts()]
    finished = _run_amp(_starts_option(starts))
    return Fit(finished.cpu_seconds, finished.json())


def _quantities(own: Json, peer: Json) -> Iterator[tuple[str, float, float, float]]:
    """The name, amp's value and error, and Laura++'s value."""
    for key, label in QUANTITIES.items():
        for name in TERMS:
            yield f"{name}, {label}", own[key][name]["value"], own[key][name]["error"], peer[key][name]
    yield "total asymmetry", own["cp_asymmetry"]["value"], own["cp_asymmetry"]["error"], peer["cp_asymmetry"]


def _start_mismatch(own: Json, peer: Json) -> float:
    """The greatest relative difference in how far a start lies above the minimum. The NLLs differ by a constant."""
    return float(
        max(
            abs((a["start_nll"] - own["nll"]) / (b["start_nll"] - peer["nll"]) - 1)
            for a, b in zip(own["ends"], peer["ends"], strict=False)
        )
    )


def _hits(result: Json) -> str:
    if "ends" not in result:
        return f"{result['minima'][0]['count']} of {result['starts']}"
    return f"{sum(end['nll'] < result['nll'] + SAME_MINIMUM for end in result['ends'])} of {len(result['ends'])}"


def measure(peers: Sequence[str], timed_starts: int) -> Report:
    report = Report("CP violation in B± → Kππ against Laura++")
    if "laura" not in peers or not peer_programs.is_installed("laura"):
        return report
    peer = _fit_in_laura(timed_starts)
    fits = {"the same starts": _fit_from_the_starts(), "its own starts": _run_command(["fit", "--data", "events.csv"])}
    for name, fit in {"Laura++": peer, **fits}.items():
        if not fit.result["converged"]:
            report.errors.append(f"{name}: the fit has not converged")
    if report.errors:
        return report
    same = fits["the same starts"].result
    if (mismatch := _start_mismatch(same, peer.result)) > 0.01:
        report.errors.append(f"the starts' NLLs over the minimum differ by {mismatch:.1%} between the two")

    report.figures = {"laura_seconds": peer.seconds, "timed_starts": timed_starts}
    rows: list[list[str | float | None]] = [["Laura++", duration(peer.seconds), _hits(peer.result), None, None]]
    for name, fit in fits.items():
        gain = peer.seconds / fit.seconds
        worst = max(abs(theirs - value) / error for _, value, error, theirs in _quantities(fit.result, peer.result))
        report.targets.append(Target(f"B± → Kππ, from {name}", gain, "at least", GAIN, "times faster"))
        report.targets.append(Target(f"B± → Kππ, from {name}: difference", worst, "at most", AGREEMENT, "errors"))
        report.figures[name] = {"seconds": fit.seconds, "difference": worst}
        rows.append([f"amp, from {name}", duration(fit.seconds), _hits(fit.result), gain, worst])
    values = [
        [name, f"{100 * value:.3f} ± {100 * error:.3f}", f"{100 * theirs:.3f}", f"{(theirs - value) / error:+.3f}"]
        for name, value, error, theirs in _quantities(same, peer.result)
    ]
    report.paragraphs += [
        f"Laura++ ran {timed_starts} of the {STARTS} starts, and its time is for all of them.",
        table(["", "CPU time", "starts that found the minimum", "gain", "greatest difference [errors]"], rows),
        table(["", "amp [%]", "Laura++ [%]", "difference [errors]"], values),
    ]
    return report
