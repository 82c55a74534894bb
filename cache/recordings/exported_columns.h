#ifndef HONE_CACHE_RECORDINGS_EXPORTED_COLUMNS_H_
#define HONE_CACHE_RECORDINGS_EXPORTED_COLUMNS_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hone/cache/trial.h"
#include "hone/space/name_map.h"

namespace hone {

// The columns that follow the parameters in a table from `bench export`. Eight are always there, in
// a fixed order, and mark the table as hone's. Then come the fields that only some trials have, and
// a column "measurement:NAME" for each named measurement.
class ExportedColumns {
 public:
  // For writing these trials.
  static ExportedColumns For(std::span<const Trial> trials);
  // For reading. None unless `bench export` wrote the header.
  static std::optional<ExportedColumns> In(std::span<const std::string> header);

  size_t first() const { return first_; }
  size_t measurement_count() const { return measurements_.size(); }
  bool Has(size_t column) const;

  // These end the line.
  void AppendHeader(std::string& text) const;
  void AppendRow(const Trial& trial, std::string& text) const;

  // Fills in what other tools' tables do not have: the fields of kind kDetail, and the
  // measurements. A cell that cannot be read counts as empty. `row` is as long as the header.
  void ReadDetails(std::span<const std::string> row, Trial& trial) const;

 private:
  ExportedColumns(std::span<const std::string> header, size_t first);

  size_t first_;
  std::vector<std::string> names_;             // From the first on.
  std::vector<std::optional<size_t>> fields_;  // Each one's column, in the order of ForEachField.
  NameMap<size_t> measurements_;               // Each one's column.
};

}  // namespace hone

#endif  // HONE_CACHE_RECORDINGS_EXPORTED_COLUMNS_H_
