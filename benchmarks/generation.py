"""How fast Ds -> K+ pi+ pi- is simulated."""

from collections.abc import Sequence
from dataclasses import replace

import peer_programs
from process import run
from report import Report, Target, table
from workloads import EXAMPLE, SCRATCH, W0, run_in_memory

EVENTS = 1_000_000


def measure(peers: Sequence[str]) -> Report:
    in_memory = run_in_memory(replace(W0, data=EVENTS, fits=0))["generated_per_second"]
    file = SCRATCH / "generated.csv"
    to_file = EVENTS / run([EXAMPLE, "generate", EVENTS, "--threads", 1, "--out", file]).seconds
    file.unlink()
    rates = {"amp, in memory": in_memory, "amp, `generate` to a CSV file": to_file}
    targets = [
        Target(f"generating, {name}", rate / 1e6, "at least", 2, "million events a second")
        for name, rate in rates.items()
    ]
    if "laura" in peers and peer_programs.is_installed("laura"):
        rates["Laura++, in memory"] = peer_programs.laura_events_per_second()
    return Report("Generation, on one thread", rates, [table(["", "events a second"], rates.items())], targets)
