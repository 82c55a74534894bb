#ifndef HONE_SPACE_C_TRANSLATION_H_
#define HONE_SPACE_C_TRANSLATION_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "hone/space/c/c_function.h"
#include "hone/space/expression.h"
#include "hone/space/value.h"

// hone's expressions as C, for when all but a few whole numbers are known. What does not read those
// is worked out here. The C gives what hone would, but for an error where it would have to make a
// text, or a list of more than 64 items from range().

namespace hone {

struct CVariables {
  Bindings known;
  std::map<std::string, CTerm> unknown;
  // For constraints: each parameter's values, as a list, which min(P) and max(P) range over.
  Bindings all_values;
};

// kUnimplemented if the expression does something to an unknown value that has no translation.
absl::StatusOr<CTerm> TranslateToC(const Expression& expression, const CVariables& variables,
                                   CFunction& function);

// Whether `value` is among `values`, which is a list or one value.
absl::StatusOr<CTerm> TranslateMembershipToC(const Value& value, const Expression& values,
                                             const CVariables& variables, CFunction& function);

}  // namespace hone

#endif  // HONE_SPACE_C_TRANSLATION_H_
