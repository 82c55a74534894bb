#!/bin/bash
# ./bazelw run //:install -- PREFIX: installs hone there. A PREFIX that ends in .tar.gz gets the same
# tree as an archive. Nothing in the tree knows its place, so it can be moved.
set -euo pipefail
umask 022

# The built files, by name. Bazel passes their paths first.
declare -A built
while [[ $1 != -- ]]; do
  built[$(basename "$1")]=$(readlink -f "$1")
  shift
done
shift
if (($# != 1)) || [[ -z $1 || $1 == -* ]]; then
  echo "usage: ./bazelw run //:install -- PREFIX, such as ~/.local or hone.tar.gz" >&2
  exit 2
fi
cd "$BUILD_WORKING_DIRECTORY"
destination=$(realpath -ms -- "$1")

# shellcheck source=tools/setup/install.sh
source "$BUILD_WORKSPACE_DIRECTORY/tools/setup/install.sh"
have patchelf || apt_install patchelf

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tree=$scratch/$(basename "$destination" .tar.gz)
private=$tree/lib/hone
mkdir -p "$private"

# The name under which a library is carried. A name of hone's own keeps it apart from the
# application's copy. But an adopted device must go through the application's loader.
private_name() {
  case $1 in
    libvulkan.so* | libOpenCL.so*) echo "$1" ;;
    *) echo "libhone-${1#lib}" ;;
  esac
}

# The libraries that hone's programs load, apart from glibc, by name.
declare -A libraries
while read -r name path; do
  libraries[$name]=$path
done < <(ldd "${built[bench]}" "${built[libhone.so]}" |
  awk '$3 ~ /^\// && $1 !~ /^lib(c|m|mvec|dl|rt|pthread|resolv|util|gcc_s)\.so/ { print $1, $3 }')

# Applications and drivers need the system's libstdc++, so hone uses it too. Only a prebuilt library
# that needs a newer one gets the copy that it was built for.
cxx_versions() { grep -aoE '(GLIBCXX|CXXABI)_[0-9][0-9.]*' "$1" | sort -u; }
cxx_versions "$(g++ -print-file-name=libstdc++.so.6)" >"$scratch/system-versions"
needs_newer_cxx() { [[ -n $(cxx_versions "$1" | comm -23 - "$scratch/system-versions") ]]; }

# carry FROM TO RUNPATH: copies a program or a library, and the libraries that it needs.
carry() {
  local from=$1 to=$2 name changes=()
  install -Ds "$from" "$to"
  for name in $(patchelf --print-needed "$from"); do
    [[ -n ${libraries[$name]:-} ]] || continue
    [[ $name != libstdc++.so* ]] || needs_newer_cxx "$to" || continue
    local copy
    copy=$(private_name "$name")
    [[ $copy == "$name" ]] || changes+=(--replace-needed "$name" "$copy")
    if [[ ! -e $private/$copy ]]; then
      # shellcheck disable=SC2016
      carry "${libraries[$name]}" "$private/$copy" '$ORIGIN'
      patchelf --set-soname "$copy" "$private/$copy"
    fi
  done
  ((${#changes[@]} == 0)) || patchelf "${changes[@]}" "$to"
  patchelf --set-rpath "$3" "$to"
}

carry "${built[bench]}" "$tree/bin/hone" "\$ORIGIN/../lib/hone"
carry "${built[hone-worker]}" "$tree/bin/hone-worker" "\$ORIGIN/../lib/hone"
carry "${built[libhone.so]}" "$tree/lib/libhone.so.0" "\$ORIGIN/hone"
ln -s libhone.so.0 "$tree/lib/libhone.so"

version=$("$tree/bin/hone" --version)
# put PATH: writes standard input there, with the version filled in.
put() { sed "s/@VERSION@/${version#hone }/" | install -Dm644 /dev/stdin "$tree/$1"; }
put include/hone/hone.h <"${built[hone.h]}"
put lib/cmake/hone/hone-config.cmake <"${built[hone-config.cmake]}"
put lib/cmake/hone/hone-config-version.cmake <"${built[hone-config-version.cmake]}"
put lib/pkgconfig/hone.pc <"${built[hone.pc]}"
put share/doc/hone/LICENSE <"${built[LICENSE]}"
"$tree/bin/hone" completions bash | put share/bash-completion/completions/hone
"$tree/bin/hone" completions zsh | put share/zsh/site-functions/_hone

if [[ $destination == *.tar.gz ]]; then
  mkdir -p "$(dirname "$destination")"
  tar -C "$scratch" --sort=name --owner=0 --group=0 -czf "$destination" -- "$(basename "$tree")"
  echo "Wrote $version to $destination"
else
  # File by file, since the prefix may hold other packages, or a hone that is running.
  (cd "$tree" && find . ! -type d) | while read -r file; do
    mkdir -p "$destination/${file%/*}"
    cp -P --remove-destination "$tree/$file" "$destination/$file"
  done
  echo "Installed $version in $destination"
fi
