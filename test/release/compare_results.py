"""Fails unless two result files of version 1 agree within 0.5 K and 1e-4."""

import sys

import numpy as np

ours, cantera = (np.loadtxt(path, skiprows=2) for path in sys.argv[1:])
np.testing.assert_allclose(ours[:, 0], cantera[:, 0], rtol=0, atol=0.5)
np.testing.assert_allclose(ours[:, 1:], cantera[:, 1:], rtol=0, atol=1e-4)
