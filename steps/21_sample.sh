#!/usr/bin/env bash
# Draws the crowd-votes study's sample from read() in a recipe's prepare.py, and writes it as lhotse manifests.
#
# Usage: 21_sample.sh [options] READER CORPUS OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 3 "$@"
reader=$1 corpus=$2 out=$3

[[ -d $corpus ]] || die "$corpus is missing. Download the corpus, and give its folder with --corpus."
begin_step "$out" --settings votes --settings corpus --source "$reader" --source "$corpus"
run_once votes.sample "$reader" "$corpus" "$out"
finish_step
