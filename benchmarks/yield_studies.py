"""The studies of yield fits in docs/validation.md, on the program yield_models. It prints their tables.

Every sample is drawn here, and every reference value is calculated here, without amp.
"""

import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import integrate, optimize, stats

Array: TypeAlias = NDArray[np.float64]
Random: TypeAlias = np.random.Generator
SLOPE = 1.5


class Program:
    def __init__(self, path: Path, folder: Path) -> None:
        self.path = path.resolve()
        self.folder = folder

    def write(self, name: str, *samples: Array) -> Array:
        events = np.concatenate(samples)
        (self.folder / f"{name}.csv").write_text("\n".join(["m", *map(repr, events.tolist())]) + "\n")
        return events

    def result(self, *arguments: str) -> Any:
        """None unless it converged."""
        command = [str(self.path), *arguments, "--data", "data.csv", "--threads", "1", "--out", "result.json"]
        done = subprocess.run(command, cwd=self.folder, check=False, capture_output=True)
        return json.loads((self.folder / "result.json").read_text()) if done.returncode == 0 else None


def peak(random: Random, count: int, mean: float = 0.5, sigma: float = 0.05) -> Array:
    events = random.normal(mean, sigma, count)
    return events[(events > 0) & (events < 1)]


def falling(random: Random, count: int) -> Array:
    return np.asarray(-np.log1p(random.random(count) * math.expm1(-SLOPE)) / SLOPE)


def gaussian(x: Array, mean: float, sigma: float) -> Array:
    return np.asarray(stats.norm.pdf(x, mean, sigma) / np.diff(stats.norm.cdf([0, 1], mean, sigma)))


@dataclass(frozen=True)
class TemplateStudy:
    title: str
    model: str
    signal: int
    background: int
    signal_mc: int
    background_mc: int

    def draw(self, program: Program, random: Random) -> dict[str, float]:
        """Writes the data and the templates, and returns the truth."""
        if self.model == "end_point":
            write_end_point(program, random)
            return {"signal": 400, "background": 600, "end": 0.8}
        is_smeared = self.model == "convolved"
        rest = random.poisson(self.background)
        program.write(
            "data",
            peak(random, random.poisson(self.signal), 0.51 if is_smeared else 0.5),
            random.random(rest) if is_smeared else falling(random, rest),
        )
        program.write("signal_mc", peak(random, self.signal_mc, sigma=0.04 if is_smeared else 0.05))
        program.write("background_mc", falling(random, self.background_mc))
        window = (math.exp(-0.6 * SLOPE) - math.exp(-0.4 * SLOPE)) / math.expm1(-SLOPE)
        yields = {"signal": self.signal, "background": self.background}
        shapes = {"mean": 0.5, "sigma": 0.05, "shift": 0.01, "width": 0.03, "c1": 0}
        return {**yields, **shapes, "background_in_window": window * self.background}


TEMPLATE_STUDIES = [
    TemplateStudy("a histogram as large as the background", "histogram", 500, 5000, 0, 5000),
    TemplateStudy("one a fifth as large", "histogram", 500, 5000, 0, 1000),
    TemplateStudy("binned, with the peak's shape floating", "binned", 1000, 5000, 0, 5000),
    TemplateStudy("the same on a template a quarter as large", "binned", 1000, 5000, 0, 1250),
    TemplateStudy("a histogram of the peak, on a kernel estimate", "kernels", 1000, 3000, 1000, 3000),
    TemplateStudy("a convolved histogram of the peak", "convolved", 2000, 3000, 2000, 0),
    TemplateStudy("none: an ARGUS end point floats", "end_point", 400, 600, 0, 0),
]


def print_pulls(program: Program, experiments: int) -> None:
    print("| templates | quantity | failed | mean | width | width by `error` alone | within one error |")
    print("|---|---|---|---|---|---|---|")
    for seed, study in enumerate(TEMPLATE_STUDIES):
        random = np.random.default_rng(seed)
        pulls: dict[str, list[tuple[float, float]]] = {}
        failed = 0
        for _ in range(experiments):
            truth = study.draw(program, random)
            result = program.result(study.model, "fit")
            failed += result is None
            for name, found in ({**result["parameters"], **result.get("derived", {})} if result else {}).items():
                offset = found["value"] - truth[name]
                error = found.get("lower_error" if offset > 0 else "upper_error", found["total_error"])
                for key in (name, "pooled"):
                    pulls.setdefault(key, []).append((offset / error, offset / found["error"]))
        for row, name in enumerate(sorted(pulls, key=lambda key: key != "pooled")):
            total, alone = np.transpose(pulls[name])
            head = f"{study.title} | {name} | {failed}" if row == 0 else f"| `{name}` |"
            widths = f"{total.std():.2f} | {alone.std():.2f}"
            print(f"| {head} | {total.mean():+.2f} | {widths} | {100 * np.mean(abs(total) < 1):.1f} % |", flush=True)


