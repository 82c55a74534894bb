#ifndef HONE_PROBLEM_INPUTS_H_
#define HONE_PROBLEM_INPUTS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/problem/problem.h"

namespace hone {

// The range [low, high) of an input with neither `value` nor `data`.
absl::StatusOr<std::array<double, 2>> RandomRange(const Argument& input, const Bindings& constants);

// Random bits that depend on nothing but the two numbers.
uint64_t RandomBits(uint64_t seed, uint64_t index);
// The seed of a random input's elements.
uint64_t SeedOf(const Argument& input);

// Fills an input that has no `data`: with its expression, or at random. Every process gets the same
// bytes.
absl::Status FillInput(const Argument& input, const Bindings& constants, std::span<std::byte> to);

// Whether elements from a file or a caller are as many as a buffer of `bytes` holds.
absl::Status CheckDataSize(const Argument& buffer, const std::string& data, uint64_t bytes);

}  // namespace hone

#endif  // HONE_PROBLEM_INPUTS_H_
