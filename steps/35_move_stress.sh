#!/usr/bin/env bash
# Writes clips of words whose stress is known: as they were said, resynthesised with the stress moved, and synthetic.
#
# Usage: 35_move_stress.sh [options] DATA OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 2 "$@"
data=$1 out=$2

begin_step "$out" --settings stress_clips --settings adapt --input "$data" 2
run_once move_stress.write_clips "$data" "$out"
finish_step
