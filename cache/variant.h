#ifndef HONE_CACHE_VARIANT_H_
#define HONE_CACHE_VARIANT_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "hone/cache/criteria.h"
#include "hone/space/value.h"

namespace hone {

// One of a problem's launches, with each expression as its text. An empty one is absent.
struct LaunchRule {
  std::string source;  // The file's name.
  std::string entry;
  std::vector<std::string> local;
  std::vector<std::string> groups;
  std::string when;
  std::string subgroup_size;
  Bindings defines;

  friend bool operator==(const LaunchRule&, const LaunchRule&) = default;
};

// What it takes to check and launch a configuration at any shape, with no problem file and no
// device at hand. Expressions are texts.
struct Rules {
  Bindings device;                      // The constants that expressions read.
  std::array<uint32_t, 3> max_local{};  // 0 where there is no limit.
  std::array<uint32_t, 3> max_groups{};
  Bindings parameters;  // The values that each may take.
  std::vector<std::string> constraints;
  std::vector<LaunchRule> launches;
  Bindings lengths;  // Of the scratch and local arguments, in elements.

  friend bool operator==(const Rules&, const Rules&) = default;
};

// One problem's use of a program. Each variant of a program has decisions of its own.
struct Variant {
  std::string problem;  // Its name.
  Criteria criteria;
  // A fingerprint of the launches and their sources, without the arguments.
  std::string kernels;
  // The shape values that were texts at the last search, such as a type's name.
  Bindings labels;
  // When it last took over from another variant or program of this problem's name.
  double current_since_unix_s = 0;
  Rules rules;

  // The same for all that have one name and one set of criteria.
  std::string Id() const;

  // Whether `older` is the same problem before an edit to its reference or tolerances.
  bool Outdates(const Variant& older) const {
    return problem == older.problem && current_since_unix_s > older.current_since_unix_s &&
           criteria.reference != older.criteria.reference;
  }

  friend bool operator==(const Variant&, const Variant&) = default;
};

}  // namespace hone

#endif  // HONE_CACHE_VARIANT_H_
