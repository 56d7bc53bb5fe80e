# shellcheck shell=bash
# What every script in steps/ shares. Sourcing it takes the options out of "$@". Then:
#
#   begin_step "$out" --input ...      exits if $out is up to date; see `earmark step begin --help`
#   run_once / run_jobs ...            call earmark.stages, with logs in $out/log
#   finish_step                        marks $out as a result

set -euo pipefail
# shellcheck source=path.sh
. "$(dirname "${BASH_SOURCE[0]}")/../path.sh"
# shellcheck source=utils/options.sh
. "$EARMARK_ROOT/utils/options.sh"

config=          # settings that differ from the defaults, in TOML
nj=1             # how many jobs run side by side
cmd=run_local.sh # the job launcher, with any options of its own
parse_options "${BASH_SOURCE[0]}" "$@"
set -- ${args[@]+"${args[@]}"}
require_number --nj "$nj" 1
if command -v "$cmd" >/dev/null; then launcher=("$cmd"); else read -ra launcher <<<"$cmd"; fi
command -v "${launcher[0]:-}" >/dev/null || die "the launcher '$cmd' was not found. Check --cmd."

expect_arguments() { (($# - 1 == $1)) || die "expected $1 arguments but got $(($# - 1)). See --help."; }

# The functions that the script runs. A change in their code redoes the step.
read -ra functions <<<"$(sed -nE 's/^ *run_(once|jobs .*) ([a-z_]+\.[a-z_]+)( .*|$)/--function \2/p' "$0" | xargs)"

needs_work() {
  local status=0
  step_dir=$1
  earmark step begin ${config:+--config "$config"} ${functions[@]+"${functions[@]}"} "$@" || status=$?
  ((status == 3)) && { log "$step_dir is up to date."; return 1; }
  ((status == 0)) || exit "$status"
}

begin_step() { needs_work "$@" || exit 0; }

finish_step() { earmark step finish "$step_dir"; }

# publish_results: copies the step's results.tsv to the folder above it, and prints its summary.
publish_results() {
  cp "$step_dir/results.tsv" "$step_dir/../.results.tsv"
  mv "$step_dir/../.results.tsv" "$step_dir/../results.tsv"
  cat "$step_dir/summary.md"
}

# run_once FUNCTION PATH...: here, with its messages both shown and logged.
run_once() {
  mkdir -p "$step_dir/log"
  EARMARK_CONSOLE_FD=3 earmark stage ${config:+--config "$config"} --nj "$nj" "$@" 3>&2 2>&1 |
    tee "$step_dir/log/${1#*.}.log" >&2
}

# run_jobs COUNT FUNCTION PATH...: through the launcher, as jobs 1 to COUNT.
run_jobs() {
  local count=$1
  shift
  "${launcher[@]}" --max-jobs-run "$nj" "JOB=1:$count" "$step_dir/log/${1#*.}.JOB.log" \
    earmark stage ${config:+--config "$config"} --job JOB --nj "$count" "$@"
}
