#!/usr/bin/env bash
# english: the default model, from learners and native speakers. conf/fast.conf makes the small one.
# It downloads four corpora (2.8 GB), and whisper-small's lower layers and two voices (400 MB).
# prepare.py says how to add Common Voice, which the shipped models had too.
#
# Usage: run.sh [options]

# shellcheck source=utils/recipe.sh
. "$(dirname "$0")/../../utils/recipe.sh"

stage 0 "Download the corpora"                00_fetch.sh     "$recipe/prepare.py" "$corpus"
stage 1 "Write lhotse manifests"              01_manifests.sh "$recipe/prepare.py" "$corpus" "$data/raw"
stage 2 "Validate"                            02_validate.sh  "$data/raw" "$data/valid"
stage 3 "Adapt the encoder to native speech"  31_adapt.sh     "$data/valid" "$exp/encoder"
stage 4 "Add rooms, noise and spliced errors" 32_perturb.sh   "$data/valid" "$exp/encoder" "$data/perturbed"
stage 5 "Compute features"                    03_features.sh  "$data/perturbed" "$data/features"
stage 6 "Train the acoustic models"           33_acoustic.sh  "$data/perturbed" "$data/features" "$exp/acoustic"
stage 7 "Train the scorer"                    34_scorer.sh    "$data/perturbed" "$data/features" "$exp/acoustic" "$exp/model"
stage 8 "Move the stress in words"            35_move_stress.sh "$data/valid" "$data/stress"
stage 9 "Add the stress network"              36_stress.sh    "$data/stress" "$exp/model" "$exp/stress"
