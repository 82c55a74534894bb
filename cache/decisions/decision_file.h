#ifndef HONE_CACHE_DECISIONS_DECISION_FILE_H_
#define HONE_CACHE_DECISIONS_DECISION_FILE_H_

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "hone/cache/decision.h"
#include "hone/keys/adapter_key.h"

namespace hone {

inline constexpr int kDecisionFormat = 1;

// What a decision file holds. Decisions stay as text until one is asked for, so that opening a
// file costs little more than reading it.
struct DecisionTable {
  template <typename T>
  struct Entry {
    T value;
    bool from_file = false;  // As opposed to set since.

    friend bool operator==(const Entry& a, const Entry& b) { return a.value == b.value; }
  };
  template <typename T>
  using ByText = std::map<std::string, T, std::less<>>;

  std::optional<AdapterKey> adapter;
  ByText<Entry<std::array<uint32_t, 3>>> sizes;  // By program.
  ByText<ByText<Entry<std::string>>> decisions;  // By program, then by shape.
};

std::string EncodeDecision(const Decision& decision);
absl::StatusOr<Decision> DecodeDecision(std::string_view text);

std::string FormatDecisionFile(const DecisionTable& table);

// kInvalidArgument if the text is damaged, kFailedPrecondition if its format is newer. `name`
// places the errors.
absl::StatusOr<DecisionTable> ParseDecisionFile(std::string_view text, std::string_view name);

}  // namespace hone

#endif  // HONE_CACHE_DECISIONS_DECISION_FILE_H_
