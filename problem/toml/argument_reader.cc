#include "hone/problem/toml/argument_reader.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/problem/arguments.h"
#include "hone/problem/toml/contents_reader.h"
#include "hone/problem/toml/type_reader.h"
#include "hone/util/errors.h"

namespace hone {
namespace {

using Node = toml::node;
using Arguments = std::vector<Argument>;

// One [[argument]] table.
class ArgumentReader {
 public:
  ArgumentReader(TomlReader& reader, const Node* node, const Problem& problem)
      : reader_(reader),
        problem_(problem),
        table_(reader.Table(node, "an argument",
                            {"name", "type", "access", "length", "value", "file", "random",
                             "expected", "tolerance", "count", "order", "reinterpret", "set",
                             "binding", "stride", "format", "size", "layers", "sampler"})),
        name_(reader.Text(reader.Required(table_, "name"), "name")),
        access_(static_cast<Access>(
            1 + reader.Choice(table_.get("access"), "access",
                              {"read", "write", "read_write", "scratch", "local"}))) {}

  Arguments Read() {
    Arguments arguments = ReadByKind();
    for (Argument& argument : arguments) {
      argument.origin = reader_.Place(&table_);
      argument.reinterpret = reader_.Flag(table_.get("reinterpret"), "reinterpret").value_or(false);
    }
    if (!arguments.empty()) arguments.front().binding = ReadBinding();
    return arguments;
  }

 private:
  void Forbid(std::string_view kind, std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
      if (table_.contains(key)) reader_.Fail(table_.get(key), absl::StrCat(kind, " has no ", key));
    }
  }

  Arguments ReadByKind() {
    if (table_.contains("format") || table_.contains("size")) return {ReadImage()};
    if (table_.contains("sampler")) {
      reader_.Table(&table_, "a sampler", {"name", "sampler", "set", "binding"});
      return {{.name = name_, .access = Access::kSampler, .sampler = ReadSampler()}};
    }
    Forbid("an argument with no format", {"layers"});
    TypeSpec type = ReadType(reader_, reader_.Required(table_, "type"), problem_);
    Field& first = type.layout.fields.front();
    if (access_ == Access::kScalar && !table_.contains("length") &&
        (type.is_struct() || first.count > 1)) {
      return ReadByValue(type.layout);
    }
    if (!type.is_struct() && first.count == 3 && type.alignment > SizeOf(first.type)) {
      first.name = kVectorOfThree;
      type.layout.size = type.alignment;
    }
    if (type.is_struct() && access_ != Access::kScalar) return ReadRecords(type.layout);
    Forbid("an argument that is no buffer of structs", {"stride"});
    return {ReadPlain(type)};
  }

  Argument ReadPlain(const TypeSpec& type) {
    const Field& numbers = type.layout.fields.front();
    Argument argument = {.name = name_,
                         .type = numbers.type,
                         .access = access_,
                         .length = reader_.OptionalFormula(table_, "length"),
                         .lanes = numbers.count,
                         .kernel_type = type.by_parameters};
    ContentsReader(reader_, table_, problem_, {}).Fill(argument);
    if (!argument.length) return argument;
    argument.length = Times(*argument.length, argument.lanes);
    // Only the part that all configurations share is filled and compared.
    if ((argument.is_input() || argument.is_output()) && argument.count &&
        ReadsParameters(*argument.length, problem_)) {
      argument.kernel_length =
          std::exchange(argument.length, Times(*argument.count, argument.lanes));
      argument.count.reset();
    }
    return argument;
  }

  Arguments ReadByValue(const RecordType& layout) {
    reader_.Table(&table_, "a vector or struct that has no access, and so is passed by value",
                  {"name", "type", "value", "reinterpret"});
    const Node* values = reader_.Required(table_, "value");
    CheckFieldNames(reader_, values, layout);
    Arguments scalars;
    for (const Field& field : layout.fields) {
      const std::string name = absl::StrCat(name_, field.name.empty() ? "" : ".", field.name);
      const std::vector<const Node*> items = Items(ForField(values, field.name));
      if (items.size() != 1 && items.size() != field.count) {
        reader_.Fail(values,
                     absl::StrCat(name, " needs ",
                                  field.count == 1 ? "a value"
                                                   : absl::StrCat("1 or ", field.count, " values"),
                                  ", but has ", items.size()));
      }
      for (uint32_t lane = 0; lane < field.count && reader_.status().ok(); ++lane) {
        if (scalars.size() > kMaxArguments) return scalars;
        Expression value = reader_.Formula(items[lane % items.size()], "value");
        if (value.text().starts_with('[') && value.text().ends_with(']') &&
            items.size() < field.count) {
          value = {absl::StrCat("(", value.text(), ")[", lane, "]"), value.origin()};
        }
        scalars.push_back({.name = field.count == 1 ? name : absl::StrCat(name, "[", lane, "]"),
                           .type = field.type,
                           .value = std::move(value)});
      }
    }
    return scalars;
  }

