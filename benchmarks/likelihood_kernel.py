"""amp's NLL and gradient against the hand-written kernel."""

from report import Report, Target, table
from workloads import W1, W2, run_command, run_hand_kernel


def measure() -> Report:
    kernel = run_hand_kernel()
    hand = kernel["hand_ns"]
    report = Report("NLL and gradient, in ns a data event", {"hand_kernel": kernel})
    rows = [["hand-written kernel", hand, None]]
    for workload, key, limit in (W1, "couplings_ns", 1.25), (W2, "shapes_ns", 6):
        by_bench = run_command(["bench"], workload)[1]["gradient_ns_per_event"]
        report.figures[f"{workload.name}_bench_ns"] = by_bench
        rows.append([f"amp, {workload.name}", kernel[key], by_bench])
        for source, ns in ("`hand_kernel`", kernel[key]), ("`bench`", by_bench):
            name = f"NLL and gradient, {workload.name}, by {source}"
            report.targets.append(Target(name, ns / hand, "at most", limit, "times the hand-written kernel"))
    report.paragraphs.append(table(["", "by `hand_kernel`", "by `bench`"], rows))
    return report
