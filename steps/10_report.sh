#!/usr/bin/env bash
# Draws OUT/index.html: the result tables with their intervals, and the thesis's figures. It works offline.
#
# Usage: 10_report.sh [options] DATA POSTERIORS GOP MODELS SCORES OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 6 "$@"
data=$1 posteriors=$2 gop=$3 models=$4 scores=$5 out=$6

begin_step "$out" --input "$data" 2 --input "$posteriors" 5 --input "$gop" 6 --models "$models" --input "$scores" 8
run_once report.report "$data" "$posteriors" "$gop" "$models" "$scores" "$out"
finish_step
