#!/bin/bash
# run_tests.sh PYTHON WHEEL_FOLDER [PYTEST_ARGUMENT...]: installs the wheel in an environment of its own, and tests it there.
set -euo pipefail
environment=$TEST_TMPDIR/environment
"$1" -m venv --system-site-packages --without-pip "$environment"
"$environment/bin/python" -I -m pip install --quiet --no-index --no-cache-dir --root-user-action=ignore "$2"/*.whl
export HOME=$TEST_TMPDIR
exec "$environment/bin/python" -I -B -m pytest -p no:cacheprovider --basetemp="$TEST_TMPDIR/pytest" --rootdir=tests/python \
  --junitxml="$XML_OUTPUT_FILE" --durations=5 tests/python "${@:3}"
