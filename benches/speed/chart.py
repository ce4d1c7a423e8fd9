"""The chart of docs/speed.md, drawn from the tables of that page."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from tables import DECODER, Table, speedups

TITLES: dict[str | tuple[str, ...], str] = {
    "Speed-up": "Operators, against the fastest form in PyTorch",
    DECODER: "The decoder, against llama.cpp",
    "Emulator / PyTorch": "Operators on the emulator, against PyTorch on the CPU",
    "Emulator / CPU": "A stock model on the emulator, against the same on the CPU",
    "Ours / torch_npu": "A launch from PyTorch, against torch_npu",
}
"""The tables that get a panel, by how the title of their column of ratios starts."""
ROW_INCHES = 0.2


def _panel(axes: Axes, title: str, table: Table) -> None:
    rows = [speedups(row) for row in table.rows]
    columns = [column for column in table.alignments if any(column in row for row in rows)]
    height = 0.8 / len(columns)
    for index, column in enumerate(columns):
        bars = [(place, row[column]) for place, row in enumerate(rows) if column in row]
        centres = [place - 0.4 + (index + 0.5) * height for place, _ in bars]
        # On a logarithmic axis, bars start at "as fast as the peer".
        axes.barh(centres, [ratio - 1 for _, ratio in bars], height, left=1, label=column)
    if all(row.get("Target", "").endswith("x") for row in table.rows):
        targets = [float(row["Target"].removesuffix("x")) for row in table.rows]
        axes.scatter(targets, range(len(rows)), 100, "k", marker="|", label="Target")
    if len(axes.get_legend_handles_labels()[0]) > 1:
        axes.legend(loc="upper right", fontsize=8, frameon=False)
    names = ["  ".join(table.name(row)).replace("`", "") for row in table.rows]
    axes.set_yticks(range(len(rows)), names, fontsize=7)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_title(title, fontsize=9, loc="left")
    axes.set_xscale("log")
    axes.use_sticky_edges = False
    axes.xaxis.set_major_locator(LogLocator(2))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.tick_params("x", labelbottom=True, labelsize=8)
    axes.minorticks_off()
    axes.set_axisbelow(True)
    axes.grid(axis="x", alpha=0.3)


def draw(tables: list[Table], path: Path) -> None:
    panels = [
        (title, table)
        for start, title in TITLES.items()
        for table in tables
        if any(column.startswith(start) for row in table.rows for column in speedups(row))
    ]
    heights = [len(table.rows) + 0.5 for _, table in panels]
    size = (9, ROW_INCHES * sum(heights) + 0.6 * len(panels) + 0.4)
    figure = Figure(figsize=size, layout="constrained")
    grid = figure.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)
    for axes, (title, table) in zip(grid[:, 0], panels, strict=True):
        _panel(axes, title, table)
    figure.supxlabel("Our speed over the peer's, on a CPU", fontsize=9)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "speed"}):
        figure.savefig(path, metadata={"Date": None})
