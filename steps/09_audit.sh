#!/usr/bin/env bash
# Audits the assessors: who is harsh, on which sounds, and toward whom. OUT/index.html is the panel's sheet.
#
# Usage: 09_audit.sh [options] DATA MODELS OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 3 "$@"
data=$1 models=$2 out=$3

begin_step "$out" --input "$data" 2 --models "$models"
run_once audit.audit "$data" "$models" "$out"
finish_step
