#ifndef HONE_BENCH_COMMANDS_ENTRY_PATTERN_H_
#define HONE_BENCH_COMMANDS_ENTRY_PATTERN_H_

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "re2/re2.h"

namespace hone {

// An RE2 pattern, in any letter case, for the line that `bench cache list` gives an entry.
class EntryPattern {
 public:
  static absl::StatusOr<EntryPattern> Create(const std::string& text);

  bool OccursIn(const std::string& label) const { return RE2::PartialMatch(label, *plain_); }

  // For what cannot be undone: whether the pattern names the entry, and is not just part of a
  // neighbour's name or number. It does if it is all of the problem's name, or whole fields such as
  // n=100. Unless it is a problem's name, it may also be whole words of the device's description,
  // or the start of a fingerprint. A dot names everything.
  bool Names(const std::string& label) const;

  // Tells Names() which problems there are.
  void SetProblems(const std::set<std::string>& problems);

 private:
  EntryPattern() = default;

  std::unique_ptr<RE2> plain_;
  std::unique_ptr<RE2> whole_fields_;
  std::unique_ptr<RE2> whole_words_;
  bool is_a_problem_ = false;
  // By a field's name and value, since most entries share a device.
  mutable std::map<std::pair<std::string, std::string>, bool> device_verdicts_;
};

}  // namespace hone

#endif  // HONE_BENCH_COMMANDS_ENTRY_PATTERN_H_
