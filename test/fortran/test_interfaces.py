"""The Fortran module against the C headers: its functions, their arguments, constants and types.

The Fortran declarations become static assertions about the C ones, and the C compiler judges them.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SMC_BIN_DIR"]).parent
COMPILER = (BUILD / "c_compiler.txt").read_text().splitlines()
FORTRAN = "\n".join(path.read_text() for path in sorted(ROOT.glob("fortran/*.[iF]*")))
# The module leaves out the sparse algebra, and so this header.
HEADERS = [path for path in sorted(ROOT.glob("include/*/*.h")) if "_algebra" not in path.name]
INCLUDES = "".join(
    f'#include "{path}"\n' for path in [*HEADERS, "cvode/cvode.h", ROOT / "fortran/context.c"]
)
# It also leaves out the operations that SUNDIALS' generic functions call, what needs cuSPARSE's
# descriptors, C++, a FILE or a SUNStepper, and the reader of a mechanism in memory.
LEFT_OUT = re.compile(
    r"SUNMat[A-Za-z]+_cuSparse$|SUNLinSol[A-Za-z]+_cuSolverSp|_batchQR_"
    r"|Descr$|_MakeCSR|ExecPolicy|_CheckJac|Mechanism_Parse|SUNStepper"
)
C_TYPES = {
    "integer(c_int)": "int",
    "integer(c_long)": "long",
    "integer(c_size_t)": "size_t",
    "integer(c_int64_t)": "int64_t",
    "real(c_double)": "double",
    "real(sunrealtype)": "sunrealtype",
    "character(kind=c_char)": "char",
    "type(c_ptr)": "void*",
    "type(c_funptr)": "void*",
}


def run_compiler(source, *flags):
    command = [*COMPILER, *flags, "-xc", "-"]
    return subprocess.run(command, input=INCLUDES + source, capture_output=True, text=True)


C = run_compiler("", "-E", "-P").stdout
PROTOTYPES = {
    name: (result, arguments)
    for result, name, arguments in re.findall(r"\b(\w+[ *]*)\s(\w+)\(([^()]*)\)\s*[;{]", C)
}
OUR_C = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in HEADERS), flags=re.S)


def c_variables(text, separator):
    """Each variable's name and type."""
    declarations = [part.strip() for part in text.split(separator)]
    found = [re.fullmatch(r"(.*\W)(\w+)", part, re.S) for part in declarations]
    return {match[2].lower(): match[1].strip() for match in found if match}


def fortran_variables(body):
    """Each variable's name, and its type followed by its attributes."""
    return {
        name.lower(): attributes.split(", ")
        for attributes, names in re.findall(r"^ *(.*) :: (.*)", body, re.M)
        for name in re.findall(r"\w+", names)
    }


def same_value(c_type, fortran_type):
    """A C expression that is true if the two types hold the same kind of value."""
    other = C_TYPES[fortran_type]
    return (
        f"sizeof({c_type}) == sizeof({other}) && "
        f"__builtin_classify_type(({c_type})0) == __builtin_classify_type(({other})0)"
    )


def same_argument(c_type, fortran_type, *attributes):
    target = c_type.removesuffix("*")
    if "value" in attributes:
        # A pointer to a handle must be passed by reference.
        if target != c_type and not re.search(r"\bvoid$|^struct", target):
            return f"{same_value(c_type, fortran_type)} && !({same_value(target, 'type(c_ptr)')})"
        return same_value(c_type, fortran_type)
    if target in (c_type, "void") or ("intent(in)" in attributes) != ("const" in target):
        return "0"
    return same_value(target, fortran_type)


def function_claims(fortran):
    interface = r'^ *(\S+)? *(?:function|subroutine) \w+\((.*)\) +bind\(C, name="(\w+)"\)\n'
    for result, names, name, body in re.findall(interface + r"((?s:.*?))^ *end ", fortran, re.M):
        if name not in PROTOTYPES:
            yield f"{name} exists", "0"
            continue
        c_result, c_arguments = PROTOTYPES[name]
        if result and c_result != "void":
            yield f"the result of {name}", same_value(c_result, result)
        else:
            yield f"the result of {name}", int(not result and c_result == "void")
        theirs, ours = c_variables(c_arguments, ","), fortran_variables(body)
        if not theirs and len(ours) == 1:  # SUNDIALS leaves some single arguments unnamed
            theirs = {names: c_arguments}
        in_order = list(theirs) == re.findall(r"\w+", names.lower())
        yield f"the arguments of {name}", int(in_order)
        for argument in theirs if in_order else ():
            yield f"{argument} of {name}", same_argument(theirs[argument], *ours[argument])


