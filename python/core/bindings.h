#ifndef HONE_PYTHON_CORE_BINDINGS_H_
#define HONE_PYTHON_CORE_BINDINGS_H_

#include <nanobind/nanobind.h>

// The parts of hone._core. python/hone/_core.pyi describes what they add.

namespace hone::python {

void BindErrors();
void BindProblems(nanobind::module_& module);
void BindTuning(nanobind::module_& module);
void BindSearch(nanobind::module_& module);
void BindDispatch(nanobind::module_& module);

}  // namespace hone::python

#endif  // HONE_PYTHON_CORE_BINDINGS_H_
