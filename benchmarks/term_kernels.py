"""The cost of each lineshape and spin factor."""

from process import run
from report import Report, table
from scaling import ORDERS
from workloads import PROGRAMS


def measure() -> Report:
    figures = run([PROGRAMS / "kernels"]).json()
    rows = [[name, *map(times.get, ORDERS)] for name, times in figures.items()]
    return Report("Lineshapes and spin factors, in ns an event", figures, [table(["", *ORDERS.values()], rows)])
