# The linters that .ci/run installs.
channels: [conda-forge]
dependencies:
  - buildifier=8.5.1
  - clang-22=22.1.0  # For the headers that clang-tidy lacks.
  - clang-format=22.1.0
  - clang-tools=22.1.0
  - mypy=2.3.0
  - ruff=0.16.9
  - shellcheck
