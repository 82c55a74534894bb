#!/bin/bash
# tools/release.sh: writes HEAD as dist/hone-VERSION.tar.gz, and prints its path and integrity.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
name=hone-$(git show HEAD:MODULE.bazel | sed -n 's/^ *version = "\(.*\)",$/\1/p')
tarball=$PWD/dist/$name.tar.gz
mkdir -p dist
git archive --prefix="$name/" --output="$tarball" HEAD
echo "$tarball"
echo "sha256-$(sha256sum "$tarball" | cut -c1-64 | tr a-f A-F | basenc --base16 --decode | base64)"
