"""What the Python package adds to the times of the command line and of C++.

Run as a script, with the package on the path, it takes the times in a process of its own and prints them as JSON.
"""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from compilation import example_compiler
from process import Json, run
from report import Report, Target, duration, table
from workloads import BUILD, EXAMPLE, SCRATCH, SOURCE, W0, W1, W2, Workload

MODEL = SOURCE.parent / "examples" / "ds_to_kpipi.cpp"


def _seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def _in_turns(count: int, *works: Callable[[], float]) -> list[float]:
    """The median of each. They take turns, so that a busy minute hits all alike."""
    return [statistics.median(each) for each in zip(*([work() for work in works] for _ in range(count)), strict=True)]


def _compile_times() -> Json:
    import amp

    amp.compile(MODEL)
    edited = SCRATCH / "edited.cpp"
    ninja = subprocess.check_output(
        ["ninja", "-C", BUILD, "-t", "commands", "-s", f"examples/{EXAMPLE.name}"], text=True
    )
    link = ninja.replace(f"-o examples/{EXAMPLE.name} ", f"-o {edited.with_suffix('')} ")

    def rebuild() -> None:
        subprocess.run([*example_compiler(), "-c", edited, "-o", edited.with_suffix(".o")], cwd=BUILD, check=True)
        subprocess.run(link, shell=True, cwd=BUILD, check=True)

    def anew() -> float:
        edited.write_text(f"{MODEL.read_text()}// {perf_counter()}\n")
        return _seconds(lambda: amp.compile(edited))

    def cached() -> float:
        program = (
            "import amp, sys, time; t = time.perf_counter(); amp.compile(sys.argv[1]); print(time.perf_counter() - t)"
        )
        return float(subprocess.check_output([sys.executable, "-c", program, edited]))

    return dict(zip(("new", "rebuild", "cached"), _in_turns(3, anew, lambda: _seconds(rebuild), cached), strict=True))


def _call_times() -> Json:
    """On a sample so small that the call itself shows. `bench` times the same in C++."""
    import amp

    model = amp.compile(MODEL)
    sample = amp.Sample(model.generate(100), model.generate(20_000, flat=True))
    nll = model.likelihood(sample)
    points = [nll.start * (1 + 1e-4 * (k % 7)) for k in range(20_000)]
    times = {}
    for name, call in (("value", nll), ("gradient", nll.grad)):

        def python(call: Callable[..., object] = call) -> float:
            return _seconds(lambda: [call(x) for x in points]) / len(points)

        def native(name: str = name) -> float:
            return float(model.bench(sample)[f"{name}_ns_per_event"]) * 100e-9

        times[name] = _in_turns(5, python, native)
    return times


def _fit_times(workload: Workload) -> list[float]:
    import numpy as np
    import pandas as pd

    import amp

    model = amp.compile(MODEL)
    events = {"data": model.generate(workload.data), "mc": model.generate(workload.mc, flat=True)}
    words: list[str | Path] = [EXAMPLE, "fit", *map(str, workload.float_options()), "--out", SCRATCH / "fit.json"]
    for name, array in events.items():
        np.save(SCRATCH / f"{name}.npy", array)
        words += [f"--{name}", SCRATCH / f"{name}.npy"]
    sample = amp.Sample(*map(pd.DataFrame, events.values()))
    floating = workload.float_options()[1::2]
    return _in_turns(
        9,
        lambda: _seconds(lambda: model.fit([sample], float=floating, progress=False).save(SCRATCH / "fit.json")),
        lambda: _seconds(lambda: subprocess.run(words, stdout=subprocess.DEVNULL, check=True)),
    )


def measure() -> Report:
    site = BUILD / "python-site"
    run(["cmake", "--install", BUILD, "--component", "python", "--prefix", site])
    environment = {"PYTHONPATH": str(site), "AMP_CACHE": str(SCRATCH / "cache")}
    figures = run([sys.executable, Path(__file__)], environment=environment).json()
    report = Report("From Python", figures)
    compiled = figures["compile"]
    rows = [
        *([f"likelihood: {name}", *(f"{1e6 * t:.2f} µs" for t in pair)] for name, pair in figures["calls"].items()),
        *([f"fit {name}", *map(duration, pair)] for name, pair in figures["fits"].items()),
        ["a new compile", duration(compiled["new"]), duration(compiled["rebuild"])],
        ["a cached compile", duration(compiled["cached"]), ""],
    ]
    report.paragraphs.append(table(["", "Python", "C++"], rows))
    report.targets += [
        *(
            Target(f"Python's {name}: more than C++", 1e6 * (a - b), "at most", 2, "µs")
            for name, (a, b) in figures["calls"].items()
        ),
        *(
            Target(f"Python's fit {name} over the command", a / b, "at most", 1.05)
            for name, (a, b) in figures["fits"].items()
        ),
        Target("A new compile over a rebuild", compiled["new"] / compiled["rebuild"], "at most", 1),
        Target("A cached compile", compiled["cached"], "at most", 0.2, "s"),
    ]
    return report


if __name__ == "__main__":
    compiled = _compile_times()
    print(
        json.dumps(
            {
                "compile": compiled,
                "calls": _call_times(),
                "fits": {each.name: _fit_times(each) for each in (W0, W1, W2)},
            }
        )
    )
