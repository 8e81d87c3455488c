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
  - ninja
  - pytest
  - clang-format=22
  - clang-tools=22
  - clang-22 # the headers that clang-tidy needs, and libFuzzer
  - ruff
  - mypy
  - shellcheck
