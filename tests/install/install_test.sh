#!/bin/bash
# install_test.sh [BAZEL_FLAG...]: installs hone, moves the prefix, and uses it as a C project would.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
# shellcheck source=tools/setup/install.sh
source "$root/tools/setup/install.sh"
have cmake || apt_install cmake make
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# expect WHAT PATTERN COMMAND...: it must print something that matches.
expect() {
  local output
  output=$("${@:3}" 2>&1) || true
  if [[ ! $output =~ $2 ]]; then
    printf 'FAILED %s: expected %s in:\n%s\n' "$1" "$2" "$output"
    exit 1
  fi
  echo "ok $1"
}

(cd "$root" && ./bazelw run "$@" //:install -- "$scratch/first")
cd "$scratch"
prefix=$scratch/moved
mv first "$prefix"
cp -r "$root/tests/install/project" "$root/examples/saxpy" .
export HONE_CACHE_DIR=$scratch/cache
unset LD_LIBRARY_PATH HONE_WORKER HONE_POLICY

version=$(sed -n 's/^    version = "\(.*\)",$/\1/p' "$root/MODULE.bazel")
expect version "^hone $version\$" "$prefix/bin/hone" --version
expect "name in the help" 'Example: hone tune' "$prefix/bin/hone" --help
expect "name in a message" '.hone init. writes' "$prefix/bin/hone" tune saxpy/saxpy.cl

foreign_exports() { nm -D --defined-only "$prefix/lib/libhone.so" | grep -v ' hone_'; }
expect "only hone_* is exported" '^$' foreign_exports
missing_exports() {
  comm -23 <(grep -v '^static' "$prefix/include/hone/hone.h" | grep -oP '^\w.*\b\Khone_\w+(?=\()' | sort) \
    <(nm -D --defined-only "$prefix/lib/libhone.so" | grep -oP '\bhone_\w+' | sort)
}
expect "all that is declared is exported" '^$' missing_exports
outside_libraries() {
  ldd "$prefix"/bin/* "$prefix/lib/libhone.so" | grep '=>' | grep -vF "=> $prefix/" |
    grep -vE '^\slib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\+\+)\.so\S* => (/usr)?/lib'
}
expect "only the system's runtime is loaded from outside" '^$' outside_libraries

cmake -S project -B build -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build build >/dev/null
for api in opencl vulkan; do
  expect "CMake, $api" "^hone $version chose .*y = 3\$" build/saxpy saxpy/saxpy.toml $api
done
expect "the command sees the library's decisions" 'decision problem=saxpy' "$prefix/bin/hone" cache list

# A C++ program loads the system's libstdc++ before hone's libraries.
read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs hone)
gcc -std=c99 project/saxpy.c -Wl,--no-as-needed -lstdc++ "${flags[@]}" -Wl,-rpath,"$prefix/lib" -o with_cxx
expect "pkg-config, beside libstdc++" 'y = 3$' ./with_cxx saxpy/saxpy.toml vulkan

complete_line() {
  # shellcheck disable=SC1091
  source "$prefix/share/bash-completion/completions/hone"
  COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
  _hone
  echo "${COMPREPLY[*]}"
}
expect "completing a subcommand" '^prune$' complete_line hone cache pr
expect "completing a flag" '^--dry-run$' complete_line hone cache prune gemm --dr
