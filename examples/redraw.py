"""Redraws a report's histograms with matplotlib: python3 redraw.py fit-files/histograms.json fit.pdf"""

import json
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np


def as_text(label: str) -> str:
    """A term's name is text, also where it holds a dollar sign."""
    return label.replace("$", r"\$")


def draw_mass(mass: dict[str, Any], counts: Any, pulls: Any) -> None:
    edges = np.array(mass["edges"])
    centres = (edges[1:] + edges[:-1]) / 2
    counts.errorbar(centres, mass["data"], np.sqrt(mass["data_variance"]), fmt="k.", label="data")
    counts.stairs(mass["fit"], edges, color="navy", linewidth=2, label="fit")
    counts.stairs(mass["background"], edges, color="lightgrey", fill=True, label="background")
    for component in mass["components"].values():
        counts.stairs(component["counts"], edges, label=as_text(component["label"]))
    counts.set(ylabel=mass["count_label"], xticklabels=[], xlim=edges[[0, -1]])
    pulls.stairs(np.array(mass["pulls"]["values"], dtype=float), mass["pulls"]["edges"], fill=True)
    pulls.set(xlabel=mass["label"], ylabel="Pull", xlim=edges[[0, -1]])


def draw_dalitz(dalitz: dict[str, Any], axes: Any) -> None:
    x, y = dalitz["axes"]
    axes.pcolormesh(x["edges"], y["edges"], np.ma.masked_equal(dalitz["fit"], 0).T)
    axes.set(xlabel=x["label"], ylabel=y["label"], title="fit")


def main() -> None:
    histograms = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    masses = histograms["masses"]
    figure = plt.figure(figsize=(4.5 * (len(masses) + 1), 4.5), layout="constrained")
    grid = figure.add_gridspec(2, len(masses) + 1, height_ratios=[4, 1])
    for column, mass in enumerate(masses):
        draw_mass(mass, figure.add_subplot(grid[0, column]), figure.add_subplot(grid[1, column]))
    draw_dalitz(histograms["dalitz"], figure.add_subplot(grid[:, -1]))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside left center")
    figure.savefig(sys.argv[2])


if __name__ == "__main__":
    main()
