#ifndef HONE_KEYS_KEY_TEXT_H_
#define HONE_KEYS_KEY_TEXT_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace hone {

// A part of a key's text: `name=value`, or `name<=value` for a bucket. A name or value that is more
// than a word is quoted.
struct KeyField {
  std::string name;
  std::string value;
  bool bucketed = false;
};

std::string JoinKeyFields(const std::vector<KeyField>& fields);
absl::StatusOr<std::vector<KeyField>> SplitKeyFields(std::string_view text);

// The error for text that is not a key like `example`.
absl::Status NotAKey(std::string_view text, std::string_view example);

}  // namespace hone

#endif  // HONE_KEYS_KEY_TEXT_H_
