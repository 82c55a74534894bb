# shellcheck shell=bash
# Installs what the build needs. Sourced by bazelw and tools/lint.

# Beside hone's cache folder and not in it, so that emptying one leaves the other.
hone_tools=$(readlink -m "${HONE_TOOLS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/hone-build}")
# Where system files are looked for. The tests of this script point it at a folder of their own.
sysroot=${HONE_SYSROOT:-}

digest() { cat "$@" | sha256sum | cut -c1-12; }

have() { command -v "$1" >/dev/null; }

any_file() {
  local path
  for path in "$@"; do [[ -e $path ]] && return 0; done
  return 1
}

# exclusively COMMAND...: runs it while no other set-up does.
exclusively() {
  mkdir -p "$hone_tools" || return
  (flock 9 && "$@" 9>&-) 9>"$hone_tools/.lock"
}

# apt_install PACKAGE...: installs them as root, and otherwise says what to install and fails.
apt_install() {
  if [[ $(id -u) == 0 ]] && have apt-get; then
    { apt-get update -q && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"; } >&2
    return
  fi
  echo "hone needs system packages that it cannot install itself. On Debian or Ubuntu, run:" >&2
  echo "  sudo apt-get install $*" >&2
  return 1
}

missing_build_packages() {
  have g++ || echo g++
  have python3 || echo python3
  have pkg-config || echo pkg-config
  any_file "$sysroot"/usr/include/CL/cl.h || echo ocl-icd-opencl-dev
}

# Any driver will do for a user. CI needs the CPU ones, which work wherever it runs.
missing_driver_packages() {
  any_file "$sysroot"/etc/OpenCL/vendors/${CI:+pocl}*.icd || echo pocl-opencl-icd
  any_file "$sysroot"{/etc,/usr/share,/usr/local/share}/vulkan/icd.d/${CI:+lvp}*.json || echo mesa-vulkan-drivers
  any_file "$sysroot"/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json || echo vulkan-validationlayers
}

# Only //bench:mpi and its test need these.
missing_mpi_packages() {
  { have pkg-config && pkg-config --exists ompi-c; } || echo libopenmpi-dev
  have mpirun || echo openmpi-bin
}

install_missing_packages() {
  local build optional
  mapfile -t build < <(missing_build_packages)
  mapfile -t optional < <(missing_driver_packages && missing_mpi_packages)
  if ((${#build[@]})) || [[ -n ${CI:-} && ${#optional[@]} != 0 ]]; then
    apt_install "${build[@]}" "${optional[@]}"
  elif ((${#optional[@]})) && ! apt_install "${optional[@]}"; then
    echo "Going on without them: tests that need them will skip." >&2
  fi
}

install_system_packages() {
  [[ -z $(missing_build_packages)$(missing_driver_packages)$(missing_mpi_packages) ]] || exclusively install_missing_packages
}

# Prints the path of micromamba, mamba or conda. An interactive shell may have only a function of
# that name, and then a variable says where the program is.
conda_tool() {
  local tool
  for tool in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    command -v "$tool" && return
  done
  return 1
}

require_conda_tool() {
  conda_tool >/dev/null && return
  echo "hone's set-up needs micromamba, mamba or conda. This line gets micromamba:" >&2
  # shellcheck disable=SC2016
  echo '  "${SHELL}" <(curl -L https://micro.mamba.pm/install.sh)' >&2
  return 1
}

create_environment() {
  local file=$1 env=$2 tool
  [[ -f $env/.done ]] && return
  require_conda_tool && tool=$(conda_tool) && rm -rf "$env" || return
  if [[ $tool == *micromamba ]]; then
    "$tool" create -q -y -r "$hone_tools/mamba" -p "$env" -f "$file" || return
  else
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" env create -q -p "$env" -f "$file" || return
  fi
  touch "$env/.done"
}

environment_folder() { echo "$hone_tools/env-$(digest "$1")"; }

# conda_environment FILE: creates the environment once, and prints its folder.
conda_environment() {
  local env
  env=$(environment_folder "$1")
  [[ -f $env/.done ]] || exclusively create_environment "$1" "$env" >&2 || return
  echo "$env"
}
