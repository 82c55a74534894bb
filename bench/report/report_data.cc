#include "hone/bench/report/report_data.h"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "hone/bench/output/json_output.h"
#include "hone/bench/output/speedup.h"
#include "hone/cache/trial_fields.h"
#include "hone/tuner/diagnosis/failure_patterns.h"

namespace hone {
namespace {

constexpr size_t kLongestMessage = 4000;
constexpr size_t kMostMessageBytes = size_t{8} << 20;
constexpr size_t kMostMeasurements = 16;

// Numbers, or else each text once, and for each trial the position of its own.
class Column {
 public:
  explicit Column(std::string_view name) : name_(name) {}

  void AddNumber(double number) { numbers_.push_back(number); }
  void AddText(const std::string& text) {
    const auto [entry, is_new] = positions_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(text);
    if (is_new) bytes_ += text.size();
    codes_.push_back(entry->second);
  }
  // Most parameters are whole numbers, which need not be printed to be found.
  void AddValue(const Value& value) {
    const auto* integer = value.get_if<int64_t>();
    if (integer == nullptr) return AddText(value.ToString());
    const auto [entry, is_new] = integer_codes_.try_emplace(*integer);
    if (!is_new) return codes_.push_back(entry->second);
    AddText(value.ToString());
    entry->second = codes_.back();
  }
  void AddMessage(const std::string& message) {
    AddText(message.empty() || bytes_ < kMostMessageBytes
                ? message.substr(0, kLongestMessage)
                : "(left out to keep the report small; `bench export` has every message)");
  }

  const std::string& name() const { return name_; }

  friend void WriteJson(JsonWriter& json, const Column& column) {
    const auto six_digits = [](JsonWriter& writer, double number) {
      if (std::isnan(number)) return writer.Write(nullptr);
      writer.Write(JsonNumber{absl::AlphaNum(std::clamp(number, -1e300, 1e300)).Piece()});
    };
    json.Object({{"name", column.name_},
                 {"numbers", JsonArray(column.numbers_, six_digits)},
                 {"texts", column.texts_},
                 {"codes", column.codes_}});
  }

