#!/usr/bin/env bash
# Scores every recording with the trained scorer. OUT has sentences.tsv, words.tsv, assessments.jsonl and TextGrids.
#
# Usage: 11_assess.sh [options] DATA FEATURES MODELS OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 4 "$@"
data=$1 features=$2 models=$3 out=$4

begin_step "$out" --input "$data" 2 --input "$features" 3 --models "$models"
run_once assess.assess_all "$data" "$features" "$models" "$out"
finish_step
