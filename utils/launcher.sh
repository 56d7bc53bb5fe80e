# shellcheck shell=bash
# Kaldi's convention for job launchers: LAUNCHER [options] JOB=1:N LOG_FILE COMMAND [ARG...]
# Source it after the launcher's defaults. It sets $first and $last, and leaves LOG_FILE and the command in "$@".

# shellcheck source=utils/options.sh
. "$(dirname "${BASH_SOURCE[0]}")/options.sh"

options=()
while (($#)) && [[ $1 != JOB=* ]]; do options+=("$1"); shift; done
parse_options "$0" ${options[@]+"${options[@]}"}
[[ $# -ge 3 && $1 =~ ^JOB=([1-9][0-9]*):([1-9][0-9]*)$ ]] || die "expected JOB=1:N LOG_FILE COMMAND. See --help."
# shellcheck disable=SC2034
first=${BASH_REMATCH[1]} last=${BASH_REMATCH[2]}
shift

# for_job NUMBER WORD...: sets `words`, with JOB replaced where it is a whole word or stands between dots.
for_job() {
  local job=$1 word
  shift
  words=()
  for word in "$@"; do
    [[ $word == JOB ]] && words+=("$job") || words+=("${word//.JOB./.$job.}")
  done
}
