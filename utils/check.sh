#!/usr/bin/env bash
# Runs every check: ruff, import-linter, mypy, shellcheck and pytest. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
utils/make_venv.sh "${EARMARK_VENV:-$PWD/.venv}" dev
# shellcheck source=path.sh
. ./path.sh

ruff check .
ruff format --check .
lint-imports --no-cache utils/layers.ini
mypy local utils egs/*/prepare.py
shellcheck --external-sources path.sh .ci/run steps/*.sh utils/*.sh utils/*/*.sh egs/*/run.sh local/earmark/data/recipe/run.sh
# Threads that spin while they wait would starve the other worker.
OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 pytest --numprocesses 2 --dist loadfile "$@"
