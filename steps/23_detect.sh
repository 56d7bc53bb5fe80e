#!/usr/bin/env bash
# Pairs learners with experts, trains a down-vote classifier on each scorer, and prints a summary.
# OUT/index.html has the figures. The table is OUT/results.tsv, with a copy beside OUT.
#
# Usage: 23_detect.sh [options] DATA RECOGNISED OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 3 "$@"
data=$1 recognised=$2 out=$3

if needs_work "$out" --settings votes --input "$data" 1 --input "$recognised" 2; then
  run_once votes.detect "$data" "$recognised" "$out"
  finish_step
fi
publish_results
