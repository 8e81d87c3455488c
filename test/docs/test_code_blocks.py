"""Compiles the C in README.md and docs/, and each public header by itself.

A block with an #include is a whole file. Any other is the body of a function whose parameters
are given on the line above it, as in <!-- given: void* cvode, SUNMatrix A -->.
"""

import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SMC_BIN_DIR"]).parent
COMPILER = (BUILD / "c_compiler.txt").read_text().splitlines()
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
OUR_HEADERS = sorted(str(path.relative_to(ROOT / "include")) for path in ROOT.glob("include/*/*.h"))
OTHER_HEADERS = [
    *(f"{package}/{package}.h" for package in ("arkode", "cvodes", "idas", "kinsol")),
    *("arkode/arkode_arkstep.h", "nvector/nvector_serial.h", "sunlinsol/sunlinsol_spgmr.h"),
    *("sunmatrix/sunmatrix_dense.h", "sunmatrix/sunmatrix_sparse.h"),
    *("math.h", "stdio.h", "stdlib.h"),
]
CONFIG = (BUILD / "include/sunmatrix/sunmatrix_cusparse_config.h").read_text()
HAVE_CUDA = "#define SUNMATRIX_CUSPARSE_HAVE_CUDA 1" in CONFIG
if HAVE_CUDA:
    OTHER_HEADERS.append("cuda_runtime.h")
CUDA_USE = re.compile(r"\b(cuda|cusparse|cusolver)[A-Z]\w*\(|<(cuda|cusparse\.h|cusolver)")
BLOCK = re.compile(
    r"^(?: *<!-- given:(?P<given>[^>]*)-->\s*)?^ *```c\n(?P<code>.*?)^ *```", re.M | re.S
)


def compile_text(source, *flags):
    command = [*COMPILER, "-fsyntax-only", "-Wall", "-Werror", "-Wno-unused", *flags, "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def code_blocks():
    for page in PAGES:
        text = page.read_text()
        for block in BLOCK.finditer(text):
            line = text.count("\n", 0, block.start("code")) + 1
            source = f'#line {line} "{page.name}"\n{block["code"]}'
            if "#include" not in source:
                includes = "".join(f"#include <{name}>\n" for name in OUR_HEADERS + OTHER_HEADERS)
                source = (
                    f"{includes}int block({block['given'] or 'void'}) {{\n{source}\nreturn 0;}}"
                )
            yield pytest.param(source, id=f"{page.name}:{line}")


@pytest.mark.parametrize("source", list(code_blocks()))
def test_code_block_compiles(source):
    if not HAVE_CUDA and CUDA_USE.search(source):
        pytest.skip("it calls CUDA, and this build has none")
    compile_text(source, "-xc", "-std=gnu11")


@pytest.mark.parametrize("header", OUR_HEADERS)
@pytest.mark.parametrize(
    "language", [("-xc", "-std=c99"), ("-xc++", "-std=c++17")], ids=["c", "c++"]
)
def test_header_stands_alone(header, language):
    if "-xc++" in language and not shutil.which("c++"):
        pytest.skip("there is no C++ compiler")
    compile_text(f"#include <{header}>\ntypedef int not_empty;\n", *language, "-pedantic")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!\w+://)([^)#\s]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_shows_the_example_that_is_run():
    (block,) = BLOCK.finditer((ROOT / "README.md").read_text())
    example = (ROOT / "examples/robertson/robertson.c").read_text()
    assert textwrap.indent(block["code"], "  ") in example


@pytest.mark.parametrize("name", ["robertson", "chemistry"])
def test_the_fortran_page_shows_the_examples_that_are_run(name):
    example = (ROOT / f"examples/fortran/{name}.f90").read_text()
    assert example in (ROOT / "docs/fortran.md").read_text()
