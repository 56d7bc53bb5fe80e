#!/usr/bin/env bash
# Trains an HMM from a flat start and force-aligns every split. OUT has CutSets, CTM files and TextGrids.
#
# Usage: 04_align.sh [options] DATA FEATURES OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 3 "$@"
data=$1 features=$2 out=$3

begin_step "$out" --settings align --input "$data" 2 --input "$features" 3
run_once align.train "$data" "$features" "$out"
run_jobs $((nj < 3 ? nj : 3)) align.align "$data" "$features" "$out" # at most one for each split
finish_step
