"""Two threads against one, set-up included."""

from statistics import median

from process import allowed_cpus
from report import Report, Target, duration, table
from workloads import W1, W2, Workload, run_fit_command, run_in_memory

REPEATS = 3


def _in_memory(workload: Workload, threads: int) -> float:
    figures = run_in_memory(workload, threads)
    return float(figures["setup_seconds"] + figures["fit_seconds"])


def _from_files(workload: Workload, threads: int) -> float:
    return run_fit_command(workload, threads).seconds


def measure() -> Report:
    report = Report("Two threads against one, set-up included")
    if len(allowed_cpus()) < 2:
        report.paragraphs.append("Not run: this process may use only one CPU.")
        return report
    for workload in W1, W2:
        for way, seconds_of in ("in memory", _in_memory), ("`fit` on CSV files", _from_files):
            # The two alternate, so that a drift of the machine's speed hits both alike.
            pairs = [(seconds_of(workload, 1), seconds_of(workload, 2)) for _ in range(REPEATS)]
            one, two = map(median, zip(*pairs, strict=True))
            name = f"{workload.name}, {way}"
            report.figures[name] = {"one_thread_seconds": one, "two_threads_seconds": two}
            report.targets.append(Target(f"two threads, {name}", one / two, "at least", 1.7, "times one thread"))
    rows = [[name, *map(duration, figures.values())] for name, figures in report.figures.items()]
    report.paragraphs.append(table(["", "one thread", "two threads"], rows))
    return report
