#!/usr/bin/env bash
# Runs jobs on this machine, in Kaldi's convention. It blocks, and fails if any job does.
#
# Usage: run_local.sh [options] JOB=1:N LOG_FILE COMMAND [ARG...]
#
# JOB becomes the job's number where it is a whole argument or stands between dots, as in log/align.JOB.log.
# No argument passes through a shell. Each log holds its command, its times and its exit status.
set -euo pipefail

max_jobs_run= # how many jobs run at once; by default, all
num_threads=  # threads for each job; by default, its share of the cores
# shellcheck disable=SC2034
mem=          # accepted for other launchers' sake, and unused
# shellcheck disable=SC2034
gpu=          # likewise
# shellcheck source=utils/launcher.sh
. "$(dirname "$0")/launcher.sh"
lanes=${max_jobs_run:-$((last - first + 1))}
require_number --max-jobs-run "$lanes" 1
# The share does not grow when fewer jobs are left, or a resumed run would round differently from an unbroken one.
threads=${num_threads:-$(($(count_cores) / lanes))}
require_number --num-threads "$threads" 0

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
# Background jobs ignore Ctrl-C, so pass it on.
trap 'cat "$state"/*/pid 2>/dev/null | xargs kill 2>/dev/null; exit 130' INT TERM

# run_job NUMBER LANE LOG_FILE COMMAND...
run_job() {
  local job=$1 lane=$2 log_file status=0 started=$SECONDS
  shift 2
  for_job "$job" "$@"
  log_file=${words[0]}
  mkdir -p "$(dirname "$log_file")"
  printf '#%s\n# Started %s\n' "$(printf ' %q' "${words[@]:1}")" "$(date)" >"$log_file"
  OMP_NUM_THREADS=$((threads > 0 ? threads : 1)) EARMARK_CONSOLE_FD=3 EARMARK_CONSOLE_ROW=$lane \
    "${words[@]:1}" 3>&2 >>"$log_file" 2>&1 &
  echo $! >"$state/$job/pid"
  wait $! || status=$?
  rm -f "$state/$job/pid"
  [[ -z $(tail -c 1 "$log_file") ]] || echo >>"$log_file" # run_slurm.sh looks for the status on a line of its own
  if ((status)); then
    printf '%s\n' "Job $job failed with status $status. The end of $log_file:" "$(tail -n +3 "$log_file" | tail -n 15)" >&2
  fi
  echo "# Ended $(date), after $((SECONDS - started)) s, with status $status" >>"$log_file"
  return "$status"
}

# Each lane claims the next free job by making its folder, so a slow job holds up no other.
run_lane() {
  local job status=0
  for ((job = first; job <= last; job++)); do
    if mkdir "$state/$job" 2>/dev/null; then run_job "$job" "$@" || status=1; fi
  done
  return "$status"
}

pids=()
for ((lane = 0; lane < lanes; lane++)); do
  run_lane "$lane" "$@" &
  pids+=($!)
  mkdir "$state/lane$lane" && echo $! >"$state/lane$lane/pid"
done
status=0
for pid in "${pids[@]}"; do wait "$pid" || status=1; done
exit "$status"
