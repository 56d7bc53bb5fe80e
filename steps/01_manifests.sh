#!/usr/bin/env bash
# Writes lhotse manifests, with every assessor's ratings, from read() in a recipe's prepare.py.
# Every recording is decoded once here, so that a bad one is found early.
#
# Usage: 01_manifests.sh [options] READER CORPUS OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 3 "$@"
reader=$1 corpus=$2 out=$3

[[ -d $corpus ]] || die "$corpus is missing. Give the corpus with --corpus; or if this recipe can fetch it, run stage 0."
fetched=()
[[ ! -f $corpus/step.json ]] || fetched=(--input "$corpus" 0)

begin_step "$out" --settings manifests --settings corpus --source "$reader" --source "$corpus" \
  ${fetched[@]+"${fetched[@]}"}
run_once manifests.prepare "$reader" "$corpus" "$out"
finish_step
