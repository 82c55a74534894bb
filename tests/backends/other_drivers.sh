#!/bin/bash
# other_drivers.sh DRIVERS_TEST DRIVER...: runs the backends' tests on swiftshader, oclgrind or rusticl.
# As root it gets them from apt. Each leaves out the tests that fail through the driver's own limits.
set -euo pipefail
# shellcheck source=tools/setup/install.sh
source "$(dirname "$0")/../../tools/setup/install.sh"
program=$1
opencl='*opencl*:OpenCl*'

run() { CI=1 "${@:2}" "$program" --gtest_brief=1 --gtest_filter="$1"; }

# It has no 8-bit or 16-bit types.
on_swiftshader() {
  local icd=/usr/lib/chromium/vk_swiftshader_icd.json
  [[ -e $icd ]] || apt_install chromium-common
  run '*vulkan*:Vulkan*-*NarrowTypes*' env VK_DRIVER_FILES=$icd
}

# It ignores #line, and its times are an interpreter's. The API errors that it prints are those that
# tests provoke.
on_oclgrind() {
  have oclgrind || apt_install oclgrind
  local log
  log=$(mktemp)
  run "$opencl-*FileAndLine*:*Timer*:*DoesNotEnd*" oclgrind --data-races --check-api --log "$log"
  ! grep -E 'data race|Invalid (read|write)' "$log"
}

# Mesa 22 makes up times, counts local memory twice, cannot leave a launch running, and gives a
# padded struct the wrong size.
on_rusticl() {
  [[ -e /etc/OpenCL/vendors/rusticl.icd ]] || apt_install mesa-opencl-icd
  run "$opencl-*Timer*:*LocalMemoryWorks*:*DoesNotEnd*:*AStructByValue*" \
    env RUSTICL_ENABLE=llvmpipe OCL_ICD_VENDORS=libRusticlOpenCL.so.1
}

for driver in "${@:2}"; do "on_$driver"; done
