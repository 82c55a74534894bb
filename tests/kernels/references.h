#ifndef HONE_TESTS_KERNELS_REFERENCES_H_
#define HONE_TESTS_KERNELS_REFERENCES_H_

#include <cstddef>

#include "gtest/gtest.h"
#include "hone/kernels/reduction.h"
#include "hone/tests/kernels/guarded_array.h"

// Each kernel by its definition, in float64 on the CPU. A failure names the first wrong element.

namespace hone {

testing::AssertionResult IsReductionOf(const Reduction& reduction, const Numbers& elements,
                                       const Numbers& values, const Numbers& indices);

testing::AssertionResult IsProductOf(size_t m, size_t n, size_t k, const Numbers& a,
                                     const Numbers& b, const Numbers& c);

testing::AssertionResult IsConvolutionOf(size_t height, size_t width, size_t size,
                                         const Numbers& image, const Numbers& weights,
                                         const Numbers& result);

}  // namespace hone

#endif  // HONE_TESTS_KERNELS_REFERENCES_H_
