"""W3, the fit of D0 -> K- pi+ pi+ pi-, which no peer here runs. Its unit of time is the hand-written kernel."""

from report import Report, Target, duration, table
from workloads import W3, run_hand_kernel, run_in_memory


def measure() -> Report:
    report = Report("Four bodies, on one thread")
    if not W3.program.exists():
        report.paragraphs.append(f"Not run: there is no {W3.program.name}.")
        return report
    report.figures = figures = run_in_memory(W3)
    kernel = run_hand_kernel()
    figures["fit_in_kernel_calls"] = calls = figures["fit_seconds"] / (kernel["hand_ns"] * kernel["events"] * 1e-9)
    fit, setup, rate = figures["fit_seconds"], figures["setup_seconds"], figures["generated_per_second"]
    row = [W3.name, duration(fit), duration(setup), round(figures["evaluations"]), rate]
    report.paragraphs.append(table(["", "fit", "set-up", "evaluations", "events generated a second"], [row]))
    report.targets = [
        Target("whole fit, W3", calls, "at most", 3000, "calls of the hand-written W1 kernel"),
        Target("set-up, W3", setup, "at most", 3, "s"),
        Target("generating, W3", rate, "at least", 200_000, "events a second"),
    ]
    if not figures["converged"]:
        report.errors.append("W3: a fit of amp did not converge")
    return report
