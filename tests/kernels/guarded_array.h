#ifndef HONE_TESTS_KERNELS_GUARDED_ARRAY_H_
#define HONE_TESTS_KERNELS_GUARDED_ARRAY_H_

#include <cstddef>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "hone/backends/device.h"
#include "hone/problem/element_type.h"
#include "hone/problem/problem.h"
#include "hone/tuner/executable.h"

namespace hone {

// Doubles hold every element of the kernels' types exactly.
using Numbers = std::vector<double>;

// An array on a device that lies between NaNs, and starts as NaNs, so that a stray read, a stray
// write and a missing write all show.
class GuardedArray {
 public:
  GuardedArray(Device& device, size_t length, ElementType type = ElementType::kFloat32);
  GuardedArray(Device& device, const Numbers& elements, ElementType type = ElementType::kFloat32);

  BufferView view() const;

  // Fails the test if a guard has changed.
  Numbers Read() const;

 private:
  Device& device_;
  ElementType type_;
  size_t bytes_;
  std::unique_ptr<Buffer> memory_;
};

// Runs the launches on guarded arrays, and returns the outputs by name.
std::map<std::string, Numbers> RunGuarded(Device& device, const Problem& problem,
                                          const Executable& executable,
                                          const std::map<std::string, Numbers>& inputs);

// Seeded alike in every run, unless --gtest_shuffle asks for other cases.
std::mt19937 SeededRandom(int stream);

// Floats between -1 and 1.
Numbers RandomFloats(size_t length, std::mt19937& random);

}  // namespace hone

#endif  // HONE_TESTS_KERNELS_GUARDED_ARRAY_H_
