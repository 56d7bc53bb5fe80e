#!/usr/bin/env bash
# Keeps the recogniser's distribution for every character of every clip, and of any synthesised expert.
# English clips also go through earmark's scorer.
#
# Usage: 22_recognise.sh [options] DATA OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 2 "$@"
data=$1 out=$2

begin_step "$out" --settings votes --input "$data" 1
run_jobs "$nj" votes.recognise "$data" "$out"
finish_step
