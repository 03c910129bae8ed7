"""Fits the files of the yield examples with amp and with RooFit, and times both on a million events."""

import json

from process import Json, run
from report import Report, Target, duration, table
from workloads import BUILD, PROGRAMS, SCRATCH

EXAMPLES = {
    "single_tag": ["tag_data.csv"],
    "omega_pi_eta_yield": ["omega_data.csv"],
    "KS_KS_pi_pi0_yield": ["ksks_data.csv"],
    "cleo_global_fit": ["cleo-single_tags.csv", "cleo-double_tags.csv"],
}
ROOFIT = PROGRAMS / "roofit"


def _fit_example(name: str) -> Json:
    data = [word for file in EXAMPLES[name] for word in ("--data", file)]
    run([BUILD / "examples" / name, "fit", *data, "--out", "yields.json"], folder=SCRATCH)
    return dict(json.loads((SCRATCH / "yields.json").read_text()))


def _fit_with_roofit(name: str) -> Json:
    return dict(json.loads(run([ROOFIT, name], folder=SCRATCH).output.splitlines()[-1]))


def _differences(own: Json, other: Json) -> tuple[float, float]:
    """The largest difference of a value in units of its error, and that of an error in per cent."""
    pairs = [(p, other["parameters"][name]) for name, p in own["parameters"].items() if not p["fixed"]]
    return (
        max(abs(a["value"] - b["value"]) / a["error"] for a, b in pairs),
        max(100 * abs(b["error"] / a["error"] - 1) for a, b in pairs),
    )


def measure() -> Report:
    report = Report("Yield fits beside RooFit")
    if not ROOFIT.exists():
        report.paragraphs.append("RooFit was not run: CMake found no ROOT.")
        return report
    run([BUILD / "examples" / "simulate_peaks"], folder=SCRATCH)
    run([BUILD / "examples" / "cleo_global_fit", "generate", "--out", "cleo.csv"], folder=SCRATCH)
    own = {name: _fit_example(name) for name in EXAMPLES}
    own["peak_fit"] = run([PROGRAMS / "peak_fit", "peak.csv"], folder=SCRATCH).json()
    other = {name: _fit_with_roofit(name) for name in own}
    differences = {name: _differences(own[name], other[name]) for name in own}
    seconds, cpu_seconds = ((own["peak_fit"][key], other["peak_fit"][key]) for key in ("seconds", "cpu_seconds"))
    report.figures = {
        "differences": differences,
        "amp_seconds": seconds[0],
        "roofit_seconds": seconds[1],
        "amp_cpu_seconds": cpu_seconds[0],
        "roofit_cpu_seconds": cpu_seconds[1],
    }
    report.paragraphs = [
        table(["fit", "values, in errors", "errors, in %"], [[name, *found] for name, found in differences.items()]),
        table(
            ["a million events, with errors, on one thread", "amp", "RooFit"],
            [["wall time", *map(duration, seconds)], ["CPU time", *map(duration, cpu_seconds)]],
        ),
    ]
    report.targets = [
        Target("RooFit's values beside amp's", max(d[0] for d in differences.values()), "at most", 0.05, "errors"),
        Target("a yield fit of a million events, beside RooFit", seconds[1] / seconds[0], "at least", 5),
        Target("the same in CPU time", cpu_seconds[1] / cpu_seconds[0], "at least", 5),
    ]
    report.errors = [f"amp's fit {name} did not converge" for name in own if not own[name]["converged"]]
    report.errors += [f"RooFit's fit {name} did not converge" for name in other if other[name]["status"] != 0]
    return report
