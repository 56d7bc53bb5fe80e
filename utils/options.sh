# shellcheck shell=bash
# Option parsing and messages, for recipes and steps.
#
# A script's defaults are its options. `nj=2 # how many jobs` at the start of a line gives --nj N and --nj=N, and
# --help prints that line with the script's opening comment. Values are assigned, never evaluated.

log() { echo "$(date +%H:%M:%S) ${0##*/}: $*" >&2; }
die() { echo "${0##*/}: $*" >&2; exit 1; }

# parse_options FILE ARG...: FILE declares the options. Leaves the other arguments in `args`.
parse_options() {
  local declarations option name value
  declarations=$(grep -E '^[a-z_]+=.* # ' "$1")
  shift
  args=()
  while (($#)); do
    case $1 in
      -h | --help) show_help "$declarations"; exit 0 ;;
      --*=*) option=${1%%=*} value=${1#*=}; shift ;;
      --*) (($# > 1)) || die "$1 needs a value. See --help."; option=$1 value=$2; shift 2 ;;
      *) args+=("$1"); shift; continue ;;
    esac
    name=${option#--} name=${name//-/_}
    [[ $name =~ ^[a-z_]+$ && $'\n'$declarations == *$'\n'"$name="* ]] || die "unknown option $option. See --help."
    printf -v "$name" %s "$value"
  done
}

show_help() {
  local line name
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
  printf '\nOptions:\n'
  while IFS= read -r line; do
    name=${line%%=*}
    printf '  --%-12s %s%s\n' "${name//_/-}" "${line##* # }" "${!name:+ (${!name})}"
  done <<<"$1"
  if grep -q '^stage [0-9]' "$0"; then
    printf '\nStages:\n'
    sed -n 's/^stage \([0-9]*\) "\([^"]*\)".*/  \1  \2/p' "$0"
  fi
}

# require_number OPTION VALUE LEAST
require_number() {
  [[ $2 =~ ^(0|[1-9][0-9]{0,3})$ && $2 -ge $3 ]] || die "$1 must be a whole number from $3 to 9999, not '$2'."
}

count_cores() { (unset OMP_NUM_THREADS; nproc 2>/dev/null || getconf _NPROCESSORS_ONLN); }
