#!/usr/bin/env bash
# Computes PLP, filter banks and frozen-encoder features, as one CutSet for each split.
# After a change in the corpus, only new audio is computed.
#
# Usage: 03_features.sh [options] DATA OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 2 "$@"
data=$1 out=$2

begin_step "$out" --incremental --settings encoder --input "$data" 2
run_once features.fit_projection "$data" "$out"
run_jobs "$nj" features.extract "$data" "$out"
run_once features.collect "$data" "$out"
finish_step
