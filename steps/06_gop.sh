#!/usr/bin/env bash
# Aligns with each DNN-HMM and computes GOP. OUT/fbank and OUT/encoder have CutSets, CTM files, TextGrids,
# and Kaldi archives of the scores and the posterior features.
#
# Usage: 06_gop.sh [options] DATA FEATURES POSTERIORS OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 4 "$@"
data=$1 features=$2 posteriors=$3 out=$4

begin_step "$out" --input "$data" 2 --input "$features" 3 --input "$posteriors" 5
run_jobs $((nj < 6 ? nj : 6)) gop.compute "$data" "$features" "$posteriors" "$out" # at most one for each input and split
finish_step
