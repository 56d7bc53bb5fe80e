#!/usr/bin/env bash
# Writes the corpus that the scorer learns from: the speakers whom the encoder has not heard, with copies of them
# in other conditions and with spliced errors. Later stages take the adapted encoder from OUT.
#
# Usage: 32_perturb.sh [options] DATA ADAPTED OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 3 "$@"
data=$1 adapted=$2 out=$3

begin_step "$out" --settings adapt --input "$data" 2 --input "$adapted" 3
run_once perturb.perturb "$data" "$out"
run_once perturb.attach "$adapted" "$out"
finish_step
