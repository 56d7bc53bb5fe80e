#!/usr/bin/env bash
# Trains the flat-start HMM, and tunes copies of the native network to what assessors accept from learners.
#
# Usage: 33_acoustic.sh [options] DATA FEATURES OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 3 "$@"
data=$1 features=$2 out=$3

begin_step "$out" --settings align --settings posteriors --input "$data" 4 --input "$features" 5
run_once align.train "$data" "$features" "$out"
run_jobs "$nj" posteriors.train_on_encoder "$data" "$features" "$out"
finish_step
