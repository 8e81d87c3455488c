#!/usr/bin/env python3
"""Draw the CSV of scripts/bench: each solver's time for one Setup and ten Solves."""

import argparse
import csv
from pathlib import Path

from matplotlib.figure import Figure

SOLVES_PER_SETUP = 10
# Label, marker and colour; the colours stay distinct under colour blindness.
STYLES = {
    "floor": ("memory floor", "|", "#555555"),
    "batchlu": ("BatchLU", "o", "#0072b2"),
    "interleaved": ("interleaved", "X", "#000000"),
    "cublas": ("cuBLAS", "s", "#009e73"),
    "magma": ("MAGMA", "D", "#e69f00"),
    "micm": ("MICM", "*", "#8c564b"),
    "ginkgo": ("Ginkgo", "h", "#999999"),
    "cudss": ("cuDSS", "^", "#cc79a7"),
    "qr": ("cuSOLVER QR", "v", "#d55e00"),
    "klu": ("KLU", "P", "#56b4e9"),
}

# For each workload and batch size, each solver's microseconds.
Cycles = dict[tuple[str, int], dict[str, float]]


def read_cycles(paths: list[Path]) -> Cycles:
    """Several runs may share a file, each with its header. The last row of a solver counts."""
    cycles: Cycles = {}
    for path in paths:
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = csv.DictReader(file)
            for row in rows:
                if row.get("solver") == "solver":
                    continue
                try:
                    time = float(row["setup_us"]) + SOLVES_PER_SETUP * float(row["solve_us"])
                    batch = cycles.setdefault((row["workload"], int(row["blocks"])), {})
                    batch[row["solver"]] = time
                except (KeyError, TypeError, ValueError) as error:
                    where = f"{path}, line {rows.line_num}"
                    raise ValueError(f"{where}: not a row of scripts/bench") from error
    if not cycles:
        raise ValueError("there are no rows to draw")
    return cycles


def speed_up(times: dict[str, float]) -> str:
    """The fastest peer's cycle over ours."""
    peers = [time for name, time in times.items() if name not in ("batchlu", "floor")]
    return f"{min(peers) / times['batchlu']:.1f}×" if peers and "batchlu" in times else ""


def draw(cycles: Cycles, title: str) -> Figure:
    figure = Figure(figsize=(9, 1.8 + 0.38 * len(cycles)), layout="constrained")
    axes = figure.subplots()
    for name, (label, marker, colour) in STYLES.items():
        points = [
            (times[name] / 1e3, y) for y, times in enumerate(cycles.values()) if name in times
        ]
        if points:
            milliseconds, heights = zip(*points, strict=True)
            axes.plot(milliseconds, heights, marker, color=colour, label=label, markersize=8)

    ticks = range(len(cycles))
    names = [f"{workload}, {blocks:,} blocks" for workload, blocks in cycles]
    axes.set_yticks(ticks, names, parse_math=False)
    axes.set_ylim(len(cycles) - 0.5, -0.5)
    axes.set_xscale("log")
    axes.set_xlabel(f"milliseconds for one Setup and {SOLVES_PER_SETUP} Solves (less is better)")
    axes.set_title(title, parse_math=False)
    axes.grid(color="#e5e5e5")
    ratios = axes.secondary_yaxis("right")
    ratios.set_ticks(ticks, [speed_up(times) for times in cycles.values()])
    ratios.set_ylabel("BatchLU's lead over the fastest other solver")
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", nargs="+", type=Path, help="output of scripts/bench")
    parser.add_argument("--output", required=True, help="an .svg, .png or .pdf file")
    parser.add_argument("--title", default="", help="for example, the hardware")
    args = parser.parse_args()
    try:
        draw(read_cycles(args.csv), args.title).savefig(args.output, dpi=150)
    except (OSError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
