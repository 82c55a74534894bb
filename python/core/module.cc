#include <nanobind/nanobind.h>

#include "hone/python/core/bindings.h"

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  // A traceback or a notebook may well hold a result until the interpreter ends.
  nanobind::set_leak_warnings(false);
  hone::python::BindErrors();
  hone::python::BindProblems(module);
  hone::python::BindTuning(module);
  hone::python::BindSearch(module);
  hone::python::BindDispatch(module);
}
