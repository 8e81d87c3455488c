"""Writes a Cantera mechanism as the kinetics library reads it, or refuses it by name.

docs/mechanisms.md defines the text, which is that of version 2.
"""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import cantera as ct
import numpy as np

from .cells import InputError

THERMO_MODELS = ("NASA7", "NASA9")
# Cantera's rate types without "three-body-", and the file's words for them.
RATE_TYPES = {
    "Arrhenius": "arrhenius",
    "falloff-Lindemann": "lindemann",
    "falloff-Troe": "troe",
    "falloff-SRI": "sri",
    "falloff-Tsang": "tsang",
    "chemically-activated-Lindemann": "activated-lindemann",
    "chemically-activated-Troe": "activated-troe",
    "chemically-activated-SRI": "activated-sri",
    "chemically-activated-Tsang": "activated-tsang",
    "pressure-dependent-Arrhenius": "plog",
    "Chebyshev": "chebyshev",
    "linear-Burke": "linear-burke",
}
BY_PRESSURE = ("plog", "chebyshev", "linear-burke")
BROADENING_DEFAULTS = {"Troe": [0, 0, 0, 0], "SRI": [0, 0, 0, 1, 0], "Tsang": [0, 0]}


def _reactions(gas: ct.Solution) -> list[ct.Reaction]:
    return [] if gas.kinetics_model == "none" else gas.reactions()


def _multiplying_body(reaction: ct.Reaction) -> ct.ThirdBody | None:
    """The third body whose concentration multiplies the rate. One in parentheses does not."""
    body = reaction.third_body
    return body if body is not None and body.mass_action else None


def _rate_type(reaction: ct.Reaction) -> str | None:
    word = RATE_TYPES.get(reaction.reaction_type.removeprefix("three-body-"))
    body = _multiplying_body(reaction)
    if body is None or word is None:
        return word
    if word == "arrhenius":
        return "three-body"
    return word if word in BY_PRESSURE and body.name != "M" else None


def check_supported(gas: ct.Solution) -> None:
    if gas.thermo_model != "ideal-gas":
        raise InputError(
            f"phase '{gas.name}' has the thermodynamic model '{gas.thermo_model}', and only "
            "'ideal-gas' is supported; choose another phase of the file"
        )
    for species in gas.species():
        model = species.thermo.input_data["model"]
        if model not in THERMO_MODELS:
            raise InputError(
                f"species '{species.name}' has {model} thermodynamics; only "
                f"{' and '.join(THERMO_MODELS)} are supported"
            )
    for number, reaction in enumerate(_reactions(gas), start=1):
        if _rate_type(reaction) is not None:
            continue
        known = reaction.reaction_type.removeprefix("three-body-") in RATE_TYPES
        reason = (
            "which cannot be multiplied by its third body"
            if known
            else f"and the supported types are three-body, {', '.join(RATE_TYPES)}"
        )
        raise InputError(
            f"reaction {number}, {reaction.equation}, has the type '{reaction.reaction_type}', "
            + reason
        )


def _numbers(*values: float) -> str:
    return " ".join(repr(float(value)) for value in values)


def _arrhenius(rate: ct.Arrhenius | ct.ArrheniusRate, scale: float) -> str:
    activation = rate.activation_energy / ct.gas_constant
    return _numbers(scale * rate.pre_exponential_factor, rate.temperature_exponent, activation)


def _species_lines(gas: ct.Solution) -> Iterator[str]:
    yield f"species {gas.n_species}"
    for species, weight in zip(gas.species(), gas.molecular_weights, strict=True):
        start = f"{quote(species.name, safe='()+*,')} {_numbers(weight)}"
        thermo = species.thermo.input_data
        ends, fits = thermo["temperature-ranges"], thermo["data"]
        if thermo["model"] == "NASA7":
            yield f"{start} nasa7 {_numbers(ends[1], *fits[0], *fits[-1])}"
            continue
        yield f"{start} nasa9 {len(fits)}"
        for end, fit in zip(ends[1:], fits, strict=True):
            yield f"  {_numbers(end, *fit)}"


def _participant_lines(gas: ct.Solution, reaction: ct.Reaction) -> Iterator[str]:
    reactants, products = reaction.reactants, reaction.products
    orders = reactants | reaction.orders
    spectator = _multiplying_body(reaction)
    if spectator is not None and _rate_type(reaction) in BY_PRESSURE:
        for table in (reactants, products, orders):
            table[spectator.name] = table.get(spectator.name, 0) + 1
    names = orders | products
    yield f"  participants {len(names)}"
    for name in names:
        amounts = (table.get(name, 0) for table in (reactants, products, orders))
        yield f"    {gas.species_index(name)} {_numbers(*amounts)}"


def _third_body_lines(gas: ct.Solution, third_body: ct.ThirdBody | None) -> Iterator[str]:
    if third_body is None:
        return
    # A mechanism may give efficiencies for species that this phase leaves out.
    known = set(gas.species_names)
    efficiencies = {name: value for name, value in third_body.efficiencies.items() if name in known}
    yield f"  default-efficiency {_numbers(third_body.default_efficiency)}"
    yield f"  efficiencies {len(efficiencies)}"
    for name, value in efficiencies.items():
        yield f"    {gas.species_index(name)} {_numbers(value)}"


