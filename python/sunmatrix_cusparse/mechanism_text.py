"""Writes a Cantera mechanism as the kinetics library reads it, or refuses it by name."""

from collections.abc import Iterator

import cantera as ct
import numpy as np

from .cells import InputError

# Cantera's reaction types, and the case file's words for them.
RATE_TYPES = {
    "Arrhenius": "arrhenius",
    "three-body-Arrhenius": "three-body",
    "falloff-Lindemann": "lindemann",
    "falloff-Troe": "troe",
    "falloff-SRI": "sri",
    "pressure-dependent-Arrhenius": "plog",
}
BROADENING_DEFAULTS = {"troe": [0, 0, 0, 0], "sri": [0, 0, 0, 1, 0]}


def rate_type(reaction: ct.Reaction) -> str | None:
    # Cantera takes a species on both sides of a PLOG reaction for a named third body.
    with_spectator = reaction.reaction_type == "three-body-pressure-dependent-Arrhenius"
    if with_spectator and reaction.third_body is not None and reaction.third_body.name != "M":
        return "plog"
    return RATE_TYPES.get(reaction.reaction_type)


def check_supported(gas: ct.Solution) -> None:
    if gas.thermo_model != "ideal-gas":
        raise InputError(
            f"phase '{gas.name}' has the thermodynamic model '{gas.thermo_model}', and only "
            "'ideal-gas' is supported; --phase selects another phase of the file"
        )
    for species in gas.species():
        model = species.thermo.input_data["model"]
        if model != "NASA7":
            raise InputError(
                f"species '{species.name}' has {model} thermodynamics; only NASA7 is supported"
            )
    for number, reaction in enumerate(gas.reactions(), start=1):
        if rate_type(reaction) is None:
            raise InputError(
                f"reaction {number}, {reaction.equation}, has the type '{reaction.reaction_type}'; "
                f"the supported types are {', '.join(RATE_TYPES)}"
            )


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


def mechanism_lines(gas: ct.Solution) -> Iterator[str]:
    yield f"reference-pressure {_numbers(gas.reference_pressure)}"
    yield from _species_lines(gas)
    yield f"reactions {gas.n_reactions}"
    for reaction in gas.reactions():
        yield from _reaction_lines(gas, reaction)
