#!/usr/bin/env bash
# Trains the network that hears word stress for a finished MODEL, keeps it in OUT, and adds it to MODEL's folder.
#
# Usage: 36_stress.sh [options] CLIPS MODEL OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 3 "$@"
clips=$1 model=$2 out=$3

[[ -f $model/model.safetensors ]] || die "$model holds no model. Run stage 7 first (--stage 7)."
if needs_work "$out" --settings stress --input "$clips" 8 --source "$model/model.safetensors"; then
  run_jobs 1 train_stress.train "$clips" "$model" "$out"
  finish_step
fi
cp "$out"/stress.{safetensors,onnx,json} "$model"
