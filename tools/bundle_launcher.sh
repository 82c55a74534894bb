#!/bin/sh
# Runs the bundled program of this name with the bundled libraries. Its workers inherit the settings.
self=$(readlink -f "$0")
bundle=$(dirname "$self")
export LD_LIBRARY_PATH="$bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
# Containers often have NVIDIA's OpenCL driver without the file that registers it.
if [ -z "${OCL_ICD_VENDORS:-}" ] && [ -e /dev/nvidiactl ] && ! grep -qs nvidia /etc/OpenCL/vendors/*.icd; then
  export OCL_ICD_VENDORS="$bundle/nvidia-icd"
fi
exec "$bundle/bin/$(basename "$self")" "$@"
