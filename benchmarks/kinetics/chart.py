#!/usr/bin/env python3
"""Draw the CSV of run.sh: the speed of the whole chemistry step under each integrator."""

import argparse
import csv
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

CELLS = "65536"
CASES = {
    "flame_1e-6": "flame, 1 µs",
    "flame_1e-5": "flame, 10 µs",
    "ignition_1e-6": "ignition, 1 µs",
    "ignition_1e-5": "ignition, 10 µs",
}
# Label and colour; the colours stay distinct under colour blindness.
SOLVERS = {
    "bdf": ("a step size for each cell (SUNBatchBDF)", "#0072b2"),
    "cvode": ("one step size for each batch (CVODE with BatchLU)", "#e69f00"),
}
BAR_HEIGHT = 0.38


def read_speeds(path: Path) -> dict[tuple[str, str], float]:
    with path.open(newline="", encoding="utf-8") as file:
        return {
            (row["case"], row["solver"]): float(row["cells_per_second"])
            for row in csv.DictReader(file)
            if row["cells"] == CELLS and row["order"] == "shuffled"
        }


def draw(speeds: dict[tuple[str, str], float], title: str) -> Figure:
    figure = Figure(figsize=(8.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for index, (solver, (label, colour)) in enumerate(SOLVERS.items()):
        places = [row + (index - 0.5) * BAR_HEIGHT for row in range(len(CASES))]
        values = [speeds[case, solver] for case in CASES]
        bars = axes.barh(places, values, BAR_HEIGHT, color=colour, label=label)
        axes.bar_label(bars, [f"{float(f'{value:.3g}'):,.0f}" for value in values], padding=4)
    axes.set_yticks(range(len(CASES)), list(CASES.values()))
    axes.invert_yaxis()
    axes.margins(x=0.13)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set(xlabel="cells per second (more is better)", title=title)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--hardware", default="one GPU")
    options = parser.parse_args()
    title = f"The chemistry step of {int(CELLS):,} GRI-Mech 3.0 cells on {options.hardware}"
    try:
        draw(read_speeds(options.results), title).savefig(options.picture, dpi=120)
    except KeyError as error:
        parser.error(f"{options.results} lacks {error}; give the output of run.sh for cuda")
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
