#include "hone/cache/recording.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hone/cache/by_config.h"
#include "hone/cache/journal.h"
#include "hone/cache/recordings/csv_recording.h"
#include "hone/cache/recordings/json_recording.h"
#include "hone/cache/recordings/ktt_table.h"
#include "hone/util/errors.h"
#include "hone/util/files.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kMaxTableBytes = 4'000'000'000;
// Recordings pack 5 to 30 times, and endless repetition 1,000 times. The ratio tells them apart
// long before kMaxTableBytes.
constexpr size_t kMaxPackingRatio = 200;
constexpr size_t kBytesOfAnyRatio = size_t{64} << 20;

absl::StatusOr<std::string> Gunzip(std::string& bytes) {
  constexpr int kGzipWindowBits = MAX_WBITS + 16;
  z_stream stream = {};
  if (inflateInit2(&stream, kGzipWindowBits) != Z_OK)
    return absl::InternalError("zlib did not start");
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  std::string text;
  std::array<char, 1 << 16> chunk;
  while (text.size() <= kMaxTableBytes) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END) {
      return absl::InvalidArgumentError("the gzip data is damaged or cut short");
    }
    text.append(chunk.data(), chunk.size() - stream.avail_out);
    if (text.size() >
        std::max(kBytesOfAnyRatio, kMaxPackingRatio * (bytes.size() - stream.avail_in))) {
      return absl::InvalidArgumentError(
          absl::StrCat("unpacks to more than the limit of ", kMaxPackingRatio,
                       " times its size; if that is right, unpack it first"));
    }
    if (result == Z_STREAM_END && stream.avail_in == 0) return text;
    if (result == Z_STREAM_END) inflateReset(&stream);  // A gzip file can have several members.
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unpacks to more than the limit of ", kMaxTableBytes, " bytes"));
}

absl::StatusOr<std::string> TableText(std::string bytes) {
  if (!bytes.starts_with("\x1f\x8b")) return DecodeText(bytes);
  HONE_ASSIGN_OR_RETURN(const std::string unpacked, Gunzip(bytes));
  return DecodeText(unpacked);
}

absl::StatusOr<std::vector<Trial>> ReadEveryTrial(const std::filesystem::path& path,
                                                  RecordingDetails& details) {
  // Looking for a header would use up a pipe.
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored)) {
    const absl::StatusOr<JournalHeader> header = Journal::ReadHeader(path);
    if (header.ok() || path.extension() == ".jsonl") {
      HONE_ASSIGN_OR_RETURN(JournalContents journal, Journal::Read(path));
      const AdapterKey& adapter = journal.header.adapter;
      details = {journal.header.problem, "", journal.header.shape, std::move(journal.finals)};
      if (!adapter.name.empty()) {
        details.device = absl::StrCat(adapter.name, " (", ApiName(adapter.api), ", driver ",
                                      adapter.driver, ")");
        details.api = TraitsOf(adapter.api).title;
      }
      return std::move(journal.trials);
    }
  }
  HONE_ASSIGN_OR_RETURN(std::string bytes, ReadFile(path, kMaxTableBytes));
  const absl::StatusOr<std::string> text = TableText(std::move(bytes));
  if (!text.ok()) return At(path.string(), text.status());
  if (LooksLikeJson(*text)) return ParseJsonRecording(*text, path.string(), details);
  if (LooksLikeKttTable(*text)) return ParseKttTable(*text, path.string(), details);
  return ParseCsvRecording(*text, path.string());
}

// Leaves the last trial of each configuration.
void DropSuperseded(std::vector<Trial>& trials) {
  ByConfig<size_t> last(trials.size());
  std::vector<bool> stands(trials.size());
  for (size_t i = trials.size(); i-- > 0;)
    stands[i] = last.try_emplace(&trials[i].config, i).second;
  std::erase_if(trials, [&](const Trial& trial) { return !stands[&trial - trials.data()]; });
}

// Numbers by size, then strings and lists by their text.
struct ValueOrder {
  bool operator()(const Value& a, const Value& b) const {
    if (const auto *x = a.get_if<int64_t>(), *y = b.get_if<int64_t>(); x && y) return *x < *y;
    if (const auto *x = a.get_if<std::string>(), *y = b.get_if<std::string>(); x && y)
      return *x < *y;
    return Key(a) < Key(b);
  }

  static std::tuple<size_t, double, std::optional<int64_t>, std::string> Key(const Value& value) {
    const double number = value.AsNumber().value_or(std::nan(""));
    if (std::isnan(number)) return {value.variant().index(), 0, {}, value.ToString()};
    return {0, number, value.AsInteger(), ""};
  }
};

}  // namespace

absl::StatusOr<std::vector<Trial>> ReadRecording(const std::filesystem::path& path,
                                                 RecordingDetails* details) {
  RecordingDetails unwanted;
  HONE_ASSIGN_OR_RETURN(std::vector<Trial> all,
                        ReadEveryTrial(path, details == nullptr ? unwanted : *details));
  if (all.empty())
    return absl::InvalidArgumentError(absl::StrCat(path.string(), ": holds no trials"));
  DropSuperseded(all);
  return all;
}

absl::StatusOr<Space> SpaceOfTrials(const std::vector<Trial>& trials,
                                    std::vector<Expression> hints) {
  std::vector<Axis> axes;
  if (!trials.empty()) {
    for (const auto& [name, value] : trials[0].config) axes.push_back({name});
  }
  std::vector<std::map<Value, uint32_t, ValueOrder>> positions(axes.size());
  for (const Trial& trial : trials) {
    if (!std::ranges::equal(trial.config, axes, {}, &Bindings::value_type::first, &Axis::name)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the trials do not all have the same parameters: (",
                       ToString(trials[0].config), ") and (", ToString(trial.config), ")"));
    }
    auto on_axis = positions.begin();
    for (const auto& [name, value] : trial.config) (on_axis++)->try_emplace(value);
  }
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    for (auto& [value, position] : positions[axis]) {
      position = axes[axis].values.size();
      axes[axis].values.push_back(value);
    }
  }
  std::vector<Config> rows;
  rows.reserve(trials.size());
  for (const Trial& trial : trials) {
    Config& row = rows.emplace_back();
    row.reserve(axes.size());
    for (const auto& [name, value] : trial.config) row.push_back(positions[row.size()].at(value));
  }
  return Space::FromRows(std::move(axes), rows, std::move(hints));
}

}  // namespace hone
