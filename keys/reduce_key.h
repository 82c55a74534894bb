#ifndef HONE_KEYS_REDUCE_KEY_H_
#define HONE_KEYS_REDUCE_KEY_H_

#include <compare>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace hone {

// The reductions that share one decision.
class ReduceAutotuneKey {
 public:
  // Types go by name, such as "f32". `axis_length` values are reduced in each of `vector_count`
  // vectors, and both numbers are bucketed.
  ReduceAutotuneKey(std::string input_type, std::string output_type, std::string accumulator_type,
                    bool axis_is_contiguous, int64_t axis_length, int64_t vector_count);

  const std::string& input_type() const { return input_type_; }
  const std::string& output_type() const { return output_type_; }
  const std::string& accumulator_type() const { return accumulator_type_; }
  bool axis_is_contiguous() const { return axis_is_contiguous_; }
  int64_t axis_length() const { return axis_length_; }
  int64_t vector_count() const { return vector_count_; }

  // input=f32 output=f32 accumulator=f32 contiguous=true axis_length<=1024 vector_count<=64
  std::string ToString() const;
  static absl::StatusOr<ReduceAutotuneKey> Parse(std::string_view text);

  friend auto operator<=>(const ReduceAutotuneKey&, const ReduceAutotuneKey&) = default;
  friend std::ostream& operator<<(std::ostream& out, const ReduceAutotuneKey& key) {
    return out << key.ToString();
  }
  template <typename H>
  friend H AbslHashValue(H hash, const ReduceAutotuneKey& key) {
    return H::combine(std::move(hash), key.input_type_, key.output_type_, key.accumulator_type_,
                      key.axis_is_contiguous_, key.axis_length_, key.vector_count_);
  }

 private:
  std::string input_type_;
  std::string output_type_;
  std::string accumulator_type_;
  bool axis_is_contiguous_;
  int64_t axis_length_;
  int64_t vector_count_;
};

// A reduction along one axis that keeps `accumulator_len` values, with or without their indices.
struct ReduceDimAutotuneKey {
  // Never bucketed: shared memory grows with it, so it decides which routines can run.
  int64_t accumulator_len;
  ReduceAutotuneKey reduce;

  // accumulator_len=8, then the reduction's own text.
  std::string ToString() const;
  static absl::StatusOr<ReduceDimAutotuneKey> Parse(std::string_view text);

  friend auto operator<=>(const ReduceDimAutotuneKey&, const ReduceDimAutotuneKey&) = default;
  friend std::ostream& operator<<(std::ostream& out, const ReduceDimAutotuneKey& key) {
    return out << key.ToString();
  }
  template <typename H>
  friend H AbslHashValue(H hash, const ReduceDimAutotuneKey& key) {
    return H::combine(std::move(hash), key.accumulator_len, key.reduce);
  }
};

}  // namespace hone

#endif  // HONE_KEYS_REDUCE_KEY_H_
