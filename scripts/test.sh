#!/usr/bin/env bash
# Runs the tests that the arguments name or, with none, all of them in two halves at once.
# Bun's own --parallel would start the shared LibreOffice, clamd and MinIO again for every file.
set -uo pipefail
cd "$(dirname "$0")/.." || exit 1
run=(node_modules/.bin/bun test --timeout 120000)
(($# == 0)) || exec "${run[@]}" "$@"

export WHOLE_SUITE=1
second=$(mktemp)
trap 'rm -f "$second"' EXIT
# test/timings.json only balances the halves. To refresh it: npm test -- --timings test/timings.json --update-timings
"${run[@]}" --timings test/timings.json --shard 2/2 >"$second" 2>&1 &
job=$!
"${run[@]}" --timings test/timings.json --shard 1/2
status=$?
wait "$job" || status=$?
cat "$second"
exit "$status"
