#!/usr/bin/env bash
# Has pip build a wheel from the last commit, by its git URL and with no CUDA. Then installs it into
# a new environment outside the checkout, and runs its command and its tests there.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

install_dependencies python test package
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH SMC_BIN_DIR SUNMATRIX_CUSPARSE_BUILD SUNDIALS_ROOT CONDA_PREFIX

url=$(python -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$root")
SUNMATRIX_CUSPARSE_CUDA=OFF CMAKE_BUILD_PARALLEL_LEVEL=$jobs python -m pip wheel --quiet \
  --no-index --no-deps --no-build-isolation --no-cache-dir \
  "git+$url@$(git -C "$root" rev-parse HEAD)"
python -m venv --system-site-packages --without-pip environment
environment/bin/python -m pip install --quiet --no-index ./*.whl

environment/bin/sunmatrix-cusparse convert h2o2.yaml h2o2.mech
environment/bin/sunmatrix-cusparse advance --mechanism h2o2.yaml --cells 16 --constant pressure
environment/bin/python -m pytest -q -p no:cacheprovider "$root"/test/python/test_{arrays,example}.py
