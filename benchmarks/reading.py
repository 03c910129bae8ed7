"""The `read` command on a million events in each format, against the usual Python library for it."""

import sys

from process import Finished, run
from report import Report, Target, duration, table
from workloads import EXAMPLE, SCRATCH, SOURCE

EVENTS = 1_000_000
MORE = 4
REPEATS = 5
FORMATS = {
    "tree.root": ("TTree", "uproot"),
    "ntuple.root": ("RNTuple", "uproot"),
    "events.parquet": ("Parquet", "pyarrow"),
    "events.csv": ("CSV", "pyarrow"),
    "events.csv.gz": ("gzipped CSV", "pyarrow"),
    "events.npz": (".npz", "NumPy"),
}
PEER = [sys.executable, str(SOURCE / "peers" / "readers.py")]


def _read(name: str) -> Finished:
    return run([EXAMPLE, "read", SCRATCH / name, "--threads", 1])


def _write(name: str, events: int) -> None:
    run([EXAMPLE, "generate", events, "--flat", "--out", SCRATCH / "events.npy"])
    run([*PEER, "write", SCRATCH / "events.npy", SCRATCH / name])


def measure() -> Report:
    report = Report("Reading a million events, on one CPU")
    rows: list[list[str | float]] = []
    for name, (title, peer) in FORMATS.items():
        _write(name, EVENTS)
        pairs = [(_read(name), run([*PEER, "read", SCRATCH / name])) for _ in range(REPEATS)]
        own = min(pair[0].seconds for pair in pairs)
        call = min(float(pair[1].output) for pair in pairs)
        script = min(pair[1].seconds for pair in pairs)
        _write(name, MORE * EVENTS)
        peaks = [pairs[0][0].peak_mb, _read(name).peak_mb]
        (SCRATCH / name).unlink()
        report.figures[title] = {"seconds": own, "peer_call": call, "peer_script": script, "peak_mb": peaks}
        rows.append([title, duration(own), peer, duration(call), duration(script), *peaks, pairs[0][1].peak_mb])
        report.targets += [
            Target(f"reading {title}, against {peer}'s call alone", own / call, "at most", 1.5),
            Target(f"peak memory, {title} of {MORE} times the size", peaks[1] / peaks[0], "at most", 1.2),
        ]
    header = ["", "amp", "peer", "its call", "its script", "amp's MB", f"for {MORE} million", "the peer's MB"]
    report.paragraphs = [table(header, rows)]
    return report
