#!/usr/bin/env bash
# Checks that programs written for the latest release keep working. Each function of the release
# must still be exported with the same arguments, and its examples must build and pass unchanged.
# It needs a finished build/ with CUDA, and the project's history.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

release=65a6ac2

install_dependencies python mpi test
git -C "$root" cat-file -e "$release" || fail "commit $release is missing: run git fetch --unshallow"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cmake --install "$build" --prefix "$work/prefix" >/dev/null

# The release's own tree, with today's installed library in the place of its sources.
mkdir old
git -C "$root" archive "$release" cmake examples include test/kinetics/data | tar -x -C old
cp "$root/test/release/project/CMakeLists.txt" old
"$deps/bin/python" "$root/test/release/write_declarations.py" old/include >old/declarations.c
rm -r old/include

cmake -S old -B old/build -G Ninja --log-level=WARNING -DSUNDIALS_ROOT="$deps" \
  -DCMAKE_PREFIX_PATH="$work/prefix" -DRESULT_CHECKER="$root/test/release/compare_results.py" >/dev/null
cmake --build old/build --parallel "$jobs" -- --quiet
ctest --test-dir old/build --output-on-failure --no-tests=error --parallel "$jobs"