def least_nll(signal: Array, backgrounds: Array) -> Array:
    """Of Σb - Σ ln(signal + b · backgrounds) over b ≥ 0, by expectation and maximisation. `signal` has a row for each
    case, and both have a column for each event."""
    yields = np.ones((len(signal), len(backgrounds)))
    for _ in range(3000):
        yields *= (1 / (signal + yields @ backgrounds)) @ backgrounds.T
    return np.asarray(yields.sum(axis=1) - np.log(signal + yields @ backgrounds).sum(axis=1))


def reference_limit(events: Array, has_slope: bool) -> float:
    # Every line that is nowhere negative is a sum of these two.
    backgrounds = np.array([2 * events, 2 - 2 * events] if has_slope else [np.ones_like(events)])
    signals = np.linspace(0, 45, 451)
    nll = signals + least_nll(np.outer(signals, gaussian(events, 0.5, 0.05)), backgrounds)
    areas = integrate.cumulative_simpson(np.exp(nll.min() - nll), x=signals, initial=0)
    return float(np.interp(0.9 * areas[-1], areas, signals))


def print_limits(program: Program, samples: int) -> None:
    print("| background | samples | failed | largest difference |\n|---|---|---|---|")
    for title, model in (("flat", "search"), ("a line whose slope floats", "search_on_line")):
        random = np.random.default_rng(10)
        differences = []
        for sample in range(samples):
            count = sample % 11
            in_peak = random.binomial(count, (0, 0, 0.3, 1)[sample % 4])
            events = program.write("data", peak(random, in_peak), random.random(count - in_peak))
            if result := program.result(model, "limit", "signal"):
                found = result["upper_limits"]["signal"]["value"]
                differences.append(abs(found / reference_limit(events, model != "search") - 1))
        print(f"| {title} | {samples} | {samples - len(differences)} | {100 * max(differences):.2f} % |", flush=True)


def least_on_flat(densities: Array) -> float:
    """The least extended NLL of a shape on a flat background, over the rows of `densities`."""
    count = densities.shape[1]
    share = np.full((len(densities), 1), 0.3)
    for _ in range(12):
        scores = (densities - 1) / (1 + share * (densities - 1))
        step = scores.sum(axis=1, keepdims=True) / (scores**2).sum(axis=1, keepdims=True)
        share = np.clip(share + step, share / 2, (1 + share) / 2)
    return float(count - np.log(count * (1 + share * (densities - 1))).sum(axis=1).max())


def argus(x: Array, end: Array) -> Array:
    """With the slope -2, and normalised."""
    u = np.maximum(1 - (x / end) ** 2, 0)
    area = integrate.quad(lambda v: math.sqrt(v) * math.exp(-2 * v), 0, 1)[0] * end**2 / 2
    return np.asarray(x * np.sqrt(u) * np.exp(-2 * u) / area)


def write_end_point(program: Program, random: Random) -> Array:
    trials = random.random(random.poisson(3 * 400))
    kept = trials[3 * random.random(len(trials)) < argus(trials, np.array(0.8))]
    return program.write("data", kept, random.random(random.poisson(600)))


def end_point_sample(program: Program, random: Random) -> float:
    events = write_end_point(program, random)
    return least_on_flat(argus(events, np.linspace(0.74, 0.88, 1401)[:, None]))


def peak_sample(signal: int, background: int, mean: float | None) -> Callable[[Program, Random], float]:
    """The reference is the minimum next to the truth. Without a mean, the peak is anywhere."""

    def draw(program: Program, random: Random) -> float:
        centre = random.uniform(0.1, 0.9) if mean is None else mean
        events = program.write("data", peak(random, signal, centre, 0.04), random.random(background))

        def nll(p: Array) -> float:
            density = p[0] * gaussian(events, p[2], p[3]) + p[1] * (1 + p[4] * (2 * events - 1))
            return float(p[0] + p[1] - np.log(density).sum())

        bounds = [(1e-9, None), (1e-9, None), (0, 1), (0.02, 0.08), (-1, 1)]
        return float(optimize.minimize(nll, [signal, background, centre, 0.04, 0], method="SLSQP", bounds=bounds).fun)

    return draw


def print_minima(program: Program, samples: int) -> None:
    cases = [
        ("100 events anywhere, on 500", "peak", peak_sample(100, 500, None)),
        ("300 events, and no background", "peak", peak_sample(300, 0, 0.5)),
        ("the same, fitted with a parabola", "peak_on_parabola", peak_sample(300, 0, 0.5)),
        ("10 events on 5", "peak", peak_sample(10, 5, 0.5)),
        ("an ARGUS end point: 400 events on 600", "end_point", end_point_sample),
    ]
    print("| sample | samples | failed | more than 0.05 above the reference |\n|---|---|---|---|")
    for title, model, draw in cases:
        random = np.random.default_rng(20)
        excesses = []
        for _ in range(samples):
            reference = draw(program, random)
            if result := program.result(model, "fit"):
                excesses.append(result["nll"] - reference)
        print(f"| {title} | {samples} | {samples - len(excesses)} | {sum(e > 0.05 for e in excesses)} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = Program(Path(sys.argv[1]), Path(folder))
        print_pulls(program, 1000)
        print()
        print_limits(program, 200)
        print()
        print_minima(program, 100)


if __name__ == "__main__":
    main()
