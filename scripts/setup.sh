# shellcheck shell=bash
# Sourced by the other scripts: installs the dependencies into .deps/ and builds in build/.
# Its messages go to standard error, so that a script's own output can be piped.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps
build=$root/build
cuda_packages=(cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static libcusparse-dev libcusolver-dev
  libcublas-dev libcurand-dev)
without_mpi=(-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON)

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# conda_install PREFIX PACKAGE...: does nothing if PREFIX already has this list.
conda_install() {
  local prefix=$1 stamp=$1/.packages verb=create tool
  shift
  [[ -f $stamp && $(<"$stamp") == "$*" ]] && return
  tool=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1 || true)
  [[ $tool ]] || fail "micromamba, mamba or conda is needed to install the dependencies"
  [[ -d $prefix/conda-meta ]] && verb=install
  echo "Installing packages from conda-forge into $prefix" >&2
  "$tool" "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$stamp"
}

install_dependencies() {
  local packages
  mapfile -t packages < <(sed -n '/^dependencies:/,$s/^ *- *\([^ #]*\).*/\1/p' "$root/environment.yml")
  conda_install "$deps" "${packages[@]}"
  export PATH=$deps/bin:$PATH
  if [[ -z ${CUDACXX:-} ]] && ! type -P nvcc >/dev/null; then
    conda_install "$deps/cuda" "cuda-version>=12.4" "${cuda_packages[@]}"
    export CUDACXX=$deps/cuda/bin/nvcc
  fi
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$1 first_time=()
  shift
  if [[ ! -f $folder/CMakeCache.txt ]]; then
    first_time=(-G Ninja)
    if [[ $root == *" "* ]]; then
      echo "Leaving MPI out: Open MPI does not work from a path with a space in it." >&2
      first_time+=("${without_mpi[@]}")
    fi
  fi
  cmake -S "$root" -B "$folder" "${first_time[@]}" --log-level=WARNING -DSUNDIALS_ROOT="$deps" \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@" >&2
}

ensure_configured() {
  [[ -f $build/compile_commands.json ]] || configure "$build"
}

# build_targets [TARGET...]: everything, if none is named.
build_targets() {
  ensure_configured
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}" >&2
}
