"""The peak memory of the `fit` command as the samples grow, and how fast it reads them."""

from dataclasses import replace

from report import Report, Target, duration, number, table
from workloads import W1, events_file, run_fit_command

MORE_MC = replace(W1, name="four times the Monte Carlo", mc=4 * W1.mc)
MORE_DATA = replace(W1, name="ten times the data", data=10 * W1.data)
GROWTH_TOLERANCE = 1.1


def measure() -> Report:
    base, more_mc, more_data = runs = [run_fit_command(workload) for workload in (W1, MORE_MC, MORE_DATA)]
    report = Report("Memory and reading, by `fit --starts 1` on one thread")
    rows: list[list[str | float]] = []
    for workload, finished in zip((W1, MORE_MC, MORE_DATA), runs, strict=True):
        report.figures[workload.name] = {"peak_mb": finished.peak_mb, "seconds": finished.seconds}
        rows.append([workload.name, workload.data, workload.mc, finished.peak_mb, duration(finished.seconds)])

    # With fixed shapes, more Monte Carlo events cost only their reading and their terms.
    extra_seconds = more_mc.seconds - base.seconds
    extra_bytes = events_file(MORE_MC.mc, flat=True).stat().st_size - events_file(W1.mc, flat=True).stat().st_size
    megabytes, events = extra_bytes / 1e6 / extra_seconds, (MORE_MC.mc - W1.mc) / extra_seconds
    report.figures |= {"csv_mb_per_second": megabytes, "csv_events_per_second": events}
    report.paragraphs = [
        table(["", "data", "Monte Carlo", "peak MB", "wall time"], rows),
        f"CSV is read at {number(megabytes)} MB, or {number(events)} events, a second, their terms included.",
    ]
    report.targets = [
        Target("peak memory, W1", base.peak_mb, "at most", 100, "MB"),
        Target(f"peak memory, {MORE_MC.name}", more_mc.peak_mb / base.peak_mb, "at most", GROWTH_TOLERANCE),
        Target(f"peak memory, {MORE_DATA.name}", more_data.peak_mb / base.peak_mb, "at most", 11),
    ]
    return report
