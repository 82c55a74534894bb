#include "hone/cache/decisions/decision_file.h"

#include <algorithm>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "hone/cache/decisions/edited_decision_file.h"
#include "hone/cache/storage/record.h"
#include "hone/cache/storage/shared_records.h"
#include "hone/keys/fingerprint.h"
#include "hone/keys/quoting.h"

namespace hone {

template <RecordOf<Choice> C>
void VisitFields(C& choice, auto& field) {
  field("config", choice.config);
  field("time_ms", choice.time_ms);
  field("specialization_ids", choice.specialization_ids);
}

template <RecordOf<Evidence> E>
void VisitFields(E& evidence, auto& field) {
  field("finished", evidence.finished);
  field("stop_reason", evidence.stop_reason);
  field("trials", evidence.trials);
  field("reference", evidence.reference);
  field("shape", evidence.shape);
  field("verified_shapes", evidence.verified_shapes);
}

template <RecordOf<Decision> D>
void VisitFields(D& decision, auto& field) {
  field("problem", decision.problem);
  field("winner", decision.winner);
  field("runners_up", decision.runners_up);
  field("workgroup_size", decision.workgroup_size);
  field("evidence", decision.evidence);
}

template <RecordOf<LaunchRule> L>
void VisitFields(L& launch, auto& field) {
  field("source", launch.source);
  field("entry", launch.entry);
  field("local", launch.local);
  field("groups", launch.groups);
  field("when", launch.when);
  field("subgroup_size", launch.subgroup_size);
  field("defines", launch.defines);
}

template <RecordOf<Rules> R>
void VisitFields(R& rules, auto& field) {
  field("device", rules.device);
  field("max_local", rules.max_local);
  field("max_groups", rules.max_groups);
  field("parameters", rules.parameters);
  field("constraints", rules.constraints);
  field("launches", rules.launches);
  field("lengths", rules.lengths);
}

template <RecordOf<Variant> V>
void VisitFields(V& variant, auto& field) {
  field("problem", variant.problem);
  field("criteria", variant.criteria);
  field("kernels", variant.kernels);
  field("labels", variant.labels);
  field("current_since_unix_s", variant.current_since_unix_s);
  field("rules", variant.rules);
}

namespace {

constexpr std::string_view kOwnTable = "[hone]";
constexpr std::string_view kAdapterStart = "adapter = ";
constexpr std::string_view kProgramStart = "[hone.decisions.";
constexpr std::string_view kVariantStart = "[hone.variants.";

std::string_view SealStart(int format) {
  return format == 1 ? "# Written by hone; may be edited. " : "# Written by hone. May be edited. ";
}

// The first line. It holds for one format only, so no other format is ever read as this one.
std::string Seal(int format, std::string_view body) {
  return absl::StrCat(SealStart(format),
                      Fingerprinter().Add(absl::StrCat(format)).Add(body).Finish());
}

int FormatFor(const DecisionTable& table) {
  const auto is_variant = [](const auto& section) { return !section.first.second.empty(); };
  const bool has_size = table.adapter && table.adapter != table.adapter->WithoutSize();
  return has_size || std::ranges::any_of(table.sections, is_variant) ? kDecisionFormat : 1;
}

template <typename Record>
absl::StatusOr<Record> Decode(std::string_view text, std::string_view noun) {
  Record record;
  RecordReader reader(Syntax::kToml, text);
  if (reader.Read(record)) return record;
  return absl::InvalidArgumentError(reader.bad_field().empty()
                                        ? absl::StrCat("a ", noun, " must be a table")
                                        : absl::StrCat("the ", noun, "'s field ",
                                                       Quoted(reader.bad_field()),
                                                       " is unknown or has the wrong type"));
}

// Reads a file that is exactly as FormatDecisionFile made it.
std::optional<DecisionTable> ParseSealed(std::string_view text) {
  const auto [seal, body] =
      std::pair<std::string_view, std::string_view>(absl::StrSplit(text, absl::MaxSplits('\n', 1)));
  if (seal != Seal(seal.starts_with(SealStart(1)) ? 1 : kDecisionFormat, body)) return std::nullopt;
  DecisionTable table;
  DecisionTable::Section* shapes = nullptr;
  for (std::string_view line : absl::StrSplit(body, '\n')) {
    if (absl::ConsumePrefix(&line, kAdapterStart)) {
      absl::StatusOr<AdapterKey> adapter = AdapterKey::Parse(ConsumeQuoted(line).value_or(""));
      if (!adapter.ok()) return std::nullopt;
      table.adapter = *std::move(adapter);
    } else if (absl::ConsumePrefix(&line, kProgramStart) ||
               absl::ConsumePrefix(&line, kVariantStart)) {
      std::pair<std::string, std::string> name = {ConsumeQuoted(line).value_or(""), ""};
      if (absl::ConsumePrefix(&line, ".")) name.second = ConsumeQuoted(line).value_or("");
      shapes = &table.sections.try_emplace(table.sections.end(), std::move(name))->second;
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

std::string Variant::Id() const {
  constexpr size_t kDigits = 12;
  const std::string judged_by = RecordText(Syntax::kToml, criteria);
  return Fingerprinter().Add(problem).Add(judged_by).Finish().substr(0, kDigits);
}

// Runners-up nearly always have the winner's specialization IDs, so the text leaves those out.
std::string EncodeDecision(Decision decision) {
  for (Choice& choice : decision.runners_up) {
    if (choice.specialization_ids == decision.winner.specialization_ids) {
      choice.specialization_ids.clear();
    }
  }
  return RecordText(Syntax::kToml, decision);
}

absl::StatusOr<Decision> DecodeDecision(std::string_view text) {
  absl::StatusOr<Decision> decision = Decode<Decision>(text, "decision");
  if (!decision.ok()) return decision;
  for (Choice& choice : decision->runners_up) {
    if (choice.specialization_ids.empty()) {
      choice.specialization_ids = decision->winner.specialization_ids;
    }
  }
  return decision;
}

std::string EncodeVariant(const Variant& variant) { return RecordText(Syntax::kToml, variant); }

absl::StatusOr<Variant> DecodeVariant(std::string_view text) {
  return Decode<Variant>(text, "variant");
}

std::string FormatDecisionFile(const DecisionTable& table) {
  const int format = FormatFor(table);
  // The seal has a fixed length, so it can be filled in last without a copy of the rest.
  std::string text = Seal(format, "") + "\n";
  const size_t start = text.size();
  for (const auto& [program, size] : table.sizes) {
    // A program named like hone's own table has its first letter written as a byte.
    absl::StrAppend(&text, program == "hone" ? R"("\uef68one")" : Quoted(program), " = ",
                    RecordText(Syntax::kToml, size.value), "\n");
  }
  absl::StrAppend(&text, "\n", kOwnTable, "\nformat = ", format, "\n");
  if (table.adapter.has_value())
    absl::StrAppend(&text, kAdapterStart, Quoted(table.adapter->ToString()), "\n");
  for (const auto& [name, shapes] : table.sections) {
    const auto& [program, variant] = name;
    absl::StrAppend(&text, "\n", variant.empty() ? kProgramStart : kVariantStart, Quoted(program),
                    variant.empty() ? "" : "." + Quoted(variant), "]\n");
    for (const auto& [shape, decision] : shapes)
      absl::StrAppend(&text, Quoted(shape), " = ", decision.value, "\n");
  }
  text.replace(0, start - 1, Seal(format, std::string_view(text).substr(start)));
  return text;
}

absl::StatusOr<DecisionTable> ParseDecisionFile(std::string_view text, std::string_view name) {
  if (std::optional<DecisionTable> table = ParseSealed(text)) return *std::move(table);
  return ParseEditedDecisionFile(text, name);
}

}  // namespace hone