def type_claims(fortran):
    for name, body in re.findall(r"type, bind\(C\) :: (\w+)\n(.*?)end type", fortran, re.S):
        theirs = c_variables(re.search(rf"struct {name} \{{(.*?)\}}", C, re.S)[1], ";")
        ours = fortran_variables(body)
        yield f"the members of {name}", int(list(theirs) == list(ours))
        for member in theirs.keys() & ours.keys():
            yield f"{member} of {name}", same_value(theirs[member], ours[member][0])


def constant_claims(fortran):
    for name, value in re.findall(r"\b([A-Z][A-Z0-9_]+) = (-?\d+)", fortran):
        c_name = re.sub(r"^SUNBATCH_(?=MEMTYPE)", "SUN", name)
        c_name = re.sub(r"^SUNBATCH_(?=PREC)", "SUN_", c_name)
        c_name = re.sub(r"^SUNBATCH_(?=CV_)", "", c_name)
        yield f"the value of {name}", f"{c_name} == {value}"


def disagreements(fortran):
    fortran = re.sub(r'!.*| bind\(C, name="strlen"\)', "", fortran)
    fortran = re.sub(r"&\n *", "", fortran)
    claims = [*function_claims(fortran), *type_claims(fortran), *constant_claims(fortran)]
    checked = {subject for subject, _ in claims}
    for name in re.findall(r'bind\(C, name="(\w+)"', fortran):
        claims.append((f"the form of {name}", int(f"the result of {name}" in checked)))
    source = "".join(f'_Static_assert({claim}, "{subject}");\n' for subject, claim in claims)
    result = run_compiler(source, "-fsyntax-only")
    return "\n".join(re.findall(r"error: .*", result.stderr)) if result.returncode else None


def test_the_module_agrees_with_the_headers():
    assert disagreements(FORTRAN) is None


def test_the_module_has_every_function_and_constant():
    functions = re.findall(r"^SUNMATRIX_CUSPARSE_EXPORT\s[^;(]*?(\w+)\s*\(", OUR_C, re.M)
    constants = re.findall(r"\b(SUN[A-Z0-9_]+) = ", OUR_C)
    assert "SUNLinSol_BatchLU" in functions and "SUNBATCH_CELL_MAJOR" in constants
    wanted = {name for name in functions if not LEFT_OUT.search(name)} | set(constants)
    assert wanted - set(re.findall(r"\w+", FORTRAN)) == set()


@pytest.mark.parametrize(
    ("right", "wrong", "subject"),
    [
        ("type(c_ptr), value :: v", "type(c_ptr) :: v", "v of N_V"),
        ("type(c_ptr), intent(inout) :: bdf", "type(c_ptr), value :: bdf", "bdf of"),
        ("integer(c_int64_t), value :: ncells", "integer(c_int), value :: ncells", "ncells of"),
        ("real(c_double), value :: dt", "integer(c_int64_t), value :: dt", "dt of"),
        ("intent(out) :: array", "intent(in) :: array", "array of N_VCopyToHost_Batch"),
        ("N_VNew_Batch(nblocks, blocksize", "N_VNew_Batch(blocksize, nblocks", "arguments of"),
        ("type(c_ptr) function N_VClone", "integer(c_int) function N_VClone", "result of"),
        ('"SUNLinSol_BatchLU"', '"SUNLinSol_BatchLu"', "SUNLinSol_BatchLu exists"),
        ("SUNBATCH_SPECIES_MAJOR = 1", "SUNBATCH_SPECIES_MAJOR = 2", "SUNBATCH_SPECIES_MAJOR"),
        ("  integer(c_int) :: thread\n", "", "members of SUNBatchRows"),
    ],
)
def test_a_wrong_declaration_is_found(right, wrong, subject):
    assert subject in disagreements(FORTRAN.replace(right, wrong, 1))
