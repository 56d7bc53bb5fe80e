#!/usr/bin/env bash
# Scores every model against each assessor and each consolidated reference, and prints a summary.
# The table is OUT/results.tsv, with a copy beside OUT.
#
# Usage: 08_score.sh [options] DATA GOP MODELS OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 4 "$@"
data=$1 gop=$2 models=$3 out=$4

if needs_work "$out" --settings labels --settings train --input "$data" 2 --input "$gop" 6 --models "$models"; then
  run_once score.score "$data" "$gop" "$models" "$out"
  finish_step
fi
publish_results
