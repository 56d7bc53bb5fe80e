#!/usr/bin/env bash
# Runs jobs as a Slurm array, in Kaldi's convention. It blocks, resubmits only the jobs that fail, and fails if any
# still does. The nodes must see the same files as this machine, the Python environment included.
#
# Usage: run_slurm.sh [options] JOB=1:N LOG_FILE COMMAND [ARG...]
#
# For anything else, such as an account, set sbatch's own SBATCH_* variables.
set -euo pipefail

max_jobs_run= # how many jobs run at once; by default, all
num_threads=1 # cores for each job
mem=4G        # memory for each job
gpu=0         # GPUs for each job
partition=    # by default, the cluster's
time=         # the limit for each job, such as 4:00:00; by default, the partition's
retries=1     # how many times a failed job is submitted again
# shellcheck source=utils/launcher.sh
. "$(dirname "$0")/launcher.sh"
require_number --max-jobs-run "${max_jobs_run:=$((last - first + 1))}" 1
require_number --num-threads "$num_threads" 1
require_number --gpu "$gpu" 0
require_number --retries "$retries" 0
command -v sbatch >/dev/null || die "sbatch was not found. Run this on a Slurm login node, or drop --cmd."

log_pattern=$1
mkdir -p "$(dirname "$log_pattern")"
log_dir=$(cd "$(dirname "$log_pattern")" >/dev/null && pwd)
name=earmark-$(echo "$log_dir/${log_pattern##*/}" | cksum | cut -d ' ' -f 1)
resources=(--cpus-per-task="$num_threads" --mem="$mem" ${partition:+--partition="$partition"} ${time:+--time="$time"})
((gpu == 0)) || resources+=(--gres="gpu:$gpu")

# Each task is the local launcher on one job, so its log is the same as a local one.
task=$(
  echo '#!/usr/bin/env bash'
  printf 'exec %q --num-threads %q ' "$(cd "$(dirname "$0")" >/dev/null && pwd)/run_local.sh" "$num_threads"
  # shellcheck disable=SC2016
  printf '"JOB=$SLURM_ARRAY_TASK_ID:$SLURM_ARRAY_TASK_ID"%s\n' "$(printf ' %q' "$@")"
)

# These would filter the queue, so that a running job passed for a finished one. So would leaving out --all.
unset "${!SQUEUE_@}" "${!SCANCEL_@}"

cancel() { scancel --user="$(id -un)" --name="$name"; }

# A controller that does not answer for a while is no sign that the jobs have ended.
wait_for_queue() {
  local queued tenths=2
  until queued=$(squeue --all --noheader --user="$(id -un)" --name="$name") && [[ -z $queued ]]; do
    sleep "$((tenths / 10)).$((tenths % 10))"
    tenths=$((tenths < 100 ? tenths + 1 : tenths))
  done
}

cancel || die "Slurm did not answer. Check that sinfo works." # whatever a killed run left in the queue
wait_for_queue
trap 'cancel; exit 130' INT TERM

pending=()
for ((job = first; job <= last; job++)); do pending+=("$job"); done
for ((attempt = 0; attempt <= retries && ${#pending[@]}; attempt++)); do
  ((attempt == 0)) || log "Submitting again: job ${pending[*]}."
  for job in "${pending[@]}"; do
    for_job "$job" "$log_pattern"
    [[ ! -f ${words[0]} ]] || mv "${words[0]}" "${words[0]}.before$((attempt + 1))"
  done
  array=$(sbatch --parsable --job-name="$name" --array="$(IFS=, && echo "${pending[*]}")%$max_jobs_run" \
    --export=ALL --output="${log_dir//%/%%}/slurm.%A.%a.log" "${resources[@]}" <<<"$task") ||
    die "Slurm refused the jobs. Check the options in --cmd."
  wait_for_queue
  failed=()
  for job in "${pending[@]}"; do
    for_job "$job" "$log_pattern"
    [[ $(tail -n 1 "${words[0]}" 2>/dev/null) == "# Ended "*" with status 0" ]] || failed+=("$job")
  done
  pending=(${failed[@]+"${failed[@]}"})
done

for job in ${pending[@]+"${pending[@]}"}; do
  for_job "$job" "$log_pattern"
  echo "Job $job failed $attempt time(s), last as Slurm task ${array%%;*}_$job. Its log is ${words[0]}." >&2
  cat "$log_dir/slurm.${array%%;*}.$job.log" >&2 || true # the end of that log, or why Slurm stopped it
done
((${#pending[@]} == 0))
