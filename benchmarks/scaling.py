"""The cost of the likelihood against the size of the data sample."""

from dataclasses import replace

from report import Report, table
from workloads import W1, W2, run_in_memory

SIZES = [10**power for power in range(3, 8)]
MODES = {"couplings": W1, "shapes": W2}
ORDERS = {"value_ns": "value", "gradient_ns": "gradient", "hessian_ns": "Hessian"}


def measure() -> Report:
    figures = {
        mode: [{"events": size, **run_in_memory(replace(workload, data=size, fits=0))} for size in SIZES]
        for mode, workload in MODES.items()
    }
    header = ["data events", *(f"{mode}: {order}" for mode in MODES for order in ORDERS.values())]
    rows = [[size, *(figures[mode][i][key] for mode in MODES for key in ORDERS)] for i, size in enumerate(SIZES)]
    return Report("The likelihood, in ns a data event", figures, [table(header, rows)])
