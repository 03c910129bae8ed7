"""The pulls of the binned fit of c and s to pairs that are simulated from the amplitude model."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

EXPERIMENTS = 100
SAMPLES = {"flavour": 50_000, "cp_even": 4000, "cp_odd": 4000, "self": 4000}


def run(program: Path, folder: Path, *arguments: object) -> None:
    subprocess.run([program, *map(str, arguments)], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def fit_experiment(examples: Path, folder: Path, number: int) -> Any:
    model = examples / "strong_phases"
    tables = []
    for seed, (tag, events) in enumerate(SAMPLES.items(), start=1000 + len(SAMPLES) * number):
        tagged = [] if tag == "flavour" else ["--tag", tag]
        written, read = (["--tag-out", "tags.npy"], ["--tag-data", "tags.npy"]) if tag == "self" else ([], [])
        run(model, folder, "generate", events, "--seed", seed, "--out", "events.npy", *tagged, *written)
        run(model, folder, "count", "events.npy", "--out", f"{tag}.csv", *read)
        tables += ["--data", f"{tag}.csv"]
    run(examples / "binned_strong_phases", folder, "fit", *tables, "--out", "fit.json")
    return json.loads((folder / "fit.json").read_text())["parameters"]


def pull_of(found: Any, truth: float) -> float:
    """In the side of its interval towards the truth, if it has one."""
    offset = found["value"] - truth
    return float(offset / found.get("lower_error" if offset > 0 else "upper_error", found["total_error"]))


def main() -> None:
    examples = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(examples / "strong_phases", folder, "--out", "truth.json")
        bins = json.loads((folder / "truth.json").read_text())["equal_phase_bins"]
        fits = [fit_experiment(examples, folder, number) for number in range(EXPERIMENTS)]
    print("| | mean | width |\n|---|---|---|")
    for key in "c", "s":
        found = [(fit[f"{key}_{truth['bin']}"], truth[key]) for fit in fits for truth in bins]
        pulls = [pull_of(p, truth) for p, truth in found]
        print(f"| {key}_i | {statistics.mean(pulls):+.2f} | {statistics.stdev(pulls):.2f} |")


if __name__ == "__main__":
    main()
