#include "hone/space/expression.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "space/interpreter.h"
#include "space/syntax_tree.h"

namespace hone {
namespace {

constexpr int64_t kMaxSharedSteps = 30'000'000;
constexpr int64_t kMaxStepsPerElement = 10'000;

std::string Abridged(const std::string& text) {
  size_t length = 200;
  if (text.size() <= length) return text;
  while (length > 0 && (text[length] & 0xC0) == 0x80) --length;  // Not inside a UTF-8 character.
  return text.substr(0, length) + "...";
}

std::string Spell(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) {
    return absl::StrCat("'", absl::Utf8SafeCEscape(*text), "'");
  }
  if (const auto* list = value.get_if<Value::List>()) {
    const auto append = [](std::string* out, const Value& item) { *out += Spell(item); };
    return absl::StrCat("[", absl::StrJoin(*list, ", ", append), "]");
  }
  const auto* integer = value.get_if<int64_t>();
  if (integer != nullptr && *integer == std::numeric_limits<int64_t>::min()) return "-1 << 63";
  return value.ToString();
}

// An interpreter with every input set, except `index`.
absl::StatusOr<Interpreter> Prepare(const Expression& expression, const Bindings& variables,
                                    const std::string& index = "") {
  const SyntaxTree& tree = expression.tree();
  if (!tree.error.empty()) return expression.Error(tree.error);
  Interpreter interpreter(tree);
  for (size_t i = 0; i < tree.slots.size(); ++i) {
    const Slot& slot = tree.slots[i];
    if (!slot.is_input() || slot.name == index) continue;
    const auto found = variables.find(slot.name);
    if (found == variables.end()) {
      std::vector<std::string> known = Names(variables);
      if (!index.empty()) known.push_back(index);
      return expression.Check(known);
    }
    interpreter.Set(i, interpreter.Import(found->second));
  }
  return interpreter;
}

absl::Status ErrorWith(const Expression& expression, std::string_view cause,
                       const Bindings& variables) {
  Bindings read;
  for (const std::string& name : expression.names()) read.insert(*variables.find(name));
  if (read.empty()) return expression.Error(cause);
  return expression.Error(absl::StrCat(cause, ", with ", Abridged(ToString(read))));
}

absl::Status CountSteps(const Expression& expression, const Interpreter& interpreter,
                        StepCount* count) {
  if (count == nullptr) return absl::OkStatus();
  count->steps += interpreter.work();
  if (count->steps <= kMaxSharedSteps) return absl::OkStatus();
  return expression.Error(absl::StrCat(
      "with the expressions before it, takes more than the limit of ", kMaxSharedSteps, " steps"));
}

}  // namespace

Expression::Expression(std::string text, std::string origin)
    : tree_(std::make_shared<const SyntaxTree>(Parse(std::move(text), std::move(origin)))) {}

Expression Expression::Literal(const Value& value, std::string origin) {
  return {Spell(value), std::move(origin)};
}

const std::string& Expression::text() const { return tree_->text; }
const std::string& Expression::origin() const { return tree_->origin; }
const std::vector<std::string>& Expression::names() const { return tree_->names; }

absl::Status Expression::Check(const std::vector<std::string>& known) const {
  if (!tree_->error.empty()) return Error(tree_->error);
  for (const std::string& name : names()) {
    if (std::ranges::find(known, name) == known.end()) {
      return Error(absl::StrCat("unknown name ", name, Suggestion(name, known)));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Value> Expression::Evaluate(const Bindings& variables, StepCount* count) const {
  HONE_ASSIGN_OR_RETURN(Interpreter interpreter, Prepare(*this, variables));
  absl::StatusOr<Value> value = interpreter.Export(interpreter.Run(tree_->root));
  if (!value.ok()) return ErrorWith(*this, value.status().message(), variables);
  HONE_RETURN_IF_ERROR(CountSteps(*this, interpreter, count));
  return value;
}

absl::StatusOr<bool> Expression::EvaluateCondition(const Bindings& variables,
                                                   StepCount* count) const {
  HONE_ASSIGN_OR_RETURN(Interpreter interpreter, Prepare(*this, variables));
  const Cell result = interpreter.Run(tree_->root);
  if (result.is_error()) return ErrorWith(*this, result.text(), variables);
  HONE_RETURN_IF_ERROR(CountSteps(*this, interpreter, count));
  return result.truth();
}

absl::StatusOr<int64_t> Expression::EvaluateInteger(const Bindings& variables, int64_t lowest,
                                                    int64_t highest, StepCount* count) const {
  HONE_ASSIGN_OR_RETURN(const Value value, Evaluate(variables, count));
  const std::optional<int64_t> integer = value.AsInteger();
  if (integer.has_value() && *integer >= lowest && *integer <= highest) return *integer;
  return ErrorWith(*this,
                   absl::StrCat("must be a whole number from ", lowest, " to ", highest,
                                ", but is ", Abridged(Spell(value))),
                   variables);
}

absl::Status Expression::EvaluateEach(
    const Bindings& variables, const std::string& index, int64_t count,
    const std::function<absl::Status(int64_t, const Value&)>& sink) const {
  HONE_ASSIGN_OR_RETURN(Interpreter interpreter, Prepare(*this, variables, index));
  std::vector<size_t> index_slots;
  for (size_t i = 0; i < tree_->slots.size(); ++i) {
    if (tree_->slots[i].is_input() && tree_->slots[i].name == index) index_slots.push_back(i);
  }
  int64_t steps_left = kMaxSharedSteps;
  for (int64_t i = 0; i < count; ++i) {
    for (const size_t slot : index_slots) interpreter.Set(slot, Cell::Int(i));
    const absl::StatusOr<Value> value = interpreter.Export(interpreter.Run(tree_->root));
    if (!value.ok()) return Error(absl::StrCat(value.status().message(), ", with ", index, "=", i));
    steps_left += kMaxStepsPerElement - interpreter.work();
    if (steps_left < 0) {
      return Error(absl::StrCat("takes more than the limit of ", kMaxStepsPerElement,
                                " steps for each element"));
    }
    HONE_RETURN_IF_ERROR(sink(i, *value));
  }
  return absl::OkStatus();
}

absl::Status Expression::Error(std::string_view cause) const {
  return absl::InvalidArgumentError(absl::StrCat(origin(), " \"", Abridged(text()), "\": ", cause));
}

}  // namespace hone
