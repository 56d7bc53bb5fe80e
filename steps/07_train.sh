#!/usr/bin/env bash
# Trains each model named under [train], as an independent job, into OUT/NAME.
#
# Usage: 07_train.sh [options] DATA FEATURES POSTERIORS GOP OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 5 "$@"
data=$1 features=$2 posteriors=$3 gop=$4 out=$5

step_dir=$out
pending=$(earmark stage ${config:+--config "$config"} train.plan "$data" "$features" "$posteriors" "$gop" "$out")
((pending == 0)) || run_jobs "$pending" train.train "$data" "$features" "$posteriors" "$gop" "$out"
