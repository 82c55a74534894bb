#include "hone/cache/recordings/json_recording.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "hone/cache/recordings/json_entry.h"
#include "hone/cache/recordings/odd_rows.h"
#include "hone/cache/recordings/time_unit.h"
#include "hone/space/search_space.h"
#include "hone/util/errors.h"
#include "hone/util/json.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// What a file says once, about all of its entries.
struct Preamble {
  static absl::StatusOr<Preamble> Of(const Json& file) {
    Preamble preamble;
    HONE_ASSIGN_OR_RETURN(preamble.unit, MillisecondsIn(file["metadata"]["timeunit"].text(), 0));
    HONE_ASSIGN_OR_RETURN(preamble.ktt_unit,
                          MillisecondsIn(file["Metadata"]["TimeUnit"].text(), 1));
    const Json::Array& names = file["tune_params_keys"].items();
    if (names.size() > kMaxParameters) return At("tune_params_keys", TooManyParameters());
    for (const Json& name : names) preamble.parameters.emplace_back(name.text());
    std::ranges::sort(preamble.parameters);  // As a configuration keeps them.
    return preamble;
  }
  friend bool operator==(const Preamble&, const Preamble&) = default;

  double unit = 0;  // Of T4's times, in milliseconds. 0 if the file states none.
  double ktt_unit = 1;
  std::vector<std::string> parameters;  // Of a cache.
};

// One reading of a file. Its entries become trials one by one, since as a tree they would take
// several times the file's size.
struct Pass {
  JsonDocument rest;
  std::optional<Preamble> preamble;  // What the entries were read with.
  std::vector<Trial> trials;
  OddRows odd_rows;
  bool exported = false;  // By `bench export`.
  std::string kernel;     // KTT names it in each result.
};

// A space needs the same parameters in every trial, so those with others than most have are odd.
void DropOddParameters(Pass& pass) {
  const auto name_of = &Bindings::value_type::first;
  const auto has_names_of = [&](const Trial& a, const Trial& b) {
    return std::ranges::equal(a.config, b.config, {}, name_of, name_of);
  };
  // Boyer and Moore's majority vote.
  const Trial* usual = nullptr;
  size_t lead = 0;
  for (const Trial& trial : pass.trials) {
    if (lead == 0) usual = &trial;
    has_names_of(trial, *usual) ? ++lead : --lead;
  }
  if (lead == pass.trials.size() || pass.exported) return;
  const Trial model = *usual;
  const auto is_usual = [&](const Trial& trial) { return has_names_of(trial, model); };
  if (2 * std::ranges::count_if(pass.trials, is_usual) <= std::ssize(pass.trials)) return;
  std::erase_if(pass.trials, [&](const Trial& trial) {
    if (is_usual(trial)) return false;
    pass.odd_rows.Add(
        Invalid("the trial (", ToString(trial.config), ") has other parameters than most"));
    return true;
  });
}

// With no `preamble`, it goes by what stands before the first entry.
Pass ReadEntries(std::string_view text, std::optional<Preamble> preamble) {
  Pass pass = {.preamble = std::move(preamble)};
  size_t index = 0;
  pass.rest = ParseJson(
      text, [&](const Json& file, std::string_view key, const Json& entry) -> absl::StatusOr<bool> {
        const std::string& section = file.members().back().key;
        if (section != "results" && section != "Results" && section != "cache") return false;
        if (!pass.preamble) {
          HONE_ASSIGN_OR_RETURN(pass.preamble, Preamble::Of(file));
        }
        const bool is_cache = section == "cache";
        if (is_cache && pass.preamble->parameters.empty()) return true;
        absl::StatusOr<JsonEntry> read =
            is_cache               ? ReadKernelTunerLine(entry, pass.preamble->parameters)
            : section == "results" ? ReadT4Result(entry, pass.preamble->unit)
                                   : ReadKttResult(entry, pass.preamble->ktt_unit);
        pass.exported |= read.ok() && read->exported;
        if (section == "Results" && pass.kernel.empty()) pass.kernel = entry["KernelName"].text();
        const absl::Status status =
            read.ok() ? AddTrial(*std::move(read), pass.trials) : read.status();
        if (!status.ok()) {
          pass.odd_rows.Add(At(
              is_cache ? absl::StrCat("cache entry ", key) : absl::StrCat(section, "[", index, "]"),
              status));
        }
        ++index;
        return true;
      });
  return pass;
}

RecordingDetails DetailsOfT4(const Json& metadata) {
  return {std::string(metadata["problem"].text()),
          std::string(metadata["device"].text()),
          BindingsIn(metadata["shape"]),
          {},
          std::string(metadata["compute_api"].text())};
}

RecordingDetails DetailsOfKtt(const Json& metadata, const std::string& kernel) {
  return {.problem = kernel,
          .device = std::string(metadata["Device"].text()),
          .api = std::string(metadata["ComputeApi"].text())};
}

RecordingDetails DetailsOfCache(const Json& file) {
  RecordingDetails details = {std::string(file["kernel_name"].text()),
                              std::string(file["device_name"].text())};
  if (const auto size = file["problem_size"].As<Value>()) details.shape["problem_size"] = *size;
  return details;
}

absl::StatusOr<std::vector<Trial>> ReadAnyFormat(std::string_view text, RecordingDetails& details,
                                                 OddRows& odd_rows) {
  Pass pass = ReadEntries(text, std::nullopt);
  const Json& file = pass.rest.root;
  const bool is_cache = !file["cache"].is_null();
  // A cache stays unclosed all through a run.
  const auto status = [&] {
    return is_cache && pass.rest.unclosed > 0 ? absl::OkStatus() : pass.rest.status;
  };
  HONE_RETURN_IF_ERROR(status());
  const bool is_ktt = !file["Results"].is_null();
  if (!is_cache && !is_ktt && file["results"].is_null()) {
    if (!file["ConfigurationSpace"].is_null()) {
      return Invalid("is a T1 problem, and holds no results; `bench tune` reads it");
    }
    return Invalid(
        "has neither the \"results\" of T4, nor the \"Results\" of KTT, nor the \"cache\" of "
        "Kernel Tuner");
  }
  HONE_ASSIGN_OR_RETURN(const Preamble preamble, Preamble::Of(file));
  if (is_cache && preamble.parameters.empty())
    return Invalid("tune_params_keys names no parameters");
  details = is_cache ? DetailsOfCache(file)
            : is_ktt ? DetailsOfKtt(file["Metadata"], pass.kernel)
                     : DetailsOfT4(file["metadata"]);
  if (pass.preamble.value_or(preamble) != preamble) {
    pass.trials = std::vector<Trial>();
    pass = ReadEntries(text, preamble);
    HONE_RETURN_IF_ERROR(status());
  }
  DropOddParameters(pass);
  odd_rows = std::move(pass.odd_rows);
  return std::move(pass.trials);
}

}  // namespace

bool LooksLikeJson(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  return text.starts_with('{') || text.starts_with("//") || text.starts_with("/*");
}

absl::StatusOr<std::vector<Trial>> ParseJsonRecording(std::string_view text, std::string_view name,
                                                      RecordingDetails& details) {
  OddRows odd_rows;
  absl::StatusOr<std::vector<Trial>> trials = ReadAnyFormat(text, details, odd_rows);
  HONE_RETURN_IF_ERROR(At(name, trials.status()));
  HONE_RETURN_IF_ERROR(odd_rows.Report(trials->size(), name));
  return trials;
}

}  // namespace hone
