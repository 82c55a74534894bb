#include "hone/cache/decisions/edited_decision_file.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/cache/storage/record.h"
#include "hone/keys/quoting.h"
#include "hone/keys/shape_key.h"
#include "hone/util/status_macros.h"
#include "hone/util/toml.h"

namespace hone {
namespace {

// The node as RecordWriter would spell it, so that one reader checks every decision.
std::string AsRecord(const toml::node& node) {
  std::vector<std::string> items;
  if (const toml::table* table = node.as_table()) {
    for (const auto& [name, value] : *table)
      items.push_back(absl::StrCat(Quoted(RestoreBytes(name.str())), " = ", AsRecord(value)));
    return absl::StrCat("{", absl::StrJoin(items, ", "), "}");
  }
  if (const toml::array* array = node.as_array()) {
    for (const toml::node& item : *array) items.push_back(AsRecord(item));
    return absl::StrCat("[", absl::StrJoin(items, ", "), "]");
  }
  if (const auto* text = node.as_string()) return Quoted(RestoreBytes(text->get()));
  if (const auto* integer = node.as_integer()) return absl::StrCat(integer->get());
  if (const auto* real = node.as_floating_point()) return RecordText(Syntax::kToml, real->get());
  if (const auto* truth = node.as_boolean()) return RecordText(Syntax::kToml, truth->get());
  return "date";  // Which no field accepts.
}

class Importer {
 public:
  explicit Importer(std::string_view name) : name_(name) {}

  absl::StatusOr<DecisionTable> Import(const toml::table& file) && {
    // First, because a newer format may change everything else.
    const toml::table* own = file["hone"].as_table();
    if (own != nullptr) HONE_RETURN_IF_ERROR(ImportOwnTable(*own));
    for (const auto& [program, node] : file) {
      if (&node == own) continue;
      std::array<uint32_t, 3> size{};
      if (!RecordReader(Syntax::kToml, AsRecord(node)).Read(size)) {
        return Damaged(node, absl::StrCat(Quoted(program.str()),
                                          " must be a workgroup size, such as [64, 1, 1]"));
      }
      table_.sizes[RestoreBytes(program.str())] = {size, true};
    }
    return std::move(table_);
  }

 private:
  absl::Status Damaged(const toml::node& node, std::string_view cause) const {
    return absl::InvalidArgumentError(
        absl::StrCat(name_, ":", node.source().begin.line, ": ", cause));
  }

  absl::Status ImportOwnTable(const toml::table& own) {
    const int64_t format = own["format"].value_or(int64_t{0});
    if (format > kDecisionFormat) {
      return absl::FailedPreconditionError(
          absl::StrCat(name_, ": decision format ", format, " is newer than this hone's (",
                       kDecisionFormat, "); upgrade hone, or use another cache folder"));
    }
    if (format < 1) return Damaged(own, absl::StrCat("[hone] needs format = ", kDecisionFormat));
    for (const auto& [key, node] : own) {
      if (key == "adapter" && node.is_string()) {
        absl::StatusOr<AdapterKey> adapter =
            AdapterKey::Parse(RestoreBytes(node.as_string()->get()));
        if (!adapter.ok()) return Damaged(node, adapter.status().message());
        table_.adapter = *std::move(adapter);
      } else if (key == "decisions" && node.is_table()) {
        for (const auto& [program, shapes] : *node.as_table()) {
          HONE_RETURN_IF_ERROR(ImportSection({RestoreBytes(program.str()), ""}, shapes));
        }
      } else if (key == "variants" && node.is_table()) {
        for (const auto& [program, variants] : *node.as_table()) {
          HONE_RETURN_IF_ERROR(ImportVariants(RestoreBytes(program.str()), variants));
        }
      } else if (key != "format") {
        return Damaged(node, absl::StrCat(Quoted(key.str()),
                                          " is unknown in [hone], or has the wrong type; workgroup "
                                          "sizes go above that table"));
      }
    }
    return absl::OkStatus();
  }

  absl::Status ImportVariants(const std::string& program, const toml::node& variants) {
    if (!variants.is_table()) return Damaged(variants, "a program must be a table of variants");
    for (const auto& [id, shapes] : *variants.as_table()) {
      HONE_RETURN_IF_ERROR(ImportSection({program, RestoreBytes(id.str())}, shapes));
    }
    return absl::OkStatus();
  }

  absl::Status ImportSection(const std::pair<std::string, std::string>& name,
                             const toml::node& shapes) {
    if (!shapes.is_table())
      return Damaged(shapes, "a program must be a table of decisions by shape");
    for (const auto& [text, node] : *shapes.as_table()) {
      if (text == kAboutVariant && !name.second.empty()) {
        const absl::StatusOr<Variant> variant = DecodeVariant(AsRecord(node));
        if (!variant.ok()) return Damaged(node, variant.status().message());
        table_.sections[name][std::string(kAboutVariant)] = {EncodeVariant(*variant), true};
        continue;
      }
      const absl::StatusOr<ShapeKey> shape = ShapeKey::Parse(RestoreBytes(text.str()));
      if (!shape.ok()) return Damaged(node, shape.status().message());
      const absl::StatusOr<Decision> decision = DecodeDecision(AsRecord(node));
      if (!decision.ok()) return Damaged(node, decision.status().message());
      table_.sections[name][shape->ToString()] = {EncodeDecision(*decision), true};
    }
    return absl::OkStatus();
  }

  std::string_view name_;
  DecisionTable table_;
};

}  // namespace

absl::StatusOr<DecisionTable> ParseEditedDecisionFile(std::string_view text,
                                                      std::string_view name) {
  HONE_ASSIGN_OR_RETURN(const toml::table file, ParseToml(text, name));
  return Importer(name).Import(file);
}

}  // namespace hone
