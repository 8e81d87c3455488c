"""usage: python -m sunmatrix_cusparse BUILD_FOLDER [OPTION...], as scripts/demo calls it."""

import sys
from pathlib import Path

from .demo import main

build = Path(sys.argv[1])
sys.exit(main(sys.argv[2:], programs=build / "bin", folder=build / "demo"))
