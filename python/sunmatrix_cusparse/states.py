"""The three forms in which Reactors.advance takes its states."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import arrays
from .arrays import Shape, View
from .cells import InputError, Reals
from .report import States


@dataclass(frozen=True)
class StateViews:
    shape: Shape
    temperature: View
    density: View
    mass_fractions: View


def view_states(states: Any, species: int) -> StateViews:
    return (_separate if isinstance(states, tuple) else _table)(states, species)


def _table(table: Any, species: int) -> StateViews:
    shape = arrays.shape_of(table, "states")
    if shape[-1:] != (species + 2,):
        raise InputError(
            f"states has the shape {shape}, but its last axis must hold {species + 2} numbers: "
            f"the temperature, the density and the mass fractions of {species} species"
        )
    view = arrays.writable(table, "states", shape[:-1], shape[-1:])
    parts = view.columns_from(0, 1), view.columns_from(1, 1), view.columns_from(2, species)
    return StateViews(shape[:-1], *parts)


def _separate(states: tuple[Any, ...], species: int) -> StateViews:
    if len(states) != 3:
        raise InputError(f"a tuple of states must be (T, density, Y), but has {len(states)} items")
    shape = arrays.shape_of(states[0], "T")
    views = {
        "T": arrays.writable(states[0], "T", shape),
        "density": arrays.writable(states[1], "density", shape),
        "Y": arrays.writable(states[2], "Y", shape, (species,)),
    }
    for first, second in itertools.combinations(views, 2):
        if arrays.overlap(views[first], views[second]):
            raise InputError(f"{first} and {second} share their memory")
    return StateViews(shape, *views.values())


@contextmanager
def _by_mass(solutions: Any) -> Iterator[None]:
    """On a molar basis, Cantera's densities are in kmol/m³."""
    basis, solutions.basis = solutions.basis, "mass"
    try:
        yield
    finally:
        solutions.basis = basis


def read_solutions(solutions: Any, names: list[str], weights: Reals) -> States:
    """Copies the states out of a SolutionArray, which does not expose its memory."""
    theirs = solutions.species_names
    if len(theirs) != len(names):
        raise InputError(
            f"the SolutionArray has {len(theirs)} species, but the mechanism has {len(names)}"
        )
    same_weight = np.isclose(solutions.molecular_weights, weights, rtol=1e-3, atol=0)
    for k, name in enumerate(names):
        if (name and name != theirs[k]) or not same_weight[k]:  # old files hold no names
            raise InputError(
                f"the SolutionArray belongs to another mechanism: its species {k} is "
                f"'{theirs[k]}', not '{name}' with {weights[k]:g} kg/kmol"
            )
    if (model := solutions._phase.thermo_model) != "ideal-gas":
        raise InputError(f"the SolutionArray's phase is '{model}', not 'ideal-gas'")
    # Cantera does not load again the entry that it loaded last, even if the phase has been changed
    # since. A new view of all entries has loaded none.
    shape = solutions.shape
    with _by_mass(solutions):
        rows = solutions[np.ones(shape, bool)].TDY
    return States(*(values.reshape(shape + values.shape[1:]) for values in rows))


def write_solutions(solutions: Any, states: States, advanced: NDArray[np.bool_]) -> None:
    with _by_mass(solutions):
        if advanced.all():
            solutions.TDY = states
        elif advanced.any():
            solutions[advanced].TDY = [values[advanced] for values in states]
