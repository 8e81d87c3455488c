"""Writes bench_kinetics' case and Cantera's answer to it, and times Cantera on one core.

Run with python/ on PYTHONPATH.
"""

import argparse
import time
from pathlib import Path

from sunmatrix_cusparse import case_file, mechanism, reference

# The kinetics program's default tolerances for time steps up to 1e-5 s.
RELATIVE_TOLERANCE = 1e-7
ABSOLUTE_TOLERANCE = 1e-13


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path)
    parser.add_argument("result", type=Path)
    parser.add_argument("--mechanism", default="gri30.yaml")
    parser.add_argument("--phase", default="")
    parser.add_argument("--fuel", default="CH4")
    parser.add_argument("--cells", type=int, default=256)
    parser.add_argument("--dt", type=float, default=1e-5)
    options = parser.parse_args()

    gas = mechanism.load(options.mechanism, options.phase)
    cells = reference.ignition_cells(gas, options.fuel, options.cells)
    case_file.write_case(options.case, gas, cells, options.dt)
    converged = reference.advance(gas, cells, options.dt)
    case_file.write_result(options.result, converged)

    start = time.process_time()
    usual = reference.advance(gas, cells, options.dt, RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE)
    seconds = time.process_time() - start
    deviation = reference.Deviation.between(usual, converged)
    print(
        f"Cantera, one cell at a time at the same tolerances: {len(cells) / seconds:.0f} cells per "
        f"second, within {deviation.temperature:.2g} K and {deviation.mass_fraction:.2g}"
    )


if __name__ == "__main__":
    main()
