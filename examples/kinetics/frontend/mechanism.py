"""Loads a mechanism with Cantera, and refuses what the kinetics program cannot evaluate."""

from collections.abc import Sequence

import cantera as ct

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


def rate_type(reaction: ct.Reaction) -> str | None:
    # Cantera takes a species on both sides of a PLOG reaction for a named third body.
    with_spectator = reaction.reaction_type == "three-body-pressure-dependent-Arrhenius"
    if with_spectator and reaction.third_body is not None and reaction.third_body.name != "M":
        return "plog"
    return RATE_TYPES.get(reaction.reaction_type)


def cantera_message(error: Exception) -> str:
    """Cantera's message without its banner."""
    lines = [line for line in str(error).splitlines() if line.strip("* ")]
    return "\n".join(line for line in lines if " thrown by " not in line)


def load(file: str, phase: str = "") -> ct.Solution:
    ct.suppress_thermo_warnings()
    try:
        gas = ct.Solution(file, phase, transport_model=None)
    except (ct.CanteraError, NotImplementedError) as error:
        raise InputError(f"Cantera cannot load {file}:\n{cantera_message(error)}") from None
    check_supported(gas)
    return gas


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


def find_species(names: Sequence[str], wanted: str) -> int | None:
    """The species of that name, or the only one that differs from it in letter case alone."""
    if wanted in names:
        return names.index(wanted)
    matches = [k for k, name in enumerate(names) if name.casefold() == wanted.casefold()]
    return matches[0] if len(matches) == 1 else None
