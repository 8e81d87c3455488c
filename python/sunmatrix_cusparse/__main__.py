"""`python -m sunmatrix_cusparse` is the command `sunmatrix-cusparse`."""

import sys

from .command_line import main

sys.exit(main())
