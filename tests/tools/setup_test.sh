#!/bin/bash
# Runs bazelw on made-up machines: a PATH of fakes, and a folder that stands for the system.
# shellcheck disable=SC2016,SC2329  # The fakes expand their bodies, and the tests are found by name.
set -euo pipefail
bazelw=$(dirname "$(readlink -f "$0")")/../../bazelw
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fake() {
  printf '#!/bin/bash\necho "%s $*" >>"%s/calls"\n%s\n' "$1" "$machine" "${2:-}" >"$machine/bin/$1"
  chmod +x "$machine/bin/$1"
}

system_file() { install -D /dev/null "$machine/system/$1"; }

# Root, with a compiler and micromamba but no driver.
new_machine() {
  machine=$(mktemp -d "$scratch/a machine.XXXX")
  mkdir "$machine/bin"
  touch "$machine/calls"
  for tool in cat chmod cut dirname flock mkdir readlink rm sha256sum sleep touch; do
    ln -s "$(command -v $tool)" "$machine/bin/"
  done
  fake id 'echo 0'
  for tool in apt-get g++ mpirun pkg-config; do fake $tool; done
  fake python3 'mkdir -p "$3"; echo "# options" >"$3/bazelrc"'
  fake micromamba "$creates_environment"
  system_file usr/include/CL/cl.h
}

creates_environment='while [[ $1 != -p ]]; do shift; done; sleep 0.2; mkdir -p "$2/bin"
printf "#!/bin/bash\necho bazel ran\n" >"$2/bin/bazel-real"; chmod +x "$2/bin/bazel-real"'

add_gpu_drivers() {
  system_file etc/OpenCL/vendors/nvidia.icd
  system_file etc/vulkan/icd.d/nvidia_icd.json
  system_file usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json
}

run() { env -i PATH="$machine/bin" HOME="$machine/home" HONE_SYSROOT="$machine/system" "$@" "$bazelw" test //... 2>&1; }
succeeds_with() { output=$(run "${@:2}") && [[ $output == *"$1"* ]]; }
fails_with() { ! output=$(run "${@:2}") && [[ $output == *"$1"* ]]; }
calls() { [[ $(grep -c -- "$2" "$machine/calls") == "$1" ]]; }

test_root_gets_cpu_drivers_where_there_are_none() {
  succeeds_with 'bazel ran' && calls 1 'install .*pocl-opencl-icd mesa-vulkan-drivers'
}

test_a_gpu_machine_gets_no_cpu_drivers() {
  add_gpu_drivers
  succeeds_with 'bazel ran' && calls 0 apt-get
}

test_ci_gets_cpu_drivers_beside_a_gpu() {
  add_gpu_drivers
  succeeds_with 'bazel ran' CI=1 && calls 1 'install .*pocl-opencl-icd mesa-vulkan-drivers$'
}

test_without_root_missing_drivers_are_named_and_stop_only_ci() {
  fake id 'echo 1000'
  succeeds_with 'sudo apt-get install pocl-opencl-icd' && fails_with 'sudo apt-get' CI=1 && calls 0 apt-get
}

test_root_gets_mpi_and_others_go_on_without_it() {
  add_gpu_drivers
  rm "$machine/bin/mpirun"
  fake pkg-config 'exit 1'
  succeeds_with 'bazel ran' && calls 1 'install .*libopenmpi-dev openmpi-bin$' &&
    fake id 'echo 1000' && succeeds_with 'sudo apt-get install libopenmpi-dev openmpi-bin'
}

test_without_root_a_missing_compiler_stops_the_build() {
  fake id 'echo 1000'
  rm "$machine/bin/g++"
  fails_with 'sudo apt-get install g++' && calls 0 micromamba
}

test_without_conda_or_bazel_one_line_gets_one() {
  rm "$machine/bin/micromamba"
  fails_with 'micro.mamba.pm/install.sh' && calls 0 apt-get
}

test_without_conda_the_users_bazel_runs() {
  rm "$machine/bin/micromamba"
  fake bazel
  succeeds_with 'your own bazel' && calls 1 '^bazel test //...$'
}

test_conda_is_found_off_the_path() {
  rm "$machine/bin/micromamba"
  fake elsewhere "$creates_environment"
  succeeds_with 'bazel ran' CONDA_EXE="$machine/bin/elsewhere" && calls 1 'env create'
}

test_a_failed_install_is_tried_again() {
  fake micromamba 'echo no network; exit 1'
  fails_with 'no network' && fake micromamba "$creates_environment" && succeeds_with 'bazel ran'
}

test_two_at_once_install_once() {
  succeeds_with 'bazel ran' &
  succeeds_with 'bazel ran' && wait $! && calls 1 ^micromamba && calls 1 ^python3
}

test_the_tools_stay_out_of_the_cache_folder() {
  succeeds_with 'bazel ran' && [[ -d $machine/home/.cache/hone-build && ! -e $machine/home/.cache/hone ]]
}

status=0
for test in $(compgen -A function test_); do
  new_machine
  if $test; then
    echo "ok $test"
  else
    printf 'FAILED %s\n%s\n' "$test" "$output"
    status=1
  fi
done
exit $status
