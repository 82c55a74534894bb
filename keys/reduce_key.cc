#include "hone/keys/reduce_key.h"

#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "hone/keys/key_text.h"
#include "hone/keys/shape_key.h"

namespace hone {
namespace {

constexpr std::string_view kExample =
    "input=f32 output=f32 accumulator=f32 contiguous=true axis_length<=1024 vector_count<=64";

}  // namespace

ReduceAutotuneKey::ReduceAutotuneKey(std::string input_type, std::string output_type,
                                     std::string accumulator_type, bool axis_is_contiguous,
                                     int64_t axis_length, int64_t vector_count)
    : input_type_(std::move(input_type)),
      output_type_(std::move(output_type)),
      accumulator_type_(std::move(accumulator_type)),
      axis_is_contiguous_(axis_is_contiguous),
      axis_length_(Bucket(axis_length)),
      vector_count_(Bucket(vector_count)) {}

std::string ReduceAutotuneKey::ToString() const {
  return JoinKeyFields({
      {"input", input_type_},
      {"output", output_type_},
      {"accumulator", accumulator_type_},
      {"contiguous", axis_is_contiguous_ ? "true" : "false"},
      {"axis_length", absl::StrCat(axis_length_), true},
      {"vector_count", absl::StrCat(vector_count_), true},
  });
}

absl::StatusOr<ReduceAutotuneKey> ReduceAutotuneKey::Parse(std::string_view text) {
  const std::vector<KeyField> fields = SplitKeyFields(text).value_or(std::vector<KeyField>());
  int64_t length = 0;
  int64_t count = 0;
  if (fields.size() == 6 && absl::SimpleAtoi(fields[4].value, &length) &&
      absl::SimpleAtoi(fields[5].value, &count)) {
    ReduceAutotuneKey key(fields[0].value, fields[1].value, fields[2].value,
                          fields[3].value == "true", length, count);
    if (key.ToString() == JoinKeyFields(fields)) return key;
  }
  return NotAKey(text, kExample);
}

std::string ReduceDimAutotuneKey::ToString() const {
  return absl::StrCat("accumulator_len=", accumulator_len, " ", reduce.ToString());
}

absl::StatusOr<ReduceDimAutotuneKey> ReduceDimAutotuneKey::Parse(std::string_view text) {
  const std::vector<KeyField> fields = SplitKeyFields(text).value_or(std::vector<KeyField>());
  int64_t length = 0;
  if (!fields.empty() && fields[0].name == "accumulator_len" && !fields[0].bucketed &&
      absl::SimpleAtoi(fields[0].value, &length)) {
    auto reduce = ReduceAutotuneKey::Parse(JoinKeyFields({fields.begin() + 1, fields.end()}));
    if (reduce.ok()) return ReduceDimAutotuneKey{length, *std::move(reduce)};
  }
  return NotAKey(text, absl::StrCat("accumulator_len=8 ", kExample));
}

}  // namespace hone
