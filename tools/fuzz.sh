#!/bin/bash
# tools/fuzz.sh [SECONDS [TARGET...]]: runs libFuzzer on each target, or on the named ones. The
# targets are the folders of tests/fuzz/seeds. What it finds goes to reports/fuzz/.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
# shellcheck source=tools/setup/install.sh
source tools/setup/install.sh

seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]})) || mapfile -t targets < <(ls tests/fuzz/seeds)
for target in "${targets[@]}"; do
  if [[ ! $seconds =~ ^[1-9][0-9]*$ || ! -d tests/fuzz/seeds/$target ]]; then
    echo "Usage: tools/fuzz.sh [SECONDS [TARGET...]], with targets among:" "$(cd tests/fuzz/seeds && echo *)" >&2
    exit 2
  fi
done

# The linters' Clang comes with libFuzzer and the sanitizers.
clang=$(conda_environment .ci/environment.yml)/bin/clang-22
./bazelw build --config=fuzz --repo_env=CC="$clang" //tests/fuzz:fuzzer
mkdir -p reports/fuzz
cp -f bazel-bin/tests/fuzz/fuzzer reports/fuzz/fuzzer

status=0
for target in "${targets[@]}"; do
  out=reports/fuzz/$target
  mkdir -p "$out"
  # A T1 reference may take 2 GiB.
  if HONE_FUZZ_TARGET=$target reports/fuzz/fuzzer -max_total_time="$seconds" -timeout=30 -print_funcs=0 -max_len=4096 \
    -rss_limit_mb=6000 -artifact_prefix="$out-" "$out" "tests/fuzz/seeds/$target" 2>"$out.log"; then
    echo "$target: $(tail -n 1 "$out.log")"
  else
    echo "$target: FAILED, see $out.log"
    status=1
  fi
done
exit "$status"
