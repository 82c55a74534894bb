#include "hone/cache/decisions/decision_file.h"

#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "hone/cache/decisions/edited_decision_file.h"
#include "hone/cache/storage/record.h"
#include "hone/keys/fingerprint.h"
#include "hone/keys/quoting.h"

namespace hone {

template <RecordOf<Choice> C>
void VisitFields(C& choice, auto& field) {
  field("config", choice.config);
  field("time_ms", choice.time_ms);
}

template <RecordOf<Decision> D>
void VisitFields(D& decision, auto& field) {
  field("problem", decision.problem);
  field("winner", decision.winner);
  field("runners_up", decision.runners_up);
  field("workgroup_size", decision.workgroup_size);
}

namespace {

constexpr std::string_view kOwnTable = "[hone]";
constexpr std::string_view kAdapterStart = "adapter = ";
constexpr std::string_view kProgramStart = "[hone.decisions.";

// The first line. It holds for one format only, so no other format is ever read as this one.
std::string Seal(std::string_view body) {
  return absl::StrCat("# Written by hone; may be edited. ",
                      Fingerprinter().Add(absl::StrCat(kDecisionFormat)).Add(body).Finish());
}

// Reads a file that is exactly as FormatDecisionFile made it.
std::optional<DecisionTable> ParseSealed(std::string_view text) {
  const auto [seal, body] =
      std::pair<std::string_view, std::string_view>(absl::StrSplit(text, absl::MaxSplits('\n', 1)));
  if (seal != Seal(body)) return std::nullopt;
  DecisionTable table;
  DecisionTable::ByText<DecisionTable::Entry<std::string>>* shapes = nullptr;
  for (std::string_view line : absl::StrSplit(body, '\n')) {
    if (absl::ConsumePrefix(&line, kAdapterStart)) {
      absl::StatusOr<AdapterKey> adapter = AdapterKey::Parse(ConsumeQuoted(line).value_or(""));
      if (!adapter.ok()) return std::nullopt;
      table.adapter = *std::move(adapter);
    } else if (absl::ConsumePrefix(&line, kProgramStart)) {
      shapes =
          &table.decisions.try_emplace(table.decisions.end(), ConsumeQuoted(line).value_or(""))
               ->second;
    } else if (std::optional<std::string> key = ConsumeQuoted(line)) {
      const std::string_view value = absl::StripPrefix(line, " = ");
      if (shapes != nullptr) {
        shapes->try_emplace(shapes->end(), *std::move(key))->second = {std::string(value), true};
        continue;
      }
      std::array<uint32_t, 3> size{};
      if (!RecordReader(Syntax::kToml, value).Read(size)) return std::nullopt;
      table.sizes.try_emplace(table.sizes.end(), *std::move(key))->second = {size, true};
    }
  }
  return table;
}

}  // namespace

std::string EncodeDecision(const Decision& decision) { return RecordText(Syntax::kToml, decision); }

absl::StatusOr<Decision> DecodeDecision(std::string_view text) {
  Decision decision;
  RecordReader reader(Syntax::kToml, text);
  if (reader.Read(decision)) return decision;
  if (reader.bad_field().empty()) return absl::InvalidArgumentError("a decision must be a table");
  return absl::InvalidArgumentError(absl::StrCat(
      "the decision's field ", Quoted(reader.bad_field()), " is unknown or has the wrong type"));
}

std::string FormatDecisionFile(const DecisionTable& table) {
  // The seal has a fixed length, so it can be filled in last without a copy of the rest.
  std::string text = Seal("") + "\n";
  const size_t start = text.size();
  for (const auto& [program, size] : table.sizes) {
    // A program named like hone's own table has its first letter written as a byte.
    absl::StrAppend(&text, program == "hone" ? R"("\uef68one")" : Quoted(program), " = ",
                    RecordText(Syntax::kToml, size.value), "\n");
  }
  absl::StrAppend(&text, "\n", kOwnTable, "\nformat = ", kDecisionFormat, "\n");
  if (table.adapter.has_value())
    absl::StrAppend(&text, kAdapterStart, Quoted(table.adapter->ToString()), "\n");
  for (const auto& [program, shapes] : table.decisions) {
    absl::StrAppend(&text, "\n", kProgramStart, Quoted(program), "]\n");
    for (const auto& [shape, decision] : shapes)
      absl::StrAppend(&text, Quoted(shape), " = ", decision.value, "\n");
  }
  text.replace(0, start - 1, Seal(std::string_view(text).substr(start)));
  return text;
}

absl::StatusOr<DecisionTable> ParseDecisionFile(std::string_view text, std::string_view name) {
  if (std::optional<DecisionTable> table = ParseSealed(text)) return *std::move(table);
  return ParseEditedDecisionFile(text, name);
}

}  // namespace hone
