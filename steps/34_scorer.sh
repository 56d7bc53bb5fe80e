#!/usr/bin/env bash
# Trains the scorer and the phone classifier, and chooses the thresholds. OUT is a model for `earmark score --model`.
#
# Usage: 34_scorer.sh [options] DATA FEATURES ACOUSTIC OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 4 "$@"
data=$1 features=$2 acoustic=$3 out=$4

begin_step "$out" --settings scorer --settings leniency --input "$data" 4 --input "$features" 5 --input "$acoustic" 6
run_jobs 1 train_scorer.train_alone "$data" "$features" "$acoustic" "$out"
finish_step
