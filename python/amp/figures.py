"""Draws the library's sketch of a plot with matplotlib: see report/marks.hpp.

A sketch is in pixels. Each of its frames becomes axes in the plot's own units, so that more can be drawn on them.
"""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import FigureBase
from matplotlib.patches import Polygon
from numpy.typing import NDArray

PIXELS_PER_INCH = 110
POINTS_PER_PIXEL = 72 / PIXELS_PER_INCH

Json = dict[str, Any]


def _points(points: list[list[float | None]]) -> NDArray[np.float64]:
    return np.array(points, float).reshape(-1, 2)


def _holds(frame: Json, mark: Json) -> bool:
    left, top, width, height = frame["area"]
    x, y = _points(mark["points"]).T
    return not np.any((x < left - 0.5) | (x > left + width + 0.5) | (y < top - 0.5) | (y > top + height + 0.5))


def _in_units(frame: Json, points: list[list[float | None]]) -> NDArray[np.float64]:
    left, top, width, height = frame["area"]
    shares = (_points(points) - [left, top + height]) / [width, -height]
    low, high = (np.array([frame["x"][end], frame["y"][end]], float) for end in ("low", "high"))
    return np.asarray(low + shares * (high - low))


def _draw_mark(axes: Axes, mark: Json, points: NDArray[np.float64]) -> None:
    size = mark["size"] * POINTS_PER_PIXEL
    if mark["kind"] == "text":
        side = {"start": "left", "middle": "center", "end": "right"}[mark["anchor"]]
        turn = {"rotation": -mark["angle"], "rotation_mode": "anchor"}
        axes.text(*points[0], mark["words"], size=size, ha=side, va="center_baseline", parse_math=False, **turn)
    elif mark["kind"] == "dots":
        axes.plot(*points.T, "o", color=mark["colour"], markersize=size, markeredgewidth=0)
    else:
        label = mark["words"].replace("$", r"\$") or None
        if mark["fill"] != "none":
            axes.fill(*points.T, facecolor=mark["fill"], linewidth=0, label=label)
            label = None
        dashes = [] if mark["dashes"] == "none" else [float(each) / mark["size"] for each in mark["dashes"].split()]
        axes.plot(
            *points.T, color=mark["colour"], linewidth=size, linestyle=(0, dashes) if dashes else "-", label=label
        )


def _draw_marks(axes: Axes, frame: Json, marks: list[Json], outline: list[list[float | None]]) -> None:
    for is_clipped in (False, True):
        cells = [mark for mark in marks if mark["kind"] == "cell" and mark["is_clipped"] == is_clipped]
        if cells:
            x0, y0, x1, y1 = _in_units(frame, [point for cell in cells for point in cell["points"]]).reshape(-1, 4).T
            corners = np.stack([x0, y0, x1, y0, x1, y1, x0, y1], axis=1).reshape(-1, 4, 2)
            tiles = PolyCollection(list(corners), color=[cell["colour"] for cell in cells], linewidth=0.3, zorder=0)
            axes.add_collection(tiles)
            if is_clipped:
                tiles.set_clip_path(Polygon(_in_units(frame, outline), transform=axes.transData))
    for mark in marks:
        if mark["kind"] != "cell":
            _draw_mark(axes, mark, _in_units(frame, mark["points"]))
    axes.set(xlim=(frame["x"]["low"], frame["x"]["high"]), ylim=(frame["y"]["low"], frame["y"]["high"]))


def _draw_frame(axes: Axes, frame: Json, sketch: Json) -> None:
    _draw_marks(axes, frame, [mark for mark in sketch["marks"] if _holds(frame, mark)], sketch["outline"])
    for axis, described in ((axes.xaxis, frame["x"]), (axes.yaxis, frame["y"])):
        axis.set_label_text(described["title"], parse_math=False)
        axis.set_tick_params(direction="in", label1On=described["numbered"])
        if not described["has_ticks"]:
            axis.set_ticks([])


def _draw_main_panel(axes: Axes, sketch: Json) -> None:
    """With the x axis of any panel below, and matplotlib's legend."""
    main = sketch["frames"][0]
    below = [each["x"] for each in sketch["frames"] if each["area"][0] == main["area"][0]]
    _draw_frame(axes, main | {"x": below[-1]}, sketch)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(fontsize="x-small", frameon=False)


def draw(sketch: Json, into: Axes | FigureBase | None) -> Axes:
    if isinstance(into, Axes):
        if not sketch["frames"]:
            raise TypeError(f"{sketch['name']!r} has no axes; draw it into a figure")
        _draw_main_panel(into, sketch)
        return into
    width, height = sketch["width"], sketch["height"]
    figure = into or plt.figure(figsize=(width / PIXELS_PER_INCH, height / PIXELS_PER_INCH))
    for frame in sketch["frames"]:
        left, top, across, down = frame["area"]
        _draw_frame(
            figure.add_axes((left / width, 1 - (top + down) / height, across / width, down / height)), frame, sketch
        )
    # Legends and scales of colour lie outside every frame.
    sheet = {"area": [0, 0, width, height], "x": {"low": 0, "high": width}, "y": {"low": 0, "high": height}}
    others = [mark for mark in sketch["marks"] if not any(_holds(frame, mark) for frame in sketch["frames"])]
    around = figure.add_axes((0, 0, 1, 1), zorder=-1, navigate=False)
    around.set_axis_off()
    _draw_marks(around, sheet, others, sketch["outline"])
    main = figure.axes[-1 - len(sketch["frames"])]
    figure.sca(main)
    return main
