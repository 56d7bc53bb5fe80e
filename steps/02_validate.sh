#!/usr/bin/env bash
# Checks every utterance, writes the lexicon and phone set, and draws any missing split from train's speakers.
# OUT/rejected.tsv lists what was left out, and why.
#
# Usage: 02_validate.sh [options] RAW OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 2 "$@"
raw=$1 out=$2

begin_step "$out" --settings validation --settings start --input "$raw" 1
run_once validate.validate "$raw" "$out"
finish_step
