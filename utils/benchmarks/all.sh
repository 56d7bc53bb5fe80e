#!/usr/bin/env bash
# Runs every benchmark, one after another, and prints Markdown.
# WORK is a finished run of egs/speechocean762/run.sh. ARCTIC holds CMU ARCTIC's cmu_us_*_arctic folders, and
# TIMIT a folder of .wav, .txt and .wrd files for each speaker. natives.py says what else must be beside ARCTIC.
#
# Usage: all.sh [options] WORK ARCTIC TIMIT
set -euo pipefail
here=$(cd "$(dirname "$0")" >/dev/null && pwd)
# shellcheck source=utils/options.sh
. "$here/../options.sh"

config=conf/default.conf # the settings that WORK was made with
speechocean=             # the corpus's own folder, without which restarts and the experts' biases are left out
english=                 # the work folder of egs/english, without which natives are left out
only=                    # the names of some benchmarks, such as "speed alignment"
parse_options "$0" "$@"
((${#args[@]} == 3)) || die "expected WORK, ARCTIC and TIMIT. See --help."
work=${args[0]} arctic=${args[1]} timit=${args[2]}
# shellcheck source=path.sh
. "$here/../../path.sh"

benchmark() {
  [[ -z $only || " $only " == *" $1 "* ]] || return 0
  printf '## %s\n\n' "$1"
  python "$here/$1.py" "${@:2}"
}

benchmark speed "$work"
benchmark commands "$work" --config "$config"
benchmark clients "$work"
benchmark alignment "$work" "$timit"
benchmark asim_training "$work"
benchmark scaling "$work"
benchmark audit --work-dir "$work"
benchmark audit_bias panels hard halo
[[ -z $speechocean ]] || benchmark audit_bias --corpus "$speechocean" experts
benchmark learners "$work"
benchmark free_speech "$work"
[[ -z $english ]] || benchmark natives "$english" "$(dirname "$arctic")"
[[ -z $english ]] || benchmark word_stress "$english" "$(dirname "$arctic")"
benchmark learner_prosody "$work"
benchmark pace_and_pitch "$arctic"
[[ -z $speechocean ]] || benchmark restarts "$arctic" "$speechocean"
benchmark substitutions "$work" --each 4
benchmark letters
benchmark advice "$work"
benchmark gradebook "$work" "$(dirname "$arctic")"
benchmark new_assessor "$work"
benchmark comparison "$work" "$arctic"
benchmark aligner_training "$work" "$timit" "$work/exp/aligner_training"
