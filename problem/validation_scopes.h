#ifndef HONE_PROBLEM_VALIDATION_SCOPES_H_
#define HONE_PROBLEM_VALIDATION_SCOPES_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hone/space/expression.h"
#include "hone/util/errors.h"

namespace hone::validation {

// What the parts of Validate share.

using NameList = std::vector<std::string>;

template <typename... Parts>
absl::Status Invalid(std::string_view origin, const Parts&... parts) {
  return At(origin, absl::InvalidArgumentError(absl::StrCat(parts...)));
}

inline bool Contains(const NameList& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// The names that expressions may read.
struct Scopes {
  NameList constants;
  NameList parameters;
  NameList all;
};

// For what must be the same in every configuration, or outputs could not be compared. It may read
// the parameters among `known`.
inline absl::Status CheckNoParameter(const Expression& expression, const NameList& known,
                                     const Scopes& scopes, std::string_view cure = "") {
  for (const std::string& name : expression.names()) {
    if (Contains(scopes.parameters, name) && !Contains(known, name)) {
      return expression.Error(absl::StrCat("this must be the same in every configuration, so it ",
                                           "cannot depend on the parameter ", name, cure));
    }
  }
  return absl::OkStatus();
}

// The same, and that it reads nothing but `known`.
inline absl::Status CheckFixed(const Expression& expression, const NameList& known,
                               const Scopes& scopes, std::string_view cure = "") {
  absl::Status status = CheckNoParameter(expression, known, scopes, cure);
  return status.ok() ? expression.Check(known) : status;
}

}  // namespace hone::validation

#endif  // HONE_PROBLEM_VALIDATION_SCOPES_H_
