#!/usr/bin/env bash
# Trains the DNN-HMMs, re-aligning as it goes: OUT/fbank on filter banks, and OUT/encoder on the frozen encoder.
#
# Usage: 05_posteriors.sh [options] DATA FEATURES ALIGNMENTS OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 4 "$@"
data=$1 features=$2 alignments=$3 out=$4

begin_step "$out" --settings posteriors --input "$data" 2 --input "$features" 3 --input "$alignments" 4
run_jobs "$nj" posteriors.train "$data" "$features" "$alignments" "$out"
finish_step
