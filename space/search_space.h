#ifndef HONE_SPACE_SEARCH_SPACE_H_
#define HONE_SPACE_SEARCH_SPACE_H_

#include <cstddef>
#include <string>
#include <vector>

#include "hone/space/expression.h"
#include "hone/space/value.h"

namespace hone {

inline constexpr size_t kMaxParameters = 256;
inline constexpr size_t kMaxConstraints = 1000;

struct Parameter {
  std::string name;
  // A list, or one value. May read constants such as the shape, but no other parameter.
  Expression values;
};

// Parameters and constraints as their author wrote them, before a shape and a device are known.
struct SearchSpace {
  std::vector<Parameter> parameters;
  std::vector<Expression> constraints;

  SearchSpace& Add(const std::string& name, const std::vector<Value>& values) {
    parameters.push_back({name, Expression::Literal(values, "parameter " + name)});
    return *this;
  }
  SearchSpace& Require(std::string constraint) {
    constraints.emplace_back(std::move(constraint), "constraint");
    return *this;
  }
};

}  // namespace hone

#endif  // HONE_SPACE_SEARCH_SPACE_H_
