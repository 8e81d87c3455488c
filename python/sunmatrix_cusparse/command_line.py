"""The options of the command `sunmatrix-cusparse`, and its error messages."""

import argparse
import math
import sys
from pathlib import Path

from .cells import InputError, check_output_path
from .native import BACKENDS, CONSTANTS, INTEGRATORS

ADVANCE = "Advances reacting cells by one time step, and checks a sample against Cantera."
CONVERT = "Writes a Cantera mechanism as the file that the C library loads."


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above zero")
    return int(text)


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a number above zero")


def _add_advance_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--mechanism", metavar="FILE", default="gri30.yaml", help="Cantera YAML (gri30.yaml)")
    add("--phase", metavar="NAME", default="", help="an ideal-gas phase (the file's first)")
    add("--fuel", metavar="X", help="a species, or a blend like CH4:9,H2:1 (CH4, or else H2)")
    add("--states", metavar="IN.csv", type=Path, help="the cells (spread over an ignition)")
    add("--cells", metavar="N", type=_count, help="how many (2048, or all of --states)")
    add("--dt", metavar="SECONDS", type=_positive, default=1e-5, help="the time step (1e-5)")
    add("--constant", choices=CONSTANTS, default="volume", help="what each cell keeps (volume)")
    add("--isothermal", action="store_true", help="hold the temperature fixed (adiabatic)")
    add("--integrator", choices=INTEGRATORS, default="bdf", help="(bdf: each cell its own steps)")
    add("--rtol", metavar="X", type=_positive, help="relative tolerance (1e-7; less if dt is long)")
    add("--atol", metavar="X", type=_positive, help="absolute tolerance (1e-13; likewise)")
    add("--max-steps", metavar="N", type=_count, help="the most steps for one cell (100000)")
    add("--backend", choices=BACKENDS, default="auto", help="(a GPU if found)")
    add("--output", metavar="OUT.csv", type=Path, help="the result (cells.csv in the work folder)")
    add("--partial", action="store_true", help="write it even if cells fail, with their status")
    add("--ranks", metavar="N", type=_count, help="run this many processes under mpirun")


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="sunmatrix-cusparse", allow_abbrev=False)
    add = parser.add_subparsers(dest="command", required=True).add_parser
    advance = add("advance", help=ADVANCE, description=ADVANCE, allow_abbrev=False)
    advance.epilog = "With no options, both integrators advance the same cells."
    advance.set_defaults(compare=len(arguments) == 1)
    _add_advance_options(advance)
    convert = add("convert", help=CONVERT, description=CONVERT, allow_abbrev=False)
    convert.add_argument("mechanism", metavar="IN.yaml", help="a path, or one of Cantera's files")
    convert.add_argument("output", metavar="OUT.mech", type=Path)
    convert.add_argument("--phase", metavar="NAME", default="", help="(the file's first)")
    return parser.parse_args(arguments)


def _convert(options: argparse.Namespace) -> int:
    from . import case_file, mechanism

    check_output_path(options.output, options.mechanism)
    gas = mechanism.load(options.mechanism, options.phase)
    case_file.write_mechanism(options.output, gas)
    print(f"Wrote phase {gas.name} with {gas.n_species} species to {options.output}")
    return 0


def _run(options: argparse.Namespace) -> int:
    """Cantera and Matplotlib are optional, so they are imported only now."""
    import cantera as ct

    from .mechanism import cantera_message

    try:
        if options.command == "convert":
            return _convert(options)
        from . import demo

        return demo.run(options)
    except ct.CanteraError as error:
        raise InputError(f"Cantera failed:\n{cantera_message(error)}") from None


def main(arguments: list[str] | None = None) -> int:
    options = _parse(sys.argv[1:] if arguments is None else arguments)
    try:
        return _run(options)
    except (InputError, OSError) as error:
        message = str(error)
    except MemoryError:
        message = "there is not enough memory"
    except ModuleNotFoundError as error:
        message = f"this command needs the Python package {error.name}; install it"
    except KeyboardInterrupt:
        return 130
    sys.stdout.flush()
    print(f"sunmatrix-cusparse: {message}", file=sys.stderr)
    return 1
