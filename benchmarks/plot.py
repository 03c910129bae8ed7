"""Draws the whole fits and the scaling of the likelihood."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from process import Json
from report import duration
from scaling import ORDERS

_SIDE_COLOURS = {"amp": "#0072b2", "JAX": "#e69f00", "laddu": "#009e73", "Laura++": "#999999"}
_ORDER_COLOURS = {"value_ns": "#56b4e9", "gradient_ns": "#0072b2", "hessian_ns": "#cc79a7"}
_MODE_LINES = {"couplings": "-", "shapes": "--"}


def _draw_fits(axes: Axes, fits: Json) -> None:
    place = 0.0
    places, labels = [], []
    for workload, sides in fits.items():
        for side, figures in sides.items():
            bar = axes.barh(place, figures["fit_seconds"], color=_SIDE_COLOURS[side])
            axes.bar_label(bar, [duration(figures["fit_seconds"])], padding=3, fontsize=8)
            places.append(place)
            labels.append(f"{workload}  {side}" if side == "amp" else side)
            place -= 1
        place -= 0.6
    seconds = [figures["fit_seconds"] for sides in fits.values() for figures in sides.values()]
    axes.set_yticks(places, labels)
    axes.set(title="Whole fit with errors, one thread", xlabel="seconds", xscale="log")
    axes.set_xlim(min(seconds) / 4, max(seconds) * 8)


def _draw_scaling(axes: Axes, scaling: Json) -> None:
    for mode, points in scaling.items():
        sizes = [point["events"] for point in points]
        for key, order in ORDERS.items():
            times = [point[key] for point in points]
            axes.plot(sizes, times, _MODE_LINES[mode], color=_ORDER_COLOURS[key], marker=".", label=f"{order}, {mode}")
    axes.set(title="amp's likelihood", xlabel="data events", ylabel="ns an event", xscale="log", yscale="log")
    axes.set_ylim(top=axes.get_ylim()[1] * 3)  # Room for the legend.
    axes.legend(ncols=2, fontsize=8, frameon=False, loc="upper right")


def draw(results: Json, path: Path) -> None:
    """A panel for each of the parts `peers` and `scaling` that `results` holds."""
    panels = {part: panel for part, panel in (("peers", _draw_fits), ("scaling", _draw_scaling)) if results.get(part)}
    if not panels:
        return
    with matplotlib.rc_context({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "amp"}):
        figure = Figure(figsize=(4.4 * len(panels), 3.3), layout="constrained")
        for index, (part, panel) in enumerate(panels.items(), start=1):
            axes = figure.add_subplot(1, len(panels), index)
            axes.spines[["top", "right"]].set_visible(False)
            panel(axes, results[part])
        figure.savefig(path, metadata={"Date": None})
