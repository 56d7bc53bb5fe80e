#!/usr/bin/env bash
# Adapts the encoder to the unrated speech, in simulated rooms and with spliced errors. A GPU makes it far quicker.
# OUT has the adapter, the projection, and an acoustic network that has heard no learner.
#
# Usage: 31_adapt.sh [options] DATA OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 2 "$@"
data=$1 out=$2

begin_step "$out" --settings adapt --settings encoder --settings posteriors --input "$data" 2
run_once adapt.gather "$data" "$out"
run_jobs 1 adapt.train "$data" "$out"
finish_step
