"""Plots ignition delays over temperature, pressure and mixture, beside Cantera's."""

import argparse
import time
from pathlib import Path

import cantera as ct
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from sunmatrix_cusparse import Reactors

Reals = NDArray[np.float64]

ATMOSPHERES = np.array([1, 3, 10, 30])
EQUIVALENCE_RATIOS = np.array([0.5, 1, 2])
RISE = 400  # a mixture has ignited once it is this many kelvin hotter
TIMES = np.geomspace(1e-7, 1, 71)
CHECKED_TEMPERATURES = 6


def fresh_mixtures(gas: ct.Solution, fuel: str, temperatures: Reals) -> ct.SolutionArray:
    """The axes are the equivalence ratio, the pressure and the temperature."""
    states = ct.SolutionArray(gas, (len(EQUIVALENCE_RATIOS), len(ATMOSPHERES), len(temperatures)))
    states.TP = temperatures, ATMOSPHERES[:, None] * ct.one_atm
    states.set_equivalence_ratio(EQUIVALENCE_RATIOS[:, None, None], fuel, "O2:1,N2:3.76")
    return states


def ignition_delays(reactors: Reactors, states: ct.SolutionArray) -> Reals:
    """NaN for a reactor that has not ignited by the last of TIMES."""
    table = np.column_stack([values.reshape(states.size, -1) for values in states.TDY])
    cells, threshold = np.arange(len(table)), table[:, 0] + RISE

    # One pass finds the two output times between which each reactor ignites.
    history = reactors.advance(table.copy(), TIMES[-1], times=[0, *TIMES], progress=True).history
    assert history is not None
    hot = history.T - table[:, 0] > RISE
    ignites, last_cool = hot.any(axis=0), np.maximum(hot.argmax(axis=0) - 1, 0)
    table = np.column_stack([values[last_cool, cells] for values in history])
    start, width = np.r_[0, TIMES][last_cool], np.diff(np.r_[0, TIMES])[last_cool]

    # Bisection narrows that down, with a time step for each reactor.
    for _ in range(8):
        width = width / 2
        trial = table.copy()
        reactors.advance(trial, width, mask=ignites)
        cool = trial[:, 0] <= threshold
        table[cool], start[cool] = trial[cool], (start + width)[cool]
    return np.where(ignites, start + width / 2, np.nan).reshape(states.shape)


def cantera_delay(gas: ct.Solution) -> float:
    threshold = gas.T + RISE
    reactor = ct.IdealGasConstPressureReactor(gas, clone=True)
    network = ct.ReactorNet([reactor])
    while network.time < TIMES[-1]:
        before = network.time, reactor.T
        network.step()
        if threshold < reactor.T:
            return float(np.interp(threshold, [before[1], reactor.T], [before[0], network.time]))
    return np.nan


def draw(path: Path, temperatures: Reals, ours: Reals, checked: Reals, cantera: Reals) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    figure.suptitle(f"{ours.size:,} reactors. Lines: sunmatrix_cusparse. Circles: Cantera.")
    panels = figure.subplots(1, len(EQUIVALENCE_RATIOS), sharey=True)
    for i, (axes, ratio) in enumerate(zip(panels, EQUIVALENCE_RATIOS, strict=True)):
        for j, pressure in enumerate(ATMOSPHERES):
            axes.semilogy(1000 / temperatures, ours[i, j], f"C{j}", label=f"{pressure} atm")
            axes.semilogy(1000 / checked, cantera[i, j], f"oC{j}", mfc="none")
        axes.set(title=f"Equivalence ratio {ratio:g}", xlabel="1000 K / T")
    panels[0].set_ylabel("Ignition delay at constant pressure (s)")
    panels[0].legend(frameon=False)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mechanism", default="h2o2.yaml")
    parser.add_argument("--fuel", default="H2")
    parser.add_argument("--temperatures", type=int, default=200, help="for each of 12 curves")
    parser.add_argument("--output", type=Path, default="ignition_delay.png")
    options = parser.parse_args()

    gas = ct.Solution(options.mechanism, transport_model=None)
    temperatures = 1 / np.linspace(1 / 1600, 1 / 900, options.temperatures)
    states = fresh_mixtures(gas, options.fuel, temperatures)
    reactors = Reactors(gas, constant="pressure", rtol=1e-7, atol=1e-15)
    start = time.perf_counter()
    ours = ignition_delays(reactors, states)
    print(f"{ours.size} reactors in {time.perf_counter() - start:.2f} s ({reactors.backend})")

    checked = np.unique(np.linspace(0, len(temperatures) - 1, CHECKED_TEMPERATURES).astype(int))
    temperature, density, fractions = fresh_mixtures(gas, options.fuel, temperatures[checked]).TDY
    cantera = np.empty(temperature.shape)
    for index in np.ndindex(cantera.shape):
        gas.TDY = float(temperature[index]), float(density[index]), fractions[index]
        cantera[index] = cantera_delay(gas)
    difference = np.nanmax(np.abs(ours[..., checked] / cantera - 1))
    print(f"Largest difference from Cantera in {cantera.size} of them: {difference:.2%}")
    draw(options.output, temperatures, ours, temperatures[checked], cantera)
    print(f"Plot: {options.output}")


if __name__ == "__main__":
    main()
