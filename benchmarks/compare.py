"""Measures amp against its peers and its targets in one run. Start it with scripts/bench.

Markdown goes to the standard output, and results.md, results.json and performance.svg to build/bench. The exit status
is 1 if a program fails, a fit does not converge or NLLs of the same model disagree; a missed target leaves it 0.
"""

import argparse
import json
import platform
import re
import shutil
import sys
from collections.abc import Callable, Collection
from dataclasses import asdict
from pathlib import Path

import cliffs
import compilation
import cp_fits
import four_bodies
import generation
import likelihood_kernel
import memory
import mixing_fits
import peer_programs
import python_calls
import ranks
import reading
import scaling
import single_events
import spin_fits
import term_kernels
import two_threads
import whole_commands
import whole_fits
import whole_searches
import yield_fits
from process import Json, ProgramError, allowed_cpus
from report import Report, targets_table
from workloads import RESULTS, SCRATCH

PARTS: dict[str, Callable[[argparse.Namespace], Report]] = {
    "commands": lambda _: whole_commands.measure(),
    "cliffs": lambda _: cliffs.measure(),
    "searches": lambda options: whole_searches.measure(options.peers),
    "peers": lambda options: whole_fits.measure(options.peers),
    "kernel": lambda _: likelihood_kernel.measure(),
    "generation": lambda options: generation.measure(options.peers),
    "threads": lambda _: two_threads.measure(),
    "ranks": lambda _: ranks.measure(),
    "memory": lambda _: memory.measure(),
    "reading": lambda _: reading.measure(),
    "scaling": lambda _: scaling.measure(),
    "terms": lambda _: term_kernels.measure(),
    "event": lambda _: single_events.measure(),
    "compile": lambda _: compilation.measure(),
    "python": lambda _: python_calls.measure(),
    "w3": lambda _: four_bodies.measure(),
    "yields": lambda _: yield_fits.measure(),
    "mixing": lambda options: mixing_fits.measure(options.peers),
    "laura": lambda options: cp_fits.measure(options.peers, options.laura_starts),
    "spin": lambda options: spin_fits.measure(options.peers, *options.spin_events),
}
PARTS_WITH_PEERS = {
    "peers": list(peer_programs.NAMES),
    "searches": ["jax"],
    "generation": ["laura"],
    "mixing": ["jax"],
    "laura": ["laura"],
    "spin": list(peer_programs.SPIN_NAMES),
}


def _add_list_option(parser: argparse.ArgumentParser, option: str, choices: Collection[str]) -> None:
    def parse(text: str) -> list[str]:
        names = [name for name in text.split(",") if name]
        if unknown := [name for name in names if name not in choices]:
            raise argparse.ArgumentTypeError(f"no {', '.join(unknown)} among {', '.join(choices)}")
        return [name for name in choices if name in names]

    description = f"some of {', '.join(choices)}; by default all"
    parser.add_argument(option, type=parse, default=list(choices), metavar="A,B", help=description)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    _add_list_option(parser, "--only", PARTS)
    _add_list_option(parser, "--peers", peer_programs.NAMES | peer_programs.SPIN_NAMES)
    sizes = "the sizes of the samples of the part spin; by default %(default)s"
    parser.add_argument("--spin-events", type=int, nargs=2, default=spin_fits.SIZES, metavar=("DATA", "MC"), help=sizes)
    starts = f"how many of the {cp_fits.STARTS} starts of the part laura Laura++ runs; by default %(default)s"
    counts = range(1, cp_fits.STARTS + 1)
    parser.add_argument("--laura-starts", type=int, choices=counts, default=10, metavar="N", help=starts)
    parser.add_argument("--list-peers", action="store_true", help="name the peers that this run needs, and stop")
    return parser.parse_args()


def _machine() -> str:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else platform.machine()}, allowed CPUs: {len(allowed_cpus())}"


def _measure(part: str, options: argparse.Namespace) -> Report:
    try:
        report = PARTS[part](options)
    except ProgramError as error:
        report = Report(part, errors=[str(error)])
    print(report.markdown(), flush=True)
    return report


def main() -> int:
    options = _options()
    if options.list_peers:
        print(*(p for p in options.peers if any(p in PARTS_WITH_PEERS.get(part, []) for part in options.only)))
        return 0
    SCRATCH.mkdir(parents=True, exist_ok=True)
    try:
        reports = {part: _measure(part, options) for part in options.only}
    finally:
        shutil.rmtree(SCRATCH)  # The event files take 1.5 GB.

    targets = [target for report in reports.values() for target in report.targets]
    errors = [error for report in reports.values() for error in report.errors]
    summary = Report("Targets", paragraphs=[f"Measured on {_machine()}.", targets_table(targets)], errors=errors)
    print(summary.markdown())
    results: Json = {part: report.figures for part, report in reports.items()}
    results |= {"machine": _machine(), "targets": [asdict(t) | {"met": t.met} for t in targets], "errors": errors}
    (RESULTS / "results.json").write_text(json.dumps(results, indent=2) + "\n")
    (RESULTS / "results.md").write_text("\n".join(report.markdown() for report in [*reports.values(), summary]))

    # Imported last, since a child's peak memory counts what this process held when it forked.
    import plot

    picture = RESULTS / "performance.svg"
    picture.unlink(missing_ok=True)
    plot.draw(results, picture)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
