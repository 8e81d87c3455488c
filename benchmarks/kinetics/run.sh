#!/usr/bin/env bash
# Runs the kinetics benchmarks of docs/kinetics.md, and prints one CSV with a column for the case.
# usage: benchmarks/kinetics/run.sh FOLDER cuda|host
# Cantera writes the cases into FOLDER, unless they are there. $BENCH_KINETICS names the program.
set -euo pipefail
if (($# != 2)); then
  echo "usage: $0 FOLDER cuda|host" >&2
  exit 1
fi
folder=$1 backend=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
program=${BENCH_KINETICS:-$root/build/bin/bench_kinetics}
main_cases=(flame_1e-6 flame_1e-5 ignition_1e-6 ignition_1e-5)

# make_case NAME OPTION...: the time step is the end of the name.
make_case() {
  [[ -f $folder/$1.result ]] && return
  printf '%s: ' "$1" >&2
  PYTHONPATH=$root/python "$root/.deps/bin/python" "$root/benchmarks/kinetics/make_case.py" \
    "$folder/$1".{case,result} --dt "${1##*_}" --cells 2048 --every 16 "${@:2}" >&2
}

# run CASE CELLS ORDER SOLVER...
first_line=1
run() {
  local solvers=("${@:4}")
  "$program" "$folder/$1".{case,result} --backend "$backend" --cells "$2" --order "$3" \
    "${solvers[@]/#/--solver=}" | sed "1s/^/case,/;2,\$s/^/$1,/" | tail -n "+$first_line"
  first_line=2
}

mkdir -p "$folder"
for name in "${main_cases[@]}" ignition_1e-7; do make_case "$name" --kind "${name%_*}"; done
make_case pressure_1e-6 --constant pressure
make_case h2o2_1e-6 --mechanism h2o2.yaml --fuel H2

if [[ $backend == host ]]; then
  for name in "${main_cases[@]}" pressure_1e-6; do run "$name" 2048 shuffled bdf; done
  exit
fi
for name in "${main_cases[@]}"; do run "$name" 65536 shuffled bdf bdf-single cvode; done
run pressure_1e-6 65536 shuffled bdf
run flame_1e-6 4194304 shuffled bdf
run h2o2_1e-6 65536 shuffled bdf cvode
for cells in 256 4096; do
  for name in flame_1e-6 ignition_1e-6; do run "$name" "$cells" shuffled bdf cvode; done
done
for cells in 256 65536; do run ignition_1e-6 "$cells" identical bdf cvode; done
run ignition_1e-7 8192 sorted batchlu batchlu-plain cublas qr
