#!/usr/bin/env bash
# Common Voice: can pronunciation scores tell which clips the crowd voted down? (Hjortnæs, Dakota, Kübler and Tyers)
# Download a release from commonvoice.mozilla.org yourself, and give one language's folder with --corpus.
#
# Usage: run.sh --corpus DIR [options]

# shellcheck source=utils/recipe.sh
. "$(dirname "$0")/../../utils/recipe.sh"

stage 1 "Sample the clips"                    21_sample.sh     "$recipe/prepare.py" "$corpus" "$data/sample"
stage 2 "Recognise every character"           22_recognise.sh  "$data/sample" "$exp/recognised"
stage 3 "Detect the down-votes"               23_detect.sh     "$data/sample" "$exp/recognised" "$exp/report"
