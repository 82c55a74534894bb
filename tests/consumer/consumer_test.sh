#!/bin/bash
# Builds and runs project/ outside the checkout, with bzlmod and with WORKSPACE, taking hone from a
# git URL and from a release tarball. The two sources share their compiled objects. Under WORKSPACE
# the tuning program is resolved but not built, to save compiling the same files again.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
scratch=$(mktemp -d)
cp -r "$root/tests/consumer/project" "$scratch/project"
cd "$scratch/project"
trap '"$root/bazelw" clean --expunge 2>/dev/null || true; rm -rf "$scratch"' EXIT

# A repository of its own, so that what is tested includes changes not yet committed.
git init -q "$scratch/hone"
git -C "$root" ls-files -z --cached --others --exclude-standard |
  tar -C "$root" --null --ignore-failed-read -T - -c | tar -C "$scratch/hone" -x
git -C "$scratch/hone" add -A
git -C "$scratch/hone" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Snapshot
{ read -r tarball && read -r integrity; } < <("$scratch/hone/tools/release.sh")

from_git="remote = \"file://$scratch/hone\", commit = \"$(git -C "$scratch/hone" rev-parse HEAD)\""
from_tarball="urls = [\"file://$tarball\"], strip_prefix = \"$(basename "$tarball" .tar.gz)\", integrity = \"$integrity\""

# check NAME FLAG...
check() {
  local flags=(--cxxopt=-std=c++20 --spawn_strategy=local --noshow_progress "${@:2}")
  flags+=(--distdir="$(dirname "$tarball")" --disk_cache="$scratch/objects")
  "$root/bazelw" build "${flags[@]}" --nobuild //...
  for app in "${apps[@]}"; do
    "$root/bazelw" run "${flags[@]}" "//:$app" -- "$(mktemp -dp "$scratch")"
  done
  local needs
  needs=$("$root/bazelw" cquery "${flags[@]}" 'deps(//:cache_app)')
  if grep -E 'hone_(opencl|shaderc|vulkan)|vulkan_headers|spirv_tools' <<<"$needs"; then
    echo "FAILED $1: //cache needs a GPU SDK"
    exit 1
  fi
  echo "ok $1"
}

apps=(cache_app tune_app)
touch WORKSPACE.bzlmod # Or Bazel 7 also evaluates its default WORKSPACE, which downloads.
for override in "git_override(module_name = \"hone\", $from_git)" "archive_override(module_name = \"hone\", $from_tarball)"; do
  { grep '"rules_cc"' "$root/MODULE.bazel" && echo 'bazel_dep(name = "hone")' && echo "$override"; } >MODULE.bazel
  check "${override%%(*}"
done

apps=(cache_app)
rm MODULE.bazel WORKSPACE.bzlmod
for rule in "git_repository(name = \"hone\", $from_git)" "http_archive(name = \"hone\", $from_tarball)"; do
  cat >WORKSPACE.bazel <<END
load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")
load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")
$rule
load("@hone//third_party:deps.bzl", "hone_dependencies")
hone_dependencies()
END
  check "${rule%%(*}" --config=workspace
done
