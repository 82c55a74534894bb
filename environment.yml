# What ./bazelw installs: Bazel, and the libraries that MODULE.bazel names.
channels: [conda-forge]
dependencies:
  - bazel=7.7.1
  - benchmark=1.9.5
  - cli11=2.6.2
  # CUDA's headers, and its compiler with the headers that kernels include. None needs a GPU.
  - cuda-crt-dev_linux-64=13.0.88
  - cuda-cudart-dev_linux-64=13.0.96
  - cuda-nvrtc-dev=13.0.88
  - eigen=5.0.1
  - glslang=16.6.0
  - gmock=1.17.0
  - gtest=1.17.0
  - libabseil=20260107.1
  - libpng=1.6.59
  - libvulkan-headers=1.4.341.0
  - libvulkan-loader=1.4.341.0
  - nlohmann_json=3.12.0
  - pkg-config
  - re2=2025.11.05
  - shaderc=2026.3
  - spirv-tools=2026.4
  - tomlplusplus=3.3.0
  - xxhash=0.8.3
  - zlib=1.3
