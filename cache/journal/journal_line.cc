#include "hone/cache/journal/journal_line.h"

#include <charconv>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "hone/cache/storage/record.h"
#include "hone/cache/storage/shared_records.h"
#include "hone/cache/trial_fields.h"
#include "xxhash.h"

namespace hone {

// These two are stored as their text.
template <>
void RecordWriter::Write(const TrialStatus& record) {
  Write(std::string(StatusName(record)));
}

template <>
bool RecordReader::Read(TrialStatus& record) {
  std::string name;
  const std::optional<TrialStatus> status = Read(name) ? StatusNamed(name) : std::nullopt;
  if (status.has_value()) record = *status;
  return status.has_value();
}

template <>
void RecordWriter::Write(const AdapterKey& record) {
  Write(record.ToString());
}

template <>
bool RecordReader::Read(AdapterKey& record) {
  std::string text;
  if (!Read(text)) return false;
  absl::StatusOr<AdapterKey> adapter = AdapterKey::Parse(text);
  if (!adapter.ok()) return false;
  record = *std::move(adapter);
  return true;
}

// A trial's measurements are stored as a configuration is.
template <>
void RecordWriter::Write(const NameMap<double>& record) {
  Bindings values;
  for (const auto& [name, number] : record) values.emplace(name, number);
  Write(values);
}

template <>
bool RecordReader::Read(NameMap<double>& record) {
  Bindings values;
  if (!Read(values)) return false;
  for (const auto& [name, value] : values) {
    if (const std::optional<double> number = value.AsNumber()) record.emplace(name, *number);
  }
  return record.size() == values.size();
}

template <RecordOf<JournalHeader> H>
void VisitFields(H& header, auto& field) {
  field("problem", header.problem);
  field("program", header.program);
  field("adapter", header.adapter);
  field("shape", header.shape);
  field("criteria", header.criteria);
}

template <RecordOf<Trial> T>
void VisitFields(T& trial, auto& field) {
  ForEachField(trial, [&](const TrialField& about, auto& value) { field(about.name, value); });
}

template <RecordOf<FinalRanking> V>
void VisitFields(V& verdict, auto& field) {
  field("basis", verdict.basis);
  field("space", verdict.space);
  field("stop_reason", verdict.stop_reason);
  field("elapsed_s", verdict.elapsed_s);
  field("ranking", verdict.ranking);
  field("ties", verdict.ties);
  field("verified_shapes", verdict.verified_shapes);
  field("default_config", verdict.default_config);
  field("finalists", verdict.finalists);
  field("notes", verdict.notes);
}

namespace {

constexpr std::string_view kFormatStart = R"({"hone_journal":)";
constexpr std::string_view kTrialStart = R"({"trial":)";
constexpr std::string_view kVerdictStart = R"({"verdict":)";
constexpr std::string_view kCheckStart = R"(,"check":")";
constexpr std::string_view kCheckEnd = R"("})";
constexpr size_t kCheckDigits = 8;

std::string HeaderStart(int format) { return absl::StrCat(kFormatStart, format, R"(,"header":)"); }

std::string CheckOf(std::string_view text) {
  return absl::StrCat(
      absl::Hex(static_cast<uint32_t>(XXH3_64bits(text.data(), text.size())), absl::kZeroPad8));
}

std::string Line(std::string_view start, const auto& record) {
  const std::string text = absl::StrCat(start, RecordText(Syntax::kJson, record));
  return absl::StrCat(text, kCheckStart, CheckOf(text), kCheckEnd, "\n");
}

// Format 1 names the other shape at which a finalist failed in its reason only, and mixes that
// shape into the fingerprint of its reference, which then matches no other.
void MigrateFromFormat1(Trial& trial) {
  std::string_view shape = trial.reason;
  if (!absl::ConsumePrefix(&shape, "at ")) return;
  const size_t end = shape.find(", which shares this shape's bucket");
  if (end == std::string_view::npos) return;
  // These words are ToString's, which quotes nothing, so they are not a key's fields.
  for (const std::string_view word : absl::StrSplit(shape.substr(0, end), ' ')) {
    const std::pair<std::string, std::string> sides = absl::StrSplit(word, absl::MaxSplits('=', 1));
    trial.failed_shape[sides.first] = Value::FromWord(sides.second);
  }
  trial.reference.clear();
}

template <typename Record>
LineKind ReadResult(std::string_view text, std::vector<Record>& records) {
  if (RecordReader(Syntax::kJson, text).Read(records.emplace_back())) return LineKind::kResult;
  records.pop_back();
  return LineKind::kDamaged;
}

}  // namespace

std::string JournalLine(const JournalHeader& header) {
  return Line(HeaderStart(kJournalFormat), header);
}
std::string JournalLine(const Trial& trial) { return Line(kTrialStart, trial); }
std::string JournalLine(const FinalRanking& verdict) { return Line(kVerdictStart, verdict); }

std::optional<int> JournalFormatOf(std::string_view line) {
  int format = 0;
  if (!absl::ConsumePrefix(&line, kFormatStart) ||
      std::from_chars(line.data(), line.data() + line.size(), format).ec != std::errc()) {
    return std::nullopt;
  }
  return format;
}

LineKind ReadJournalLine(std::string_view line, JournalContents& contents) {
  std::string_view text = line;
  std::string_view check;
  if (absl::ConsumeSuffix(&text, kCheckEnd) && text.size() > kCheckDigits) {
    check = text.substr(text.size() - kCheckDigits);
    text.remove_suffix(kCheckDigits);
  }
  if (check.empty() || !absl::ConsumeSuffix(&text, kCheckStart)) {
    // What goes on past its checksum was changed, not cut.
    const size_t check_at = line.rfind(kCheckStart);
    if (check_at != std::string_view::npos &&
        line.size() - check_at >= kCheckStart.size() + kCheckDigits + kCheckEnd.size()) {
      return LineKind::kDamaged;
    }
    for (const std::string_view start : {kFormatStart, kTrialStart, kVerdictStart}) {
      if (line.starts_with(start) || start.starts_with(line)) return LineKind::kCut;
    }
    return LineKind::kDamaged;
  }
  if (check != CheckOf(text)) return LineKind::kDamaged;
  if (absl::ConsumePrefix(&text, kTrialStart)) {
    const LineKind kind = ReadResult(text, contents.trials);
    if (kind == LineKind::kResult && !contents.sections.empty() &&
        contents.sections.back().format == 1) {
      MigrateFromFormat1(contents.trials.back());
    }
    return kind;
  }
  if (absl::ConsumePrefix(&text, kVerdictStart)) return ReadResult(text, contents.finals);
  JournalHeader header;
  const int format = JournalFormatOf(text).value_or(0);
  if (format < 1 || !absl::ConsumePrefix(&text, HeaderStart(format)) ||
      !RecordReader(Syntax::kJson, text).Read(header)) {
    return LineKind::kDamaged;
  }
  contents.sections.push_back({format, contents.trials.size(), header.criteria});
  contents.header = std::move(header);
  return LineKind::kHeader;
}

}  // namespace hone
