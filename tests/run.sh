#!/bin/sh
# Installs what the tests need on Debian, builds them and runs them.
#   tests/run.sh [--sanitize] [CTEST_OPTION...]     for example: tests/run.sh -L e2e
# The tests of the nightly profile run when HLORULES_NIGHTLY_PYTHON names a Python with a newer jax.
set -eu
cd "$(dirname "$0")/.."

build=build sanitize=OFF
if [ "${1-}" = --sanitize ]; then
  build=build-sanitize sanitize=ON
  shift
fi

# llvm has FileCheck.
contrib/setup/packages.sh chromium cmark-gfm git groff-base llvm strace zsh zstd
contrib/setup/venv.sh
export PATH="$PWD/.venv/bin:$PATH"

cmake -B "$build" -DCMAKE_COMPILE_WARNING_AS_ERROR="$sanitize" -DHLORULES_SANITIZE="$sanitize" \
  -DHLORULES_PYTHON="$PWD/.venv/bin/python"
cmake --build "$build" --parallel "$(nproc)" --target tests
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
