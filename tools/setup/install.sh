# shellcheck shell=bash
# Installs what the build needs. Sourced by bazelw and .ci/run.

hone_tools=${HONE_TOOLS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/hone}

digest() { cat "$@" | sha256sum | cut -c1-12; }

have() { command -v "$1" >/dev/null; }

any_file() {
  local path
  for path in "$@"; do [[ -e $path ]] && return 0; done
  return 1
}

# apt_install PACKAGE...: installs them as root, and otherwise says what to install and fails.
apt_install() {
  if [[ $(id -u) == 0 ]] && have apt-get; then
    { apt-get update -q && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"; } >&2
    return
  fi
  echo "hone needs system packages that only root can install. On Debian or Ubuntu, run:" >&2
  echo "  sudo apt-get install $*" >&2
  return 1
}

install_system_packages() {
  local required=() optional=()
  have g++ || required+=(g++)
  have python3 || required+=(python3)
  any_file /usr/include/CL/cl.h || required+=(ocl-icd-opencl-dev)
  have pkg-config || required+=(pkg-config)
  any_file /etc/OpenCL/vendors/*.icd || optional+=(pocl-opencl-icd)
  any_file {/etc,/usr/share,/usr/local/share}/vulkan/icd.d/*.json || optional+=(mesa-vulkan-drivers)
  any_file /usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json || optional+=(vulkan-validationlayers)
  if ((${#required[@]})); then
    apt_install "${required[@]}" "${optional[@]}"
  elif ((${#optional[@]})); then
    apt_install "${optional[@]}" || echo "Going on without them: tests that need them will skip." >&2
  fi
}

# conda_environment FILE: creates the environment once, and prints its folder.
conda_environment() {
  local env
  env=$hone_tools/env-$(digest "$1")
  if [[ ! -f $env/.done ]]; then
    rm -rf "$env"
    if have micromamba; then
      micromamba create -q -y -r "$hone_tools/mamba" -p "$env" -f "$1" >&2 || return
    elif have mamba || have conda; then
      "$(command -v mamba || command -v conda)" env create -q -p "$env" -f "$1" >&2 || return
    else
      if have bazel; then
        echo "./bazelw needs micromamba, mamba or conda. Use your own bazel instead, or get micromamba:" >&2
      else
        echo "./bazelw needs micromamba, mamba or conda to fetch Bazel. This line gets micromamba:" >&2
      fi
      # shellcheck disable=SC2016
      echo '  "${SHELL}" <(curl -L micro.mamba.pm/install.sh)' >&2
      return 1
    fi
    touch "$env/.done"
  fi
  echo "$env"
}
