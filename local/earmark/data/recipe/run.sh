#!/usr/bin/env bash
# Your own corpus: every recording aligned and scored, a scorer fitted to your assessors, and an audit of them.
# --corpus is a folder of audio with spreadsheets, a Kaldi data directory, or a folder of lhotse manifests.
#
# Usage: run.sh --corpus DIR [options]

# shellcheck source=utils/recipe.sh
. "$(dirname "$0")/../../utils/recipe.sh"

stage 1 "Write lhotse manifests"              01_manifests.sh  "$recipe/prepare.py" "$corpus" "$data/raw"
stage 2 "Validate, and draw dev speakers"     02_validate.sh   "$data/raw" "$data/valid"
stage 3 "Compute features"                    03_features.sh   "$data/valid" "$data/features"
stage 4 "Align from a flat start"             04_align.sh      "$data/valid" "$data/features" "$exp/align"
stage 5 "Train the DNN-HMMs"                  05_posteriors.sh "$data/valid" "$data/features" "$exp/align" "$exp/posteriors"
stage 6 "Compute GOP"                         06_gop.sh        "$data/valid" "$data/features" "$exp/posteriors" "$exp/gop"
stage 7 "Train the ASIMs and the scorer"      07_train.sh      "$data/valid" "$data/features" "$exp/posteriors" "$exp/gop" "$exp/models"
stage 8 "Score against each assessor"         08_score.sh      "$data/valid" "$exp/gop" "$exp/models" "$exp/score"
stage 9 "Audit the assessors"                 09_audit.sh      "$data/valid" "$exp/models" "$exp/audit"
stage 10 "Draw the report"                    10_report.sh     "$data/valid" "$exp/posteriors" "$exp/gop" "$exp/models" "$exp/score" "$exp/report"
stage 11 "Score every recording"              11_assess.sh     "$data/valid" "$data/features" "$exp/models" "$exp/assessments"
