# What scripts/demo and scripts/test install into .deps/.
name: sunmatrix_cusparse
channels:
  - conda-forge
dependencies:
  - sundials=7.5
  - suitesparse
  - cantera=3.2
  - python=3.11
  - numpy
  - scipy
  - matplotlib-base
  - openmpi
  - pkg-config
  - pytest
  - clang-format=22
  - clang-tools=22
  - ruff
  - mypy
  - shellcheck
