#!/usr/bin/env bash
# The benchmark's options and its table. Usage: bench.sh LAPWING_BENCH
set -euxo pipefail
bench=$1

for pointers in host DEVICE; do
  table=$("$bench" --device cpu --routine getrf,GETRS,gesv --precision s,Z --shapes 30 --nrhs 3 --rounds 1 \
    --pointers "$pointers")
  [[ $(grep -cE '^[sz]ge(trf|trs|sv) +30 .* cpu .*[0-9]x +[0-9.]+$' <<<"$table") == 6 ]]
done
[[ $("$bench" -d cpu -p d -s 40x7,7X40 --peers none --rounds 1) =~ dgetrf\ +40x7.*dgetrf\ +7x40 ]]

refused() {
  local expected=$1 message
  shift
  if message=$("$bench" "$@" 2>&1); then return 1; fi
  [[ $message == *"$expected"* ]]
}
refused "is no shape" --shapes 12y3
refused "square" --routine gesv --shapes 4x5
refused "names no device" --device tpu
refused "--colour" --colour
