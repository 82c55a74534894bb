#ifndef HONE_CACHE_DECISIONS_DECISION_FILE_H_
#define HONE_CACHE_DECISIONS_DECISION_FILE_H_

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "hone/cache/decision.h"
#include "hone/cache/variant.h"
#include "hone/keys/adapter_key.h"

namespace hone {

inline constexpr int kDecisionFormat = 2;

// The key of a variant's own record among its shapes. It is no ShapeKey's text.
inline constexpr std::string_view kAboutVariant = "about";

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

  // By shape, and under kAboutVariant.
  using Section = ByText<Entry<std::string>>;
  struct SectionOrder {
    using is_transparent = void;
    using Name = std::pair<std::string_view, std::string_view>;
    bool operator()(const Name& a, const Name& b) const { return a < b; }
  };

  std::optional<AdapterKey> adapter;
  ByText<Entry<std::array<uint32_t, 3>>> sizes;  // By program.
  // By program and Variant::Id, which may be empty.
  std::map<std::pair<std::string, std::string>, Section, SectionOrder> sections;
};

// The text leaves out Decision::variant, which is the section's.
std::string EncodeDecision(Decision decision);
absl::StatusOr<Decision> DecodeDecision(std::string_view text);
std::string EncodeVariant(const Variant& variant);
absl::StatusOr<Variant> DecodeVariant(std::string_view text);

// In format 1 if the table needs no more, so that older programs can go on reading their files.
std::string FormatDecisionFile(const DecisionTable& table);

// kInvalidArgument if the text is damaged, kFailedPrecondition if its format is newer. `name`
// places the errors.
absl::StatusOr<DecisionTable> ParseDecisionFile(std::string_view text, std::string_view name);

}  // namespace hone

#endif  // HONE_CACHE_DECISIONS_DECISION_FILE_H_
