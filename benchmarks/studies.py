"""The statistical studies of docs/validation.md, on the example ds_to_kpipi. It prints their tables."""

import csv
import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Row = list[float]
DETECTOR = ["--efficiency", "efficiency.json", "--veto", "m23=0.4676:0.5276"]
EFFICIENCY = {"axes": [{"variable": "m23", "edges": [0.2, 0.6, 0.9, 1.2, 1.5]}], "values": [1, 0.9, 0.75, 0.55]}


class Program:
    def __init__(self, path: Path, folder: Path) -> None:
        self.path = path.resolve()
        self.folder = folder
        (folder / "efficiency.json").write_text(json.dumps(EFFICIENCY))

    def output(self, *arguments: object) -> str:
        command = [str(self.path), *map(str, arguments), "--out", "output"]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        return (self.folder / "output").read_text()

    def result(self, *arguments: object) -> Any:
        return json.loads(self.output(*arguments))

    def events(self, count: int, seed: int, *arguments: str) -> list[Row]:
        lines = self.output("generate", count, "--seed", seed, *DETECTOR, *arguments).splitlines()
        return [[float(cell) for cell in line.split(",")] for line in lines[1:]]

    def write(self, name: str, events: list[Row]) -> None:
        with (self.folder / name).open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([f"{p}_{c}" for p in ("K", "pip", "pim") for c in ("E", "px", "py", "pz")] + ["background"])
            writer.writerows([*event, true_background(event)] for event in events)


def true_background(event: Row) -> float:
    """Flat, with bands at the K*(892) and the rho. It is below 7."""

    def band(partner: int, mass: float, width: float) -> float:
        energy, *momentum = (event[4 * partner + k] + event[8 + k] for k in range(4))
        return math.exp(-0.5 * ((math.sqrt(energy**2 - sum(p * p for p in momentum)) - mass) / width) ** 2)

    return 1 + 4 * band(0, 0.896, 0.03) + 2 * band(1, 0.775, 0.07)


def print_pulls(program: Program) -> None:
    kinds = {
        "unweighted": [],
        "`Kst892.mass` floating": ["--float", "Kst892.mass"],
        "sideband-subtracted, purity 0.9": ["--purity", "0.9", "--flat-background", "--sideband", "1"],
    }
    print("| events | kind | failed | means | widths |\n|---|---|---|---|---|")
    for events in (20_000, 1356):
        for kind, arguments in kinds.items():
            toys = program.result("toys", 600, "--events", events, *arguments)["toys"]
            rows = [*toys["parameters"].values(), *toys["fractions"].values()]
            means, widths = ([row[key] for row in rows] for key in ("pull_mean", "pull_width"))
            ranges = f"{min(means):+.2f} to {max(means):+.2f} | {min(widths):.2f} to {max(widths):.2f}"
            print(f"| {events} | {kind} | {toys['failed']} | {ranges} |")


def print_kernel_shifts(program: Program, samples: int = 10) -> None:
    dice = random.Random(1)
    program.write("mc.csv", program.events(300_000, 1, "--flat"))
    shifts: dict[str, list[float]] = {}
    for seed in range(2, 2 + samples):
        pool = [e for e in program.events(250_000, seed, "--flat") if 7 * dice.random() < true_background(e)]
        program.write("data.csv", program.events(814, seed) + pool[-542:])
        fit = ["fit", "--data", "data.csv", "--mc", "mc.csv", "--purity", "0.6"]
        shapes = {"flat": ["--flat-background"]}
        for size in (2400, 50_000):
            program.write(f"{size}.csv", pool[:size])
            shapes[f"kernel estimate from {size} events"] = ["--background-sample", f"{size}.csv"]
        expected = program.result(*fit)["parameters"]
        for name, arguments in shapes.items():
            found = program.result(*fit, *arguments)["parameters"]
            pairs = [(p["value"] - found[key]["value"], p["error"]) for key, p in expected.items() if not p["fixed"]]
            shifts.setdefault(name, []).append(max(abs(math.remainder(d, math.tau)) / error for d, error in pairs))
    print("| background | largest shift: least | median | greatest |\n|---|---|---|---|")
    for name, values in shifts.items():
        values.sort()
        print(f"| {name} | {values[0]:.2f} | {values[len(values) // 2]:.2f} | {values[-1]:.2f} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = Program(Path(sys.argv[1]), Path(folder))
        print_pulls(program)
        print()
        print_kernel_shifts(program)


if __name__ == "__main__":
    main()
