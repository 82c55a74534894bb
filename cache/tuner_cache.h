#ifndef HONE_CACHE_TUNER_CACHE_H_
#define HONE_CACHE_TUNER_CACHE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/cache/decision.h"  // IWYU pragma: export
#include "hone/cache/decisions/decision_file.h"
#include "hone/cache/variant.h"  // IWYU pragma: export
#include "hone/keys/adapter_key.h"
#include "hone/keys/program_key.h"
#include "hone/keys/shape_key.h"

namespace hone {

// One adapter's decisions, ordered by program. A program can have a bare workgroup size, and a
// whole decision for each of its variants and shapes.
class TunerCache {
 public:
  using WorkgroupSize = std::array<uint32_t, 3>;

  // A missing file is an empty cache. A damaged one is kInvalidArgument, and one of a newer format
  // is kFailedPrecondition.
  static absl::StatusOr<TunerCache> Load(const std::filesystem::path& path);
  // Like Load, but a damaged file is renamed to PATH.damaged, with a warning, and counts as empty.
  static absl::StatusOr<TunerCache> LoadOrSetAside(const std::filesystem::path& path);
  // Reads a file's text. `name` places the errors.
  static absl::StatusOr<TunerCache> Parse(std::string_view text, std::string_view name = "cache");

  // Merges this cache into the file, durably, creating its folders. What others stored there is
  // kept, except where this cache has set the same entry or took it from another file.
  absl::Status Save(const std::filesystem::path& path) const;
  // Loads as LoadOrSetAside does, applies `change` and replaces the file, all under its lock. On
  // any failure the old file stays whole.
  static absl::Status Update(const std::filesystem::path& path,
                             const std::function<void(TunerCache&)>& change);

  // The size that was Set, else that for the largest shape of the variant that was tuned last.
  std::optional<WorkgroupSize> Get(std::string_view fingerprint) const;
  std::optional<WorkgroupSize> Get(const TunerProgramKey& program) const {
    return Get(program.fingerprint());
  }
  void Set(std::string fingerprint, WorkgroupSize size);
  void Set(TunerProgramKey program, WorkgroupSize size) {
    Set(std::move(program).TakeFingerprint(), size);
  }

  // That of the variant that was tuned last, among those that have one and are not outdated.
  std::optional<Decision> GetDecision(const TunerProgramKey& program, const ShapeKey& shape) const;
  std::optional<Decision> GetDecision(const TunerProgramKey& program, const ShapeKey& shape,
                                      std::string_view variant) const;
  // For the decision's variant.
  void SetDecision(const TunerProgramKey& program, const ShapeKey& shape, const Decision& decision);

  std::optional<Variant> GetVariant(const TunerProgramKey& program, std::string_view id) const;
  // Those of every program. Far quicker than going through Programs.
  std::vector<std::pair<TunerProgramKey, Variant>> Variants() const;
  void SetVariant(const TunerProgramKey& program, const Variant& variant);

  // All in ascending order. The empty ID is that of decisions whose criteria are not known.
  std::vector<TunerProgramKey> Programs() const;
  std::vector<std::string> VariantIds(const TunerProgramKey& program) const;
  std::vector<ShapeKey> Shapes(const TunerProgramKey& program) const;
  std::vector<ShapeKey> Shapes(const TunerProgramKey& program, std::string_view variant) const;

  // The size that was Set, and never a decision's.
  std::optional<WorkgroupSize> GetBareSize(std::string_view fingerprint) const;
  void EraseBareSize(const TunerProgramKey& program) { table_.sizes.erase(program.fingerprint()); }
  void EraseDecision(const TunerProgramKey& program, const ShapeKey& shape,
                     std::string_view variant = "");
  // With its decisions.
  void EraseVariant(const TunerProgramKey& program, const std::string& id) {
    table_.sections.erase({program.fingerprint(), id});
  }

  // Adds the entries of `other`, which win where both have one.
  void Merge(const TunerCache& other);
  // Adds the entries of `other` that this cache lacks.
  void Underlay(TunerCache other);

  // Bare sizes and decisions.
  size_t size() const;
  bool empty() const { return table_.sizes.empty() && table_.sections.empty(); }

  // Whose decisions these are, where that is known. It takes no part in comparisons.
  const std::optional<AdapterKey>& adapter() const { return table_.adapter; }
  void set_adapter(AdapterKey adapter) { table_.adapter = std::move(adapter); }

  // The text of its file.
  std::string ToString() const { return FormatDecisionFile(table_); }

  friend bool operator==(const TunerCache& a, const TunerCache& b) {
    return a.table_.sizes == b.table_.sizes && a.table_.sections == b.table_.sections;
  }
  friend std::ostream& operator<<(std::ostream& out, const TunerCache& cache) {
    return out << cache.ToString();
  }

 private:
  const DecisionTable::Section* Find(const TunerProgramKey& program,
                                     std::string_view variant) const;
  // The IDs of those that are not outdated, the one that was tuned last first.
  std::vector<std::string> CurrentVariantIds(const TunerProgramKey& program) const;

  DecisionTable table_;
  std::filesystem::path origin_;  // The file that it was loaded from.
};

}  // namespace hone

#endif  // HONE_CACHE_TUNER_CACHE_H_
