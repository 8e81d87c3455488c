#!/usr/bin/env bash
# Builds and runs the Robertson example outside the checkout: against a moved installation and
# CPack's archive, by find_package and pkg-config, and from the last commit by FetchContent.
# It needs a finished build/ with SUNMATRIX_CUSPARSE_STATIC=ON.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

install_dependencies mpi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$root/test/package/consumer/CMakeLists.txt" .
cp "$root/examples/robertson/robertson.c" main.c
expected=$("$build/bin/robertson")

# check_program PROGRAM: it must print what the example in the build tree, a test itself, prints.
check_program() {
  local output
  output=$("$1") || fail "$1 failed"
  [[ $output == "$expected" ]] || fail "$1 printed: $output"
  echo "ok  $1"
}

# with_cmake FOLDER OPTION...
with_cmake() {
  cmake -S . -B "$1" -G Ninja --log-level=WARNING -DSUNDIALS_ROOT="$deps" "${@:2}" >/dev/null
  cmake --build "$1" --parallel "$(nproc)" -- --quiet
  check_program "$1/shared"
}

# with_pkg_config PROGRAM PREFIX [--static]
with_pkg_config() {
  local -x PKG_CONFIG_PATH
  local flags
  PKG_CONFIG_PATH=$(dirname "$(find "$2" -name sunmatrix_cusparse.pc)")
  read -ra flags < <(pkg-config --cflags --libs "${@:3}" sunmatrix_cusparse)
  "${CC:-cc}" -Wall -Werror main.c -o "$1" "${flags[@]}" -lsundials_cvode -lm \
    -Wl,-rpath,"$(pkg-config --variable=libdir sunmatrix_cusparse):$deps/lib"
  check_program "$1"
}

cmake --install "$build" --prefix "$work/first" >/dev/null
mv first moved
with_cmake find_package -DCMAKE_PREFIX_PATH="$work/moved;$deps"
check_program find_package/static
with_pkg_config ./pkg_config "$work/moved"
find moved -name 'libsunmatrix_cusparse.so*' -delete
with_pkg_config ./pkg_config_static "$work/moved" --static

cpack --config "$build/CPackConfig.cmake" -B archive >/dev/null
mkdir unpacked
tar -xf archive/*.tar.gz -C unpacked --strip-components=1
rm -r archive
with_cmake from_archive -DCMAKE_PREFIX_PATH="$work/unpacked;$deps"

with_cmake fetch_content -DCMAKE_PREFIX_PATH="$deps" -DGIT_URL="file://$root" \
  -DGIT_COMMIT="$(git -C "$root" rev-parse HEAD)" -DCMAKE_CUDA_ARCHITECTURES=80-virtual
