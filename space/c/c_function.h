#ifndef HONE_SPACE_C_C_FUNCTION_H_
#define HONE_SPACE_C_C_FUNCTION_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hone/space/value.h"

namespace hone {

// A number, a text or an error in a CFunction.
struct CTerm {
  size_t index = 0;
  std::optional<Value> known;  // If it is the same at every call.
  bool is_integer = false;     // Or else an error: it is never a float or a text.
};

// The terms of one C function's body, each computed once by the operations of arithmetic.inc. None
// has a side effect, so both sides of a condition are computed, and errors are values.
class CFunction {
 public:
  // Every name in the code starts with `prefix`.
  explicit CFunction(std::string prefix) : prefix_(std::move(prefix)) {}

  // The operations' definitions, which need <float.h>, <limits.h> and <string.h>.
  static std::string Operations(std::string_view prefix, bool with_math_library);

  // `value` is no list.
  CTerm Constant(const Value& value);
  CTerm Error();
  // `code` is of the type long long.
  CTerm Integer(std::string_view code);
  // `operation` is a name from arithmetic.inc, such as "add".
  CTerm Call(std::string_view operation, const std::vector<CTerm>& operands, bool is_integer);
  CTerm CallMathLibrary(std::string_view operation, const std::vector<CTerm>& operands);

  CTerm If(const CTerm& condition, const CTerm& then, const CTerm& otherwise);
  CTerm And(const CTerm& a, const CTerm& b) { return If(a, b, a); }
  CTerm Or(const CTerm& a, const CTerm& b) { return If(a, a, b); }
  CTerm Not(const CTerm& a) { return If(a, Constant(0), Constant(1)); }

  // The term's variable, which Declarations will then have.
  std::string Use(const CTerm& term);
  std::string Declarations() const;
  bool uses_math_library() const { return uses_math_library_; }
  size_t size() const { return variables_.size(); }

 private:
  struct Variable {
    std::string code;
    std::vector<size_t> operands;
    bool is_used = false;
    bool calls_math_library = false;
  };

  size_t Define(std::string_view operation, std::string_view arguments,
                std::vector<size_t> operands = {});

  const std::string prefix_;
  std::vector<Variable> variables_;
  std::map<std::string, size_t> by_code_;
  bool uses_math_library_ = false;
};

// Python's rule. `value` is no list.
bool IsTrue(const Value& value);

}  // namespace hone

#endif  // HONE_SPACE_C_C_FUNCTION_H_
