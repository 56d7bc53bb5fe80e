# shellcheck shell=bash
# Source this file to put earmark, steps/ and utils/ on PATH. On first use it makes the environment in .venv.
# Set EARMARK_VENV to keep the environment elsewhere.

EARMARK_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")" >/dev/null && pwd)
export EARMARK_ROOT

"$EARMARK_ROOT/utils/make_venv.sh" "${EARMARK_VENV:-$EARMARK_ROOT/.venv}" || return

for earmark_folder in "${EARMARK_VENV:-$EARMARK_ROOT/.venv}/bin" "$EARMARK_ROOT/steps" "$EARMARK_ROOT/utils"; do
  case ":$PATH:" in
    *":$earmark_folder:"*) ;;
    *) export PATH="$earmark_folder:$PATH" ;;
  esac
done
unset earmark_folder