  Arguments ReadRecords(RecordType record) {
    record.size = WholeNumber("stride").value_or(record.size);
    Arguments arguments = RecordArguments(name_, access_, record,
                                          reader_.OptionalFormula(table_, "length").value_or("1"));
    const auto is_outside = [&](const Field& field) { return field.end() > record.size; };
    if (std::ranges::any_of(record.fields, is_outside)) return arguments;  // Validate says so.
    ContentsReader contents(reader_, table_, problem_, record);
    if (arguments.size() == 1) contents.Fill(arguments.front());
    for (size_t index = 1; index < arguments.size(); ++index) {
      contents.Fill(arguments[index], &record.fields[index - 1]);
    }
    return arguments;
  }

  Argument ReadImage() {
    Forbid("an image", {"type", "length", "stride"});
    const Node* format = reader_.Required(table_, "format");
    ImageSpec image = {{reader_.Take(format, FormatNamed(reader_.Text(format, "format")))},
                       reader_.Formulas(reader_.Required(table_, "size"), "size")};
    const std::optional<Expression> layers = reader_.OptionalFormula(table_, "layers");
    image.type.shape = {static_cast<uint8_t>(image.extent.size()), layers.has_value()};
    if (layers) image.extent.push_back(*layers);
    if (image.type.shape.dimensions == 0 || image.extent.size() > 3) {
      reader_.Fail(table_.get("size"),
                   "an image has one to three sizes, and with layers at most two");
    }
    if (access_ == Access::kScalar) reader_.Required(table_, "access");
    Argument argument = ImageArgument(name_, access_, std::move(image));
    argument.sampler = ReadSampler();
    ContentsReader(reader_, table_, problem_, {}).Fill(argument);
    return argument;
  }

  SamplerState ReadSampler() {
    const toml::table& sampler =
        reader_.Table(table_.get("sampler"), "sampler", {"filter", "address", "normalized"});
    const int filter = reader_.Choice(sampler.get("filter"), "filter", {"nearest", "linear"});
    const int address =
        reader_.Choice(sampler.get("address"), "address",
                       {"clamp_to_edge", "clamp_to_border", "repeat", "mirrored_repeat"});
    return {static_cast<SamplerState::Filter>(std::max(filter, 0)),
            static_cast<SamplerState::Address>(std::max(address, 0)),
            reader_.Flag(sampler.get("normalized"), "normalized").value_or(true)};
  }

  std::optional<uint32_t> WholeNumber(std::string_view key) {
    const Node* node = table_.get(key);
    if (node == nullptr) return std::nullopt;
    const std::optional<uint32_t> number =
        node->is_integer() ? node->value<uint32_t>() : std::nullopt;
    if (!number) reader_.Fail(node, absl::StrCat(key, " must be a whole number, 0 or more"));
    return number;
  }

  BindingPoint ReadBinding() {
    const Node* binding = table_.get("binding");
    if (binding == nullptr || !binding->is_string())
      return {WholeNumber("set"), WholeNumber("binding")};
    Forbid("a symbol, or a buffer that is passed by its address,", {"set"});
    const int choice = reader_.Choice(binding, "binding", {"address", "symbol"});
    return {.by_address = choice == 0, .is_symbol = choice == 1};
  }

  TomlReader& reader_;
  const Problem& problem_;
  const toml::table& table_;
  const std::string name_;
  const Access access_;
};

// `order = "keys"` must name an output whose own order is "any".
void CheckOrders(TomlReader& reader, const std::vector<const Node*>& tables) {
  std::vector<std::string> known = {"any"};
  for (const Node* table : tables) {
    const toml::node_view view(table);
    if (view["order"] == "any") known.emplace_back(view["name"].value_or(""));
  }
  for (const Node* table : tables) {
    const Node* order = toml::node_view(table)["order"].node();
    const std::string name = reader.Text(order, "order");
    if (order == nullptr || std::ranges::count(known, name) != 0) continue;
    reader.Fail(order, absl::StrCat("order must be \"any\", or name an output that has that order",
                                    Suggestion(name, known)));
  }
}

}  // namespace

Arguments ReadArguments(TomlReader& reader, const toml::table& file, const Problem& problem) {
  const std::vector<const Node*> tables = reader.Tables(file, "argument", kMaxArguments);
  Arguments arguments;
  for (const Node* table : tables) {
    std::ranges::move(ArgumentReader(reader, table, problem).Read(), std::back_inserter(arguments));
    if (arguments.size() > kMaxArguments) {
      reader.Fail(table,
                  absl::StrCat("more arguments than the limit of ", kMaxArguments,
                               ", counting each field, and each number that is passed by value"));
    }
    if (!reader.status().ok()) return {};
  }
  CheckOrders(reader, tables);
  return arguments;
}

}  // namespace hone
