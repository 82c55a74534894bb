#include "hone/tests/kernels/references.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "hone/problem/element_type.h"

namespace hone {
namespace {

struct Expected {
  double value = 0;
  double rounding = 0;  // How far float32 arithmetic in any order may lie from it.

  void Add(double term) {
    value += term;
    rounding += 2e-6 * std::abs(term);
  }

  bool Admits(double actual) const {
    if (std::isnan(value)) return std::isnan(actual);
    return actual == value || (std::isfinite(value) && std::abs(actual - value) <= rounding);
  }
};

testing::AssertionResult Wrong(const char* name, size_t at, double actual, double expected) {
  return testing::AssertionFailure()
         << name << "[" << at << "] is " << actual << ", but should be " << expected;
}

Expected FoldIntegers(ReduceOp op, const Numbers& vector) {
  int64_t sum = 0;
  uint32_t product = 1;
  for (const double element : vector) {
    sum += static_cast<int32_t>(element);
    product *= static_cast<int32_t>(element);
  }
  if (op == ReduceOp::kMean) sum /= std::ssize(vector);
  return {static_cast<double>(static_cast<int32_t>(op == ReduceOp::kProduct ? product : sum))};
}

Expected FoldFloats(const Reduction& reduction, const Numbers& vector) {
  const auto count = static_cast<double>(vector.size());
  Expected expected;
  if (reduction.op == ReduceOp::kProduct) {
    expected.value = 1;
    for (const double element : vector) expected.value *= element;
    expected.rounding = 1e-7 * count * std::abs(expected.value);
  } else {
    for (const double element : vector) {
      expected.Add(reduction.op == ReduceOp::kMean ? element / count : element);
    }
  }
  // Storing it rounds again, and a device may flush what is below the least normal float16.
  if (reduction.type == ElementType::kFloat16) {
    expected.rounding += (1e-3 * std::abs(expected.value)) + 6.2e-5;
  }
  return expected;
}

// The indices of the best k, best first.
std::vector<size_t> Ranking(const Reduction& reduction, const Numbers& vector) {
  std::vector<size_t> order(vector.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::partial_sort(order, order.begin() + reduction.k, [&](size_t a, size_t b) {
    const double x = vector[a];
    const double y = vector[b];
    if (std::isnan(x) != std::isnan(y)) return std::isnan(x);
    if (std::isnan(x) || x == y) return a < b;
    return reduction.op == ReduceOp::kMin ? x < y : x > y;
  });
  return order;
}

}  // namespace

testing::AssertionResult IsReductionOf(const Reduction& reduction, const Numbers& elements,
                                       const Numbers& values, const Numbers& indices) {
  const auto [outer, length, inner] = reduction.shape;
  Numbers vector(length);
  for (int64_t number = 0; number < outer * inner; ++number) {
    const int64_t row = number / inner;
    const int64_t column = number % inner;
    for (int64_t i = 0; i < length; ++i)
      vector[i] = elements[((row * length + i) * inner) + column];
    if (reduction.op < ReduceOp::kMax) {
      const Expected expected = IsFloat(reduction.type) ? FoldFloats(reduction, vector)
                                                        : FoldIntegers(reduction.op, vector);
      if (expected.Admits(values.at(number))) continue;
      return Wrong("values", number, values[number], expected.value);
    }
    const std::vector<size_t> ranking = Ranking(reduction, vector);
    for (int64_t place = 0; place < reduction.k; ++place) {
      const size_t at = ((row * reduction.k + place) * inner) + column;
      const auto index = static_cast<double>(ranking[place]);
      const Expected expected = {vector[ranking[place]]};
      if (!expected.Admits(values.at(at))) return Wrong("values", at, values[at], expected.value);
      if (reduction.with_indices && indices.at(at) != index) {
        return Wrong("indices", at, indices[at], index);
      }
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult IsProductOf(size_t m, size_t n, size_t k, const Numbers& a,
                                     const Numbers& b, const Numbers& c) {
  for (size_t at = 0; at < m * n; ++at) {
    Expected expected;
    for (size_t i = 0; i < k; ++i) expected.Add(a[(at / n * k) + i] * b[(i * n) + (at % n)]);
    if (!expected.Admits(c.at(at))) return Wrong("c", at, c[at], expected.value);
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult IsConvolutionOf(size_t height, size_t width, size_t size,
                                         const Numbers& image, const Numbers& weights,
                                         const Numbers& result) {
  for (size_t at = 0; at < height * width; ++at) {
    Expected expected;
    for (size_t i = 0; i < size * size; ++i) {
      const size_t y = (at / width) + (i / size);
      const size_t x = (at % width) + (i % size);
      expected.Add(weights[i] * image[(y * (width + size - 1)) + x]);
    }
    if (!expected.Admits(result.at(at))) return Wrong("result", at, result[at], expected.value);
  }
  return testing::AssertionSuccess();
}

}  // namespace hone
