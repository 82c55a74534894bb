#!/bin/bash
# tools/bundle.sh [NAME [TARGET...]]: builds //bench, hone-worker and the targets into dist/NAME (dist/hone by
# default), a folder that runs on any Linux machine whose glibc is no older than this one's.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

name=${1:-hone}
if [[ ! $name =~ ^[[:alnum:]][[:alnum:]._-]*$ ]]; then
  echo "usage: tools/bundle.sh [NAME [TARGET...]], where NAME is a plain folder name" >&2
  exit 2
fi
targets=(//bench //tuner/workers:hone-worker "${@:2}")
read -ra flags <<<"${HONE_BUNDLE_FLAGS:-}"
./bazelw build "${flags[@]}" "${targets[@]}"
programs=$(./bazelw cquery "${flags[@]}" --output=files "set(${targets[*]})")

mkdir -p dist
draft=$(mktemp -d dist/.draft.XXXXXX)
trap 'rm -rf "$draft"' EXIT
chmod 755 "$draft"
mkdir "$draft"/{bin,lib,nvidia-icd}

# Prints the name and the path of each library that a file loads. glibc has to match the dynamic
# loader, so it is left to the other machine.
libraries_of() {
  ldd "$1" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|mvec|dl|rt|pthread|resolv|util)\.so/ { print $1, $3 }'
}

# MPI has to match the other machine's mpirun, so it is left out too, with all that it loads.
libraries_to_carry() {
  local mpi
  mpi=$(libraries_of "$1" | awk '$1 ~ /^libmpi\.so/ { print $2 }')
  libraries_of "$1" | awk -v theirs=" ${mpi:+$(libraries_of "$mpi" | cut -d' ' -f1 | xargs)} " \
    '$1 !~ /^libmpi\.so/ && !index(theirs, " " $1 " ")'
}

while read -r program; do
  install -s "$program" "$draft/bin/"
  install tools/bundle_launcher.sh "$draft/$(basename "$program")"
  libraries_to_carry "$program" |
    while read -r library path; do
      [[ -e $draft/lib/$library ]] || install -s "$path" "$draft/lib/$library"
    done
done <<<"$programs"

# NVIDIA's Vulkan driver loads these at run time, and machines with no display often lack them.
for library in libEGL.so.1 libGL.so.1 libGLESv2.so.2 libGLX.so.0 libGLdispatch.so.0 libOpenGL.so.0; do
  path=$(/sbin/ldconfig -p | awk -v name="$library" '$1 == name && /64/ && !found++ { print $NF }')
  if [[ -n $path ]]; then
    install "$path" "$draft/lib/$library"
  else
    echo "No $library to bundle; NVIDIA's Vulkan driver may need it. On Debian or Ubuntu it comes with:" >&2
    echo "  sudo apt-get install libegl1 libgl1 libgles2 libopengl0" >&2
  fi
done
echo libnvidia-opencl.so.1 >"$draft/nvidia-icd/nvidia.icd"
cp LICENSE "$draft/"

rm -rf "dist/$name"
mv "$draft" "dist/$name"
echo "dist/$name: $(du -sm "dist/$name" | cut -f1) MB. Run dist/$name/bench."
