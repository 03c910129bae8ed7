"""Whole fits with errors: amp against its peers, on the same events and from the same starts."""

from collections.abc import Iterator, Sequence

import peer_programs
from process import Json, ProgramError
from report import Report, Target, duration, table
from workloads import W0, W1, W2, run_in_memory

SPEED_UPS = {W0: 10, W1: 20, W2: 50}
SPEED_UP_WITH_SETUP = 10
NLL_TOLERANCE = 1e-2


def _faults(sides: dict[str, Json]) -> Iterator[str]:
    for side, figures in sides.items():
        if not figures["converged"]:
            yield f"a fit of {side} did not converge"
        for key in ("nll_at_truth", "nll_minimum") if figures.get("same_model") else ():
            if not abs(figures[key] - sides["amp"][key]) <= NLL_TOLERANCE:
                yield f"{key} is {figures[key]:.4f} in {side}, and {sides['amp'][key]:.4f} in amp"


def _speed_up(name: str, sides: dict[str, Json], keys: Sequence[str], limit: float) -> Target:
    seconds = {side: sum(figures[key] for key in keys) for side, figures in sides.items()}
    amp = seconds.pop("amp")
    fastest = min(seconds, key=seconds.__getitem__)
    return Target(f"{name}, against {fastest}", seconds[fastest] / amp, "at least", limit, "times faster")


def _rows(workload: str, sides: dict[str, Json]) -> Iterator[list[str | float | None]]:
    for side, figures in sides.items():
        comparable = figures.get("same_model", True)
        yield [
            workload,
            f"{side} {figures.get('version', '')}".strip(),
            duration(figures["fit_seconds"]),
            figures["fit_seconds"] / sides["amp"]["fit_seconds"],
            duration(figures["setup_seconds"]),
            round(figures["evaluations"]),
            *(f"{figures[key]:.4f}" if comparable else "not comparable" for key in ("nll_at_truth", "nll_minimum")),
            figures.get("peak_mb"),
        ]


def measure(peers: Sequence[str]) -> Report:
    report = Report("Whole fits with errors, on one thread")
    installed = [peer for peer in peer_programs.NAMES if peer in peers and peer_programs.is_installed(peer)]
    for workload, speed_up in SPEED_UPS.items():
        report.figures[workload.name] = sides = {"amp": run_in_memory(workload)}
        for peer in installed:
            try:
                sides[peer_programs.NAMES[peer]] = peer_programs.fit(peer, workload)
            except ProgramError as error:
                report.errors.append(f"{workload.name}: {error}")
        report.errors += [f"{workload.name}: {fault}" for fault in _faults(sides)]
        if len(sides) == 1:
            continue
        report.targets.append(_speed_up(f"whole fit, {workload.name}", sides, ["fit_seconds"], speed_up))
        if workload.shapes:
            keys = ["setup_seconds", "fit_seconds"]
            report.targets.append(_speed_up(f"set-up and fit, {workload.name}", sides, keys, SPEED_UP_WITH_SETUP))

    header = ["", "", "fit", "over amp's", "set-up", "evaluations", "NLL at the truth", "at the minimum", "peak MB"]
    report.paragraphs.append(table(header, [row for item in report.figures.items() for row in _rows(*item)]))
    if "laura" in installed:
        report.paragraphs.append("Laura++ has its nearest lineshapes, and normalises on its default grid.")
    for peer, name in peer_programs.NAMES.items():
        if peer not in installed:
            report.paragraphs.append(f"{name} was not run: it is not {'installed' if peer in peers else 'selected'}.")
    return report
