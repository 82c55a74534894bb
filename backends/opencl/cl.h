#ifndef HONE_BACKENDS_OPENCL_CL_H_
#define HONE_BACKENDS_OPENCL_CL_H_

// The OpenCL API at version 1.2, which every driver has, unless the application asks for another.

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>      // IWYU pragma: export
#include <CL/cl_ext.h>  // IWYU pragma: export

#endif  // HONE_BACKENDS_OPENCL_CL_H_
