#!/usr/bin/env bash
# Makes the Python environment, unless it already matches this checkout's requirements.
#
# Usage: make_venv.sh VENV_DIR [EXTRA]
# EXTRA is one of pyproject.toml's: encoders, which has all that the recipes need, or dev, which adds the test tools.
# PYTHON names the interpreter to build on. By default it is the version in .python-version.
set -euo pipefail

venv=$1
extra=${2:-encoders}
root=$(cd "$(dirname "$0")/.." && pwd)
version=$(<"$root/.python-version")
wanted=$(echo "$root $version" | cat - "$root/pyproject.toml" "$root/utils/constraints.txt" | cksum)

is_ready() { grep -qsxF "$wanted $extra" "$venv/earmark-ready"; }
is_ready && exit 0

# pyenv's shims choose by the current folder, unless they are told the version.
export PYENV_VERSION=$version
named=${PYTHON:-python$version}
# The interpreter itself is wanted, since that name may lead into the environment that is about to be made again.
find_base="import sys; assert sys.version_info >= (${version/./, }); print(sys._base_executable)"
if ! python=$("$named" -c "$find_base" 2>/dev/null); then
  echo "earmark needs Python $version, and '$named' is missing or older. Install it, and set PYTHON to its path." >&2
  exit 1
fi

mkdir -p "$venv"
exec 9>"$venv/earmark-lock"
"$python" -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX)'
is_ready && exit 0 # another shell made it meanwhile

echo "Installing earmark into $venv. This takes a few minutes, once." >&2
rm -f "$venv"/bin/python{,3,3.*} # venv would keep the links to an older interpreter
if ! {
  "$python" -m venv "$venv" &&
    "$venv/bin/python" -m pip install --constraint "$root/utils/constraints.txt" --editable "${root}[$extra]"
} >"$venv/install.log" 2>&1; then
  tail -n 20 "$venv/install.log" >&2
  echo "The installation failed; $venv/install.log has the whole log. Mend the cause and run again." >&2
  exit 1
fi
printf '%s\n' "$wanted encoders" "$wanted $extra" >"$venv/earmark-ready"