def _falloff_lines(
    gas: ct.Solution, rate: ct.FalloffRate, third_body: ct.ThirdBody | None, scale: float
) -> Iterator[str]:
    yield f"  rate {_arrhenius(rate.high_rate, scale)}"
    yield from _third_body_lines(gas, third_body)
    yield f"  low-pressure-rate {_arrhenius(rate.low_rate, scale)}"
    if rate.sub_type in BROADENING_DEFAULTS:
        given = list(rate.falloff_coeffs)
        yield f"  broadening {_numbers(*given, *BROADENING_DEFAULTS[rate.sub_type][len(given) :])}"


def _chebyshev_lines(rate: ct.ChebyshevRate, scale: float) -> Iterator[str]:
    coefficients = np.array(rate.data)
    coefficients[0, 0] += np.log10(scale) if scale > 0 else -1000
    yield f"  temperature-range {_numbers(*rate.temperature_range)}"
    yield f"  pressure-range {_numbers(*rate.pressure_range)}"
    yield f"  coefficients {len(coefficients)} {len(coefficients[0])}"
    for row in coefficients:
        yield f"    {_numbers(*row)}"


def _collider_rate_lines(gas: ct.Solution, entry: dict[str, Any], scale: float) -> Iterator[str]:
    """The rate with one collider of a linear-Burke reaction. Its numbers are in SI units."""

    def arrhenius(term: dict[str, float]) -> Any:  # Cantera's stubs ask for the wrong class
        return ct.Arrhenius(term["A"], term["b"], term["Ea"])

    rate: ct.ReactionRate
    if "rate-constants" in entry:
        word = "plog"
        rate = ct.PlogRate([(term["P"], arrhenius(term)) for term in entry["rate-constants"]])
    elif "Troe" in entry:
        word = "troe"
        rate = ct.TroeRate(
            low=arrhenius(entry["low-P-rate-constant"]),
            high=arrhenius(entry["high-P-rate-constant"]),
            falloff_coeffs=[entry["Troe"].get(key, 0) for key in ("A", "T3", "T1", "T2")],
        )
    elif "data" in entry:
        word = "chebyshev"
        rate = ct.ChebyshevRate(entry["temperature-range"], entry["pressure-range"], entry["data"])
    else:
        yield "  reference"
        return
    yield f"  {word}"
    yield from _rate_lines(gas, rate, None, scale)


def _linear_burke_lines(gas: ct.Solution, rate: ct.ReactionRate, scale: float) -> Iterator[str]:
    parameters: dict[str, Any] = dict(rate.input_data)
    reference, *others = parameters["colliders"]
    others = [entry for entry in others if entry["name"] in gas.species_names]
    yield from _collider_rate_lines(gas, reference, scale)
    yield f"  colliders {len(others)}"
    for entry in others:
        efficiency = entry["efficiency"]
        numbers = _numbers(efficiency["A"], efficiency["b"], efficiency["Ea"] / ct.gas_constant)
        yield f"    {gas.species_index(entry['name'])} {numbers}"
        yield from _collider_rate_lines(gas, entry, scale)


def _rate_lines(
    gas: ct.Solution, rate: ct.ReactionRate, third_body: ct.ThirdBody | None, scale: float
) -> Iterator[str]:
    """The sections after the participants, for `scale` times the rate."""
    if isinstance(rate, ct.ArrheniusRate):
        yield f"  rate {_arrhenius(rate, scale)}"
        yield from _third_body_lines(gas, third_body)
    elif isinstance(rate, ct.FalloffRate):
        yield from _falloff_lines(gas, rate, third_body, scale)
    elif isinstance(rate, ct.PlogRate):
        yield f"  pressures {len(rate.rates)}"
        for pressure, term in rate.rates:
            yield f"    {_numbers(pressure)} {_arrhenius(term, scale)}"
    elif isinstance(rate, ct.ChebyshevRate):
        yield from _chebyshev_lines(rate, scale)
    else:
        yield from _linear_burke_lines(gas, rate, scale)


def mechanism_lines(gas: ct.Solution) -> Iterator[str]:
    """From the reference pressure to the last reaction. The rates include their multipliers."""
    reactions = _reactions(gas)
    yield f"reference-pressure {_numbers(gas.reference_pressure)}"
    yield from _species_lines(gas)
    yield f"reactions {len(reactions)}"
    for index, reaction in enumerate(reactions):
        scale = gas.multiplier(index)
        if not 0 <= scale < np.inf:
            raise InputError(
                f"reaction {index + 1}, {reaction.equation}, has the multiplier {scale}, "
                "which must be finite and not negative"
            )
        direction = "reversible" if reaction.reversible else "irreversible"
        yield f"{_rate_type(reaction)} {direction}  # {ascii(reaction.equation)}"
        yield from _participant_lines(gas, reaction)
        yield from _rate_lines(gas, reaction.rate, reaction.third_body, scale)
