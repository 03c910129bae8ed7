"""A bound model of five terms, against the same physics by hand."""

from process import run
from report import Report, Target, table
from workloads import PROGRAMS

_CALLS = {
    "by_hand": "by hand",
    "value": "one event",
    "gradient": "with its gradient",
    "span": "in a span",
    "floats": "in a span of floats",
}


def measure() -> Report:
    times = run([PROGRAMS / "one_event"]).json()
    rows = [[name, times[key]] for key, name in _CALLS.items()]
    report = Report("One event, in ns", times, [table(["", "time"], rows)])
    report.targets = [
        Target("One event over the code by hand", times["value"] / times["by_hand"], "at most", 1.2),
        Target("Its gradient over its value", times["gradient"] / times["value"], "at most", 4),
        Target("An event of a span over the code by hand", times["span"] / times["by_hand"], "at most", 0.25),
    ]
    if not times["difference"] < 1e-12:
        report.errors.append(f"the bound model is {times['difference']} off the code by hand")
    return report
