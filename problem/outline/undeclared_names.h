#ifndef HONE_PROBLEM_OUTLINE_UNDECLARED_NAMES_H_
#define HONE_PROBLEM_OUTLINE_UNDECLARED_NAMES_H_

#include <string>
#include <string_view>
#include <vector>

#include "hone/problem/preprocessor/token.h"

namespace hone {

// Whether a compiler defines this macro, or keeps the name for itself.
bool IsBuiltInMacro(std::string_view name);

struct UndeclaredName {
  std::string name;
  bool is_number = true;  // Otherwise it stands for a type or a function somewhere.
};

// The names in preprocessed code that look like macros and that nothing declares, in order.
std::vector<UndeclaredName> UndeclaredNames(TokenSpan tokens);

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_UNDECLARED_NAMES_H_