 private:
  std::string name_;
  std::vector<double> numbers_;
  absl::flat_hash_map<std::string, uint32_t> positions_;
  absl::flat_hash_map<int64_t, uint32_t> integer_codes_;
  std::vector<std::string> texts_;
  std::vector<uint32_t> codes_;
  size_t bytes_ = 0;
};

std::vector<Column> ParameterColumns(const Run& run) {
  const std::vector<std::string> names = run.ParameterNames();
  std::vector<Column> columns(names.begin(), names.end());
  for (const Trial& trial : run.trials) {
    ForEachValue(trial.config, names, [&](size_t column, const Value* value) {
      value == nullptr ? columns[column].AddText("unset") : columns[column].AddValue(*value);
    });
  }
  return columns;
}

std::vector<Column> FieldColumns(const Run& run) {
  const auto for_each = [](const Trial& trial, const auto& visit) {
    ForEachField(trial, [&](const TrialField& field, const auto& value) {
      if (field.IsSingleResult()) visit(field, value);
    });
  };
  std::vector<Column> columns;
  for_each(Trial(),
           [&](const TrialField& field, const auto&) { columns.emplace_back(field.name); });
  for (const Trial& trial : run.trials) {
    auto next = columns.begin();
    for_each(trial, [&]<typename T>(const TrialField&, const T& value) {
      Column& column = *next++;
      if constexpr (std::is_arithmetic_v<T>) column.AddNumber(value);
      if constexpr (std::same_as<T, std::string>) column.AddMessage(value);
      if constexpr (std::same_as<T, Bindings>) column.AddText(ToString(value));
      if constexpr (std::same_as<T, TrialStatus>) column.AddText(std::string(StatusName(value)));
    });
  }
  return columns;
}

std::vector<Column> MeasurementColumns(const Run& run) {
  std::vector<Column> columns;
  for (const Trial& trial : run.trials) {
    for (const auto& [name, value] : trial.measurements) {
      if (columns.size() == kMostMeasurements) break;
      if (std::ranges::count(columns, name, &Column::name) == 0) columns.emplace_back(name);
    }
  }
  for (Column& column : columns) {
    for (const Trial& trial : run.trials) {
      const auto found = trial.measurements.find(column.name());
      column.AddNumber(found == trial.measurements.end() ? std::nan("") : found->second);
    }
  }
  return columns;
}

// A journal also holds the finals of pinned searches, and of winners that have failed since.
const FinalRanking* StandingFinals(const Run& run) {
  std::map<std::string, const FinalRanking*> latest;
  for (const FinalRanking& finals : run.details.finals) latest[finals.space] = &finals;
  const FinalRanking* best = nullptr;
  for (const auto& [space, finals] : latest) {
    if (finals->ranking.empty()) continue;
    const Trial& winner = finals->ranking.front();
    const auto trial = std::ranges::find(run.trials, winner.config, &Trial::config);
    if (trial == run.trials.end() || !trial->ok()) continue;
    if (best == nullptr || winner.time_ms < best->ranking.front().time_ms) best = finals;
  }
  return best;
}

void WriteFinals(JsonWriter& json, const Run& run, const FinalRanking* finals) {
  if (finals == nullptr) return json.Write(nullptr);
  const auto row = [&](const Bindings& config) {
    const auto found = std::ranges::find(run.trials, config, &Trial::config);
    return found == run.trials.end() ? -1 : found - run.trials.begin();
  };
  const auto finalist = [&](JsonWriter& writer, const Trial& trial) {
    const auto place = row(trial.config);
    if (place < 0) return;
    writer.Object({{"row", place}, {"time", trial.time_ms}, {"margin", trial.margin_ms}});
  };
  json.Object({{"ranking", JsonArray(finals->ranking, finalist)},
               {"ties", finals->ties},
               {"defaultRow", row(finals->default_config)},
               {"elapsed", finals->elapsed_s},
               {"stopReason", finals->stop_reason}});
}

// Over the default if that was in the finals, and else over the median trial.
std::optional<Speedup> SpeedupOf(const Run& run, const FinalRanking* finals) {
  if (finals != nullptr) {
    const auto found = std::ranges::find(finals->ranking, finals->default_config, &Trial::config);
    if (found != finals->ranking.end()) return SpeedupOver(*found, finals->ranking.front());
  }
  std::vector<const Trial*> timed;
  for (const Trial& trial : run.trials) {
    if (trial.ok() && trial.time_ms > 0) timed.push_back(&trial);
  }
  if (timed.empty()) return std::nullopt;
  const auto median = timed.begin() + std::ssize(timed) / 2;
  std::ranges::nth_element(timed, median, {}, &Trial::time_ms);
  return SpeedupOver(**median, finals != nullptr ? finals->ranking.front()
                                                 : *std::ranges::min(timed, {}, &Trial::time_ms));
}

}  // namespace

void WriteReportData(JsonWriter& json, const Run& run) {
  const FinalRanking* finals = StandingFinals(run);
  const auto speedup = [&](JsonWriter& writer) {
    const std::optional<Speedup> found = SpeedupOf(run, finals);
    if (!found) return writer.Write(nullptr);
    writer.Object({{"ratio", found->ratio}, {"atLeast", found->at_least}});
  };
  const auto pattern = [](JsonWriter& writer, const FailurePattern& found) {
    writer.Object({{"status", found.status}, {"text", Describe(found)}});
  };
  json.Object({{"problem", run.details.problem},
               {"device", run.details.device},
               {"shape", ToString(run.details.shape)},
               {"finals", [&](JsonWriter& writer) { WriteFinals(writer, run, finals); }},
               {"speedup", speedup},
               {"patterns", JsonArray(FindFailurePatterns(run.trials), pattern)},
               {"parameters", ParameterColumns(run)},
               {"fields", FieldColumns(run)},
               {"measurements", MeasurementColumns(run)}});
}

}  // namespace hone
