"""Writes the kinetics program's case file, and reads its result file."""

from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import cantera as ct
import numpy as np

from .cells import Cells, replacing
from .mechanism import rate_type

CASE_HEADER = "kinetics-case 1"
RESULT_HEADER = "kinetics-result 1"
BROADENING_DEFAULTS = {"troe": [0, 0, 0, 0], "sri": [0, 0, 0, 1, 0]}


def _numbers(*values: float) -> str:
    return " ".join(repr(float(value)) for value in values)


def _arrhenius(rate: ct.Arrhenius | ct.ArrheniusRate) -> str:
    activation = rate.activation_energy / ct.gas_constant
    return _numbers(rate.pre_exponential_factor, rate.temperature_exponent, activation)


def _species_lines(gas: ct.Solution) -> Iterator[str]:
    yield f"species {gas.n_species}"
    for species, weight in zip(gas.species(), gas.molecular_weights, strict=True):
        midpoint, high, low = np.split(species.thermo.coeffs, [1, 8])
        yield f"{_numbers(weight, *midpoint, *low, *high)}  # {ascii(species.name)}"


def _participant_lines(gas: ct.Solution, reaction: ct.Reaction) -> Iterator[str]:
    reactants, products = reaction.reactants, reaction.products
    orders = reactants | reaction.orders
    if rate_type(reaction) == "plog" and reaction.third_body is not None:
        spectator = reaction.third_body.name
        for table in (reactants, products, orders):
            table[spectator] = table.get(spectator, 0) + 1
    names = orders | products
    yield f"  participants {len(names)}"
    for name in names:
        amounts = (table.get(name, 0) for table in (reactants, products, orders))
        yield f"    {gas.species_index(name)} {_numbers(*amounts)}"


def _third_body_lines(gas: ct.Solution, third_body: ct.ThirdBody) -> Iterator[str]:
    # A mechanism may give efficiencies for species that this phase leaves out.
    known = set(gas.species_names)
    efficiencies = {name: value for name, value in third_body.efficiencies.items() if name in known}
    yield f"  default-efficiency {_numbers(third_body.default_efficiency)}"
    yield f"  efficiencies {len(efficiencies)}"
    for name, value in efficiencies.items():
        yield f"    {gas.species_index(name)} {_numbers(value)}"


def _reaction_lines(gas: ct.Solution, reaction: ct.Reaction) -> Iterator[str]:
    kind, rate = rate_type(reaction), reaction.rate
    direction = "reversible" if reaction.reversible else "irreversible"
    yield f"{kind} {direction}  # {ascii(reaction.equation)}"
    yield from _participant_lines(gas, reaction)
    if isinstance(rate, ct.PlogRate):
        yield f"  pressures {len(rate.rates)}"
        for pressure, term in rate.rates:
            yield f"    {_numbers(pressure)} {_arrhenius(term)}"
        return
    assert isinstance(rate, ct.ArrheniusRate | ct.FalloffRate)
    yield f"  rate {_arrhenius(rate.high_rate if isinstance(rate, ct.FalloffRate) else rate)}"
    if reaction.third_body is not None:
        yield from _third_body_lines(gas, reaction.third_body)
    if isinstance(rate, ct.FalloffRate):
        yield f"  low-pressure-rate {_arrhenius(rate.low_rate)}"
        if kind in BROADENING_DEFAULTS:
            given = list(rate.falloff_coeffs)
            yield f"  broadening {_numbers(*given, *BROADENING_DEFAULTS[kind][len(given) :])}"


def _write_cells(file: TextIO, cells: Cells) -> None:
    file.write(f"cells {len(cells)}\n")
    np.savetxt(file, cells.table, fmt="%.17g")


def write_case(path: Path, gas: ct.Solution, cells: Cells, time_step: float) -> None:
    lines = [CASE_HEADER, f"time-step {_numbers(time_step)}"]
    lines.append(f"reference-pressure {_numbers(gas.reference_pressure)}")
    lines.extend(_species_lines(gas))
    lines.append(f"reactions {gas.n_reactions}")
    for reaction in gas.reactions():
        lines.extend(_reaction_lines(gas, reaction))
    with replacing(path) as file:
        file.writelines(f"{line}\n" for line in lines)
        _write_cells(file, cells)


def write_result(path: Path, cells: Cells) -> None:
    with replacing(path) as file:
        file.write(f"{RESULT_HEADER}\n")
        _write_cells(file, cells)


def read_result(path: Path) -> Cells:
    with path.open(encoding="ascii") as file:
        if file.readline().strip() != RESULT_HEADER:
            raise ValueError(f"{path} does not start with '{RESULT_HEADER}'")
        return Cells(np.loadtxt(file, skiprows=1, ndmin=2))
