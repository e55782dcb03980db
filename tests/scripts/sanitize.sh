#!/usr/bin/env bash
# Runs every kernel under a checker, which must find nothing. Exits with 77 if the checker or its device is absent.
# Usage: sanitize.sh LAPWING_TESTS oclgrind|memcheck|racecheck|initcheck|synccheck
set -euo pipefail
tests=$1 tool=$2
export LAPWING_TEST_NO_POISON=1

if [[ $tool != oclgrind ]]; then
  command -v compute-sanitizer >/dev/null || exit 77
  "$tests" --gtest_filter='Kernels.OfProductsAndNorms/cuda_s_*' >/dev/null || exit
  # Our own kernels alone: the vendor's are not ours to mend. initcheck must see their writes, though.
  only_ours=(--kernel-name kns=lapwing)
  [[ $tool == initcheck ]] && only_ours=()
  exec compute-sanitizer --tool "$tool" --error-exitcode 1 "${only_ours[@]}" "$tests" --gtest_filter='Kernels.*/cuda*'
fi

command -v oclgrind >/dev/null || exit 77
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Unoptimized, since Oclgrind does not know all that LLVM's optimizer emits.
check() {
  LAPWING_CACHE_DIR=$scratch oclgrind --data-races --uniform-writes --uninitialized --check-api \
    --build-options -O0 --local-mem-size 16384 --max-wgsize "$1" --log "$scratch/log" \
    "$tests" --gtest_filter="Kernels.*/openclPortable_$2_*"
  cat "$scratch/log"
  [[ ! -s $scratch/log ]]
}
check 256 s
check 64 z
