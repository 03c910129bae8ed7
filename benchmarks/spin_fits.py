"""One fit of a polarised Lambda_c -> p K pi with errors: amp against TensorWaves and TF-PWA, in CPU time on one thread.

Both libraries would evaluate the whole Monte Carlo sample at each step. They are spared that by hand, in
peers/lc_protocol.py, and their time without this help is scaled by the number of events. That is an upper estimate,
since part of the cost of a step does not grow with the events.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from math import sin
from pathlib import Path

import peer_programs
from process import Command, Finished, Json, ProgramError, run
from report import Report, Target, duration, number, table
from whole_commands import NLL_TOLERANCE, floating, settings
from workloads import BUILD, SCRATCH, SOURCE

SIZES = (400_000, 2_000_000)
SPEED_UP = 20
MEMORY_MB = 1000
INTENSITY_TOLERANCE = 1e-9
ERROR_TOLERANCE = 0.02

PROGRAM = BUILD / "examples" / "lc_to_pkpi"
POINTS = SOURCE.parent / "tests" / "data" / "lc_to_pkpi" / "points.csv"
POLARISATION = {"polarisation.x": 0.3, "polarisation.y": -0.5, "polarisation.z": 0.6}
"""That of the data, and of the reference points."""


def _run_amp(*command: str | int | Path) -> tuple[Finished, Json]:
    result = SCRATCH / "result.json"
    return run([PROGRAM, *command, "--threads", 1, "--out", result]), json.loads(result.read_text())


def _start(parameters: Json) -> dict[str, float]:
    """The magnitudes are off by up to 20 %, and the phases by up to 0.3."""
    free = {name: p["value"] for name, p in parameters.items() if not p["fixed"]}
    couplings = {
        name: value + (0.3 if name.endswith(".phase") else 0.2 * value) * sin(1.7 * index)
        for index, (name, value) in enumerate(free.items(), 1)
    }
    return couplings | dict(zip(POLARISATION, (0.2, -0.3, 0.4), strict=True))


def _amp_fit(options: Command, setup_seconds: float) -> Json:
    """All of the command but the set-up counts as the fit: also the fractions, and the Monte Carlo's errors.

    The set-up is the wall time that `bench` gives, so on a busy machine only the sum of the two is right.
    """
    finished, result = _run_amp("fit", *options)
    return {key: result[key] for key in ("nll", "evaluations", "converged", "starts")} | {
        "version": result["amp_version"],
        "setup_seconds": setup_seconds,
        "fit_seconds": finished.cpu_seconds - setup_seconds,
        "polarisation": [result["parameters"][name]["value"] for name in POLARISATION],
        "polarisation_errors": [result["parameters"][name]["error"] for name in POLARISATION],
        "peak_mb": finished.peak_mb,
    }


def _peer_fit(peer: str, job: Path, events_over_data: float) -> Json:
    finished = peer_programs.run_python(f"{peer}_peer.py", [job])
    figures: Json = json.loads(finished.output.splitlines()[-1])  # TF-PWA prints as it is imported.
    seconds = figures["minimum_seconds"] + figures["errors_seconds"]
    unaided = figures["setup_seconds"] + seconds * events_over_data
    return figures | {"fit_seconds": seconds, "unaided_seconds": unaided, "peak_mb": finished.peak_mb}


def _faults(side: str, figures: Json, amp: Json) -> Iterator[str]:
    if not figures.get("deviation", 0) <= INTENSITY_TOLERANCE:
        yield f"the intensity of {side} is off by {figures['deviation']:.1e} at the reference points"
    if not figures["converged"]:
        yield f"the fit of {side} did not converge"
    if not abs(figures["nll"] - amp["nll"]) <= NLL_TOLERANCE:
        yield f"the NLL is {figures['nll']:.4f} in {side}, and {amp['nll']:.4f} in amp"
    errors = zip(POLARISATION, figures["polarisation_errors"], amp["polarisation_errors"], strict=True)
    for name, error, own in errors:
        if not abs(error / own - 1) <= ERROR_TOLERANCE:
            yield f"the error of {name} is {error:.5f} in {side}, and {own:.5f} in amp"


def _total(figures: Json) -> float:
    return float(figures["setup_seconds"] + figures["fit_seconds"])


def _speed_ups(amp: Json, peers: Iterable[Json]) -> Iterator[Target]:
    aided, unaided = zip(*((_total(peer), peer["unaided_seconds"]) for peer in peers), strict=True)
    for kind, seconds in ("with its integral cached by hand", aided), ("without, scaled (upper estimate)", unaided):
        name = f"spin: set-up and fit, against the fastest peer {kind}"
        yield Target(name, min(seconds) / _total(amp), "at least", SPEED_UP, "times faster")


def _table(sides: dict[str, Json]) -> str:
    header = ["", "version", "set-up", "fit", "both, over amp's", "both, unaided (scaled)", "evaluations", "NLL"]
    rows = [
        [
            side,
            figures["version"],
            duration(figures["setup_seconds"]),
            duration(figures["fit_seconds"]),
            number(_total(figures) / _total(sides["amp"])),
            duration(figures["unaided_seconds"]) if "unaided_seconds" in figures else None,
            figures["evaluations"],
            f"{figures['nll']:.4f}",
            figures["peak_mb"],
        ]
        for side, figures in sides.items()
    ]
    return table([*header, "peak MB"], rows)


def measure(peers: Sequence[str], data_events: int, mc_events: int) -> Report:
    report = Report("A fit with spin, on one thread")
    data, mc, job = SCRATCH / "spin_data.npy", SCRATCH / "spin_mc.npy", SCRATCH / "spin_job.json"
    run([PROGRAM, "generate", data_events, *settings(POLARISATION), "--out", data])
    run([PROGRAM, "generate", mc_events, "--flat", "--out", mc])
    parameters = _run_amp("describe")[1]["parameters"]
    truth, start = {name: p["value"] for name, p in parameters.items()} | POLARISATION, _start(parameters)
    files = {"data": str(data), "mc": str(mc), "points": str(POINTS)}
    job.write_text(json.dumps(files | {"truth": truth, "start": truth | start}))

    options: Command = ["--data", data, "--mc", mc, *settings(start), *floating(POLARISATION)]
    setup_seconds = _run_amp("bench", *options)[1]["setup_seconds"]
    amp, search = _amp_fit([*options, "--starts", 1], setup_seconds), _amp_fit(options, setup_seconds)
    others: dict[str, Json] = {}
    for peer, name in peer_programs.SPIN_NAMES.items():
        try:
            if peer in peers:
                others[name] = _peer_fit(peer, job, 1 + mc_events / data_events)
        except ProgramError as error:
            report.errors.append(f"spin: {error}")

    report.figures = sides = {"amp": amp, f"amp, {search['starts']} starts": search, **others}
    report.errors += [f"spin: {fault}" for side, figures in sides.items() for fault in _faults(side, figures, amp)]
    if others:
        report.targets += _speed_ups(amp, others.values())
    report.targets.append(Target("spin: memory", max(amp["peak_mb"], search["peak_mb"]), "at most", MEMORY_MB, "MB"))
    report.paragraphs += [
        f"{number(data_events)} data and {number(mc_events)} Monte Carlo events, and {len(start)} floating parameters.",
        _table(sides),
        "The peers' integral is cached by hand. Unaided, each of their steps would also run over the Monte Carlo. "
        "That time is scaled by the number of events, and is an upper estimate.",
    ]
    return report
