# What builds and tests the Python package. python_env.bzl adds the line for Python itself.
channels: [conda-forge]
dependencies:
  - nanobind=2.12.0
  - numpy
  - pandas
  - patchelf
  - pip
  - pytest
