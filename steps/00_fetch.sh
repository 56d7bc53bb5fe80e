#!/usr/bin/env bash
# Fetches a corpus, by calling fetch() in a recipe's prepare.py.
#
# Usage: 00_fetch.sh [options] READER OUT

# shellcheck source=utils/step.sh
. "$(dirname "$0")/../utils/step.sh"
expect_arguments 2 "$@"
reader=$1 out=$2

functions=() # a corpus is not fetched again for a change in the code
begin_step "$out" --settings corpus
run_once manifests.fetch "$reader" "$out"
finish_step
