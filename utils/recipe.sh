# shellcheck shell=bash
# What every run.sh shares. Source it with the script's arguments, and then call `stage` once for each stage.
# It sets $recipe (the recipe's folder), $data, $exp and $corpus.

set -euo pipefail
# shellcheck source=utils/options.sh
. "$(dirname "${BASH_SOURCE[0]}")/options.sh"
recipe=$(cd "$(dirname "$0")" >/dev/null && pwd)
cores=$(count_cores)

corpus=                          # a folder with the corpus; without one, stage 0 fetches it
work_dir=$recipe                 # where data/ and exp/ are written
config=$recipe/conf/default.conf # settings that differ from the defaults, in TOML
stage=0                          # the first stage to run
stop_stage=99                    # the last stage to run
nj=$((cores < 2 ? cores : 2))    # how many jobs run side by side, sharing the cores; each needs up to 2 GB
cmd=run_local.sh                 # the job launcher, with any options of its own
parse_options "${BASH_SOURCE[0]}" "$@"

((${#args[@]} == 0)) || die "unexpected argument '${args[0]}'. See --help."
require_number --stage "$stage" 0
require_number --stop-stage "$stop_stage" "$stage"
require_number --nj "$nj" 1
last_stage=$(sed -n 's/^stage \([0-9]*\) .*/\1/p' "$0" | tail -n 1)
((stage <= last_stage)) || die "there is no stage $stage; the last is $last_stage. See --help."
[[ -f $config || ! -f $recipe/$config ]] || config=$recipe/$config
[[ -f $config ]] || die "the config $config does not exist. Check --config."
[[ -z $corpus || -d $corpus ]] || die "the corpus folder $corpus does not exist. Check --corpus."
[[ -n $work_dir ]] || die "--work-dir is empty. Name a folder."

# shellcheck source=path.sh
. "$(dirname "${BASH_SOURCE[0]}")/../path.sh"

mkdir -p -- "$work_dir/data"
work_dir=$(cd -- "$work_dir" >/dev/null && pwd)
# shellcheck disable=SC2034
data=$work_dir/data exp=$work_dir/exp
exec 9>"$data/.lock" # held until the last process of this run ends, however it ends
if ! python3 -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX | fcntl.LOCK_NB)' 2>/dev/null; then
  log "Another run is working in $work_dir. Waiting for it to end."
  python3 -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX)'
fi

# A work folder remembers its corpus, so that a rerun without --corpus does not fetch another.
if [[ -f $data/.corpus ]]; then remembered=$(<"$data/.corpus"); else remembered=$data/corpus; fi
if [[ -n $corpus ]]; then
  corpus=$(cd -- "$corpus" >/dev/null && pwd)
  if ((stage > 1)) && [[ -e $data/.corpus || -e $remembered ]] && [[ ! $corpus -ef $remembered ]]; then
    die "$work_dir was made from $remembered, and only stage 1 reads another corpus. Rerun without --stage."
  fi
  echo "$corpus" >"$data/.corpus.new" && mv "$data/.corpus.new" "$data/.corpus"
else
  corpus=$remembered
fi

unset EARMARK_SOURCES_CHECKED

# stage NUMBER TITLE STEP ARG...
stage() {
  local number=$1 title=$2 step=$3
  shift 3
  ((stage <= number && number <= stop_stage)) || return 0
  ((number > 0)) || [[ $corpus == "$data/corpus" ]] || return 0
  log "Stage $number: $title"
  "$step" --config "$config" --nj "$nj" --cmd "$cmd" "$@" || die "stage $number failed. Mend the cause and run again."
  export EARMARK_SOURCES_CHECKED=1 # see stages/prerequisites.py
}
