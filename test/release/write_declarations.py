"""Prints a C program that holds today's library to the headers in the given folder.

It includes today's headers of the same names and repeats the old declarations, which C allows only
if the types are the same. It takes each function's address, so it links only if all are exported.
"""

import re
import sys
from pathlib import Path

folder = Path(sys.argv[1])
headers = sorted(folder.rglob("*.h"))
text = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in headers), flags=re.S)
declarations = re.findall(r"^SUNMATRIX_CUSPARSE_EXPORT\s[^;]*;", text, re.M)
names = [re.search(r"(\w+)\s*\(", declaration)[1] for declaration in declarations]
constants = re.findall(r"\b(SUN[A-Z0-9_]+)(?: =)? (\d+)\b", text)
assert "SUNLinSol_BatchLU" in names and ("SUNBATCH_SPECIES_MAJOR", "1") in constants

for path in headers:
    print(f"#include <{path.relative_to(folder)}>")
for name, value in constants:
    print(f'_Static_assert({name} == {value}, "{name} has changed");')
# The table comes first, so that it needs today's declarations.
print("void (*volatile functions[])(void) = {")
for name in names:
    print(f"    (void (*)(void)){name},")
print("};", *declarations, "int main(void) { return !functions[0]; }", sep="\n")
