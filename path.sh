# shellcheck shell=bash
# Source this file to put earmark, steps/ and utils/ on PATH. On first use it makes the environment in .venv.
# Set EARMARK_VENV to keep the environment elsewhere.

EARMARK_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")" >/dev/null && pwd)
export EARMARK_ROOT

earmark_folders=("$EARMARK_ROOT/steps" "$EARMARK_ROOT/utils")
if [[ -f $EARMARK_ROOT/pyproject.toml ]]; then # a checkout; an installed package has its environment already
  "$EARMARK_ROOT/utils/make_venv.sh" "${EARMARK_VENV:-$EARMARK_ROOT/.venv}" || return
  earmark_folders+=("${EARMARK_VENV:-$EARMARK_ROOT/.venv}/bin")
fi

for earmark_folder in "${earmark_folders[@]}"; do
  case ":$PATH:" in
    *":$earmark_folder:"*) ;;
    *) export PATH="$earmark_folder:$PATH" ;;
  esac
done
unset earmark_folder earmark_folders
