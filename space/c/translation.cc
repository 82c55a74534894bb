#include "hone/space/c/translation.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "hone/space/c/c_list.h"
#include "hone/util/status_macros.h"
#include "space/interpreter.h"
#include "space/syntax_tree.h"

namespace hone {
namespace {

constexpr size_t kMostTerms = 50'000;

// A list that is known stays a Value until it meets something that is not.
using Operand = std::variant<CTerm, CList, Value::List>;

struct Operation {
  std::string_view name;
  enum class Result : uint8_t { kLikeOperands, kInteger, kFloat, kMathLibrary } result;
};

std::optional<Operation> OperationOf(Op op) {
  using enum Operation::Result;
  static const auto* const operations =
      new std::map<Op, Operation>{{Op::kAdd, {"add", kLikeOperands}},
                                  {Op::kSubtract, {"subtract", kLikeOperands}},
                                  {Op::kMultiply, {"multiply", kLikeOperands}},
                                  {Op::kDivide, {"divide", kFloat}},
                                  {Op::kFloorDivide, {"floor_divide", kLikeOperands}},
                                  {Op::kModulo, {"modulo", kLikeOperands}},
                                  {Op::kPower, {"power", kMathLibrary}},
                                  {Op::kShiftLeft, {"shift_left", kInteger}},
                                  {Op::kShiftRight, {"shift_right", kInteger}},
                                  {Op::kBitAnd, {"bit_and", kInteger}},
                                  {Op::kBitOr, {"bit_or", kInteger}},
                                  {Op::kBitXor, {"bit_xor", kInteger}},
                                  {Op::kCeilDiv, {"ceil_div", kInteger}},
                                  {Op::kRoundUp, {"round_up", kLikeOperands}},
                                  {Op::kAbs, {"abs", kLikeOperands}},
                                  {Op::kInt, {"truncate", kInteger}},
                                  {Op::kFloat, {"to_float", kFloat}},
                                  {Op::kSqrt, {"sqrt", kMathLibrary}},
                                  {Op::kLog2, {"log2", kMathLibrary}},
                                  {Op::kFloor, {"floor", kInteger}},
                                  {Op::kCeil, {"ceil", kInteger}},
                                  {Op::kSin, {"sin", kMathLibrary}},
                                  {Op::kCos, {"cos", kMathLibrary}},
                                  {Op::kExp, {"exp", kMathLibrary}},
                                  {Op::kNextPow2, {"next_pow2", kInteger}},
                                  {Op::kRound, {"round", kInteger}}};
  const auto found = operations->find(op);
  if (found == operations->end()) return std::nullopt;
  return found->second;
}

class Translator {
 public:
  Translator(const Expression& expression, const CVariables& variables, CFunction& function)
      : expression_(expression),
        tree_(expression.tree()),
        function_(function),
        interpreter_(tree_),
        unknown_(tree_.slots.size()) {
    for (size_t index = 0; index < tree_.slots.size(); ++index) {
      const Slot& slot = tree_.slots[index];
      if (!slot.is_input()) continue;
      const bool is_whole =
          slot.kind == Slot::Kind::kWholeInput && variables.all_values.contains(slot.name);
      const Bindings& known = is_whole ? variables.all_values : variables.known;
      if (const auto term = variables.unknown.find(slot.name); term != variables.unknown.end()) {
        unknown_[index] = term->second;
      } else if (known.contains(slot.name)) {
        interpreter_.Set(index, interpreter_.Import(known.at(slot.name)));
      } else {
        unknown_[index] = function.Error();
      }
    }
  }

  absl::StatusOr<CTerm> Whole() {
    if (!tree_.error.empty()) return expression_.Error(tree_.error);
    return Scalar(tree_.root);
  }

  absl::StatusOr<CTerm> WholeContains(const Value& value) {
    if (!tree_.error.empty()) return expression_.Error(tree_.error);
    return Contains(tree_.root, function_.Constant(value), /*may_be_one_value=*/true);
  }

 private:
  absl::Status Untranslatable() const {
    return absl::UnimplementedError(expression_.Error("has no translation to C").message());
  }

  bool ReadsUnknown(int index) const {
    const SyntaxNode& node = tree_.nodes[index];
    return (node.op == Op::kVariable && unknown_[node.slot]) ||
           std::ranges::any_of(node.operands, [&](int operand) { return ReadsUnknown(operand); });
  }

  absl::StatusOr<CTerm> AsScalar(const Operand& operand) const {
    if (const auto* term = std::get_if<CTerm>(&operand)) return *term;
    return Untranslatable();
  }

  absl::StatusOr<CList> AsList(const Operand& operand) {
    if (const auto* list = std::get_if<CList>(&operand)) return *list;
    const auto* known = std::get_if<Value::List>(&operand);
    if (known == nullptr) {
      if (std::get<CTerm>(operand).index != function_.Error().index) return Untranslatable();
      return CList{function_.Error()};
    }
    std::vector<CTerm> items;
    for (const Value& item : *known) {
      if (item.get_if<Value::List>() != nullptr || known->size() > kMostTerms) {
        return Untranslatable();
      }
      items.push_back(function_.Constant(item));
    }
    return ListOf(items, function_);
  }

  absl::StatusOr<CTerm> Scalar(int index) {
    HONE_ASSIGN_OR_RETURN(const Operand operand, Translate(index));
    return AsScalar(operand);
  }

  absl::StatusOr<CList> List(int index) {
    HONE_ASSIGN_OR_RETURN(const Operand operand, Translate(index));
    return AsList(operand);
  }

  absl::StatusOr<std::vector<CTerm>> Scalars(std::span<const int> indices) {
    std::vector<CTerm> terms;
    for (const int index : indices) {
      HONE_ASSIGN_OR_RETURN(terms.emplace_back(), Scalar(index));
    }
    return terms;
  }

  absl::StatusOr<Operand> Translate(int index) {
    if (function_.size() > kMostTerms || ++steps_ > kMostTerms) return Untranslatable();
    if (!ReadsUnknown(index)) {
      absl::StatusOr<Value> value = interpreter_.Export(interpreter_.Run(index));
      if (!value.ok()) return function_.Error();
      if (const auto* list = value->get_if<Value::List>()) return *list;
      return function_.Constant(*value);
    }
    const SyntaxNode& node = tree_.nodes[index];
    switch (node.op) {
      case Op::kVariable:
        return unknown_[node.slot].value_or(CTerm());
      case Op::kAnd:
      case Op::kOr:
        return ShortCircuit(node.op, node.operands);
      case Op::kConditional:
        return Conditional(node);
      case Op::kChain:
        return Chain(node);
      case Op::kAdd:
        return Add(node);
      case Op::kComprehension: {
        CList list = {function_.Constant(1)};
        HONE_RETURN_IF_ERROR(Comprehend(node.operands, function_.Constant(1), list));
        return list;
      }
      case Op::kIndex:
      case Op::kLen:
      case Op::kSum:
      case Op::kToList:
        return OfList(node);
      case Op::kMin:
      case Op::kMax:
        if (node.operands.size() == 1) return OfList(node);
        [[fallthrough]];
      default: {
        HONE_ASSIGN_OR_RETURN(const std::vector<CTerm> operands, Scalars(node.operands));
        return OfScalars(node.op, operands);
      }
    }
  }

  absl::StatusOr<Operand> OfList(const SyntaxNode& node) {
    HONE_ASSIGN_OR_RETURN(const CList list, List(node.operands[0]));
    if (node.op == Op::kToList) return list;
    if (node.op == Op::kLen) return LengthOf(list, function_);
    if (node.op == Op::kSum) return SumOf(list, function_);
    if (node.op != Op::kIndex) return ExtremeOf(list, node.op == Op::kMax, function_);
    HONE_ASSIGN_OR_RETURN(const CTerm position, Scalar(node.operands[1]));
    return ItemOf(list, position, function_);
  }

  absl::StatusOr<Operand> OfScalars(Op op, std::vector<CTerm> operands) {
    switch (op) {
      case Op::kList:
        return ListOf(operands, function_);
      case Op::kRange:
        return ListOf(RangeOf(operands, function_), function_);
      case Op::kMin:
      case Op::kMax:
        return ExtremeOf(ListOf(operands, function_), op == Op::kMax, function_);
      case Op::kNot:
        return function_.Not(operands[0]);
      case Op::kBool:
        return function_.Not(function_.Not(operands[0]));
      case Op::kNegate:
      case Op::kPositive:
        return OfScalars(Op::kMultiply,
                         {operands[0], function_.Constant(op == Op::kNegate ? -1 : 1)});
      case Op::kInvert:
        return OfScalars(Op::kBitXor, {operands[0], function_.Constant(-1)});
      default:
        break;
    }
    const std::optional<Operation> operation = OperationOf(op);
    if (!operation || (op == Op::kRound && operands.size() > 1)) return Untranslatable();
    const bool all_integers = std::ranges::all_of(operands, &CTerm::is_integer);
    if (op == Op::kPower && all_integers && operands[1].known.value_or(-1).AsInteger() >= 0) {
      return function_.Call("integer_power", operands, /*is_integer=*/true);
    }
    using enum Operation::Result;
    if (operation->result == kMathLibrary)
      return function_.CallMathLibrary(operation->name, operands);
    return function_.Call(
        operation->name, operands,
        operation->result == kInteger || (operation->result == kLikeOperands && all_integers));
  }

  absl::StatusOr<Operand> Add(const SyntaxNode& node) {
    HONE_ASSIGN_OR_RETURN(const Operand a, Translate(node.operands[0]));
    HONE_ASSIGN_OR_RETURN(const Operand b, Translate(node.operands[1]));
    if (std::holds_alternative<CTerm>(a) && std::holds_alternative<CTerm>(b)) {
      return OfScalars(Op::kAdd, {std::get<CTerm>(a), std::get<CTerm>(b)});
    }
    HONE_ASSIGN_OR_RETURN(CList list, AsList(a));
    HONE_ASSIGN_OR_RETURN(const CList more, AsList(b));
    Append(more, function_.Constant(1), list, function_);
    return list;
  }

  absl::StatusOr<CTerm> ShortCircuit(Op op, std::span<const int> operands) {
    HONE_ASSIGN_OR_RETURN(CTerm value, Scalar(operands[0]));
    for (const int operand : operands.subspan(1)) {
      if (value.known && IsTrue(*value.known) == (op == Op::kOr)) break;
      HONE_ASSIGN_OR_RETURN(const CTerm next, Scalar(operand));
      value = op == Op::kOr ? function_.Or(value, next) : function_.And(value, next);
    }
    return value;
  }

  absl::StatusOr<Operand> Conditional(const SyntaxNode& node) {
    HONE_ASSIGN_OR_RETURN(const CTerm condition, Scalar(node.operands[0]));
    if (condition.known) return Translate(node.operands[IsTrue(*condition.known) ? 1 : 2]);
    HONE_ASSIGN_OR_RETURN(const Operand a, Translate(node.operands[1]));
    HONE_ASSIGN_OR_RETURN(const Operand b, Translate(node.operands[2]));
    if (std::holds_alternative<CTerm>(a) && std::holds_alternative<CTerm>(b)) {
      return function_.If(condition, std::get<CTerm>(a), std::get<CTerm>(b));
    }
    HONE_ASSIGN_OR_RETURN(const CList then, AsList(a));
    HONE_ASSIGN_OR_RETURN(const CList otherwise, AsList(b));
    CList list = {function_.Constant(1)};
    Append(then, condition, list, function_);
    Append(otherwise, function_.Not(condition), list, function_);
    return list;
  }

  absl::StatusOr<CTerm> Contains(int index, const CTerm& item, bool may_be_one_value) {
    const SyntaxNode& node = tree_.nodes[index];
    if (node.op == Op::kToList) return Contains(node.operands[0], item, false);
    if (node.op == Op::kRange) {
      HONE_ASSIGN_OR_RETURN(const std::vector<CTerm> arguments, Scalars(node.operands));
      return IsIn(item, RangeOf(arguments, function_), function_);
    }
    HONE_ASSIGN_OR_RETURN(const Operand values, Translate(index));
    if (may_be_one_value && std::holds_alternative<CTerm>(values)) {
      return Compare(Op::kEqual, item, std::get<CTerm>(values));
    }
    HONE_ASSIGN_OR_RETURN(const CList list, AsList(values));
    return IsIn(item, list, function_);
  }

  CTerm Compare(Op op, const CTerm& a, const CTerm& b) {
    const bool is_equality = op == Op::kEqual || op == Op::kNotEqual;
    const bool is_swapped = op == Op::kGreater || op == Op::kLessEqual;
    const CTerm holds = function_.Call(is_equality ? "equal" : "less",
                                       {is_swapped ? b : a, is_swapped ? a : b}, true);
    return op == Op::kEqual || op == Op::kLess || op == Op::kGreater ? holds : function_.Not(holds);
  }

  absl::StatusOr<CTerm> Chain(const SyntaxNode& node) {
    HONE_ASSIGN_OR_RETURN(CTerm left, Scalar(node.operands[0]));
    CTerm all = function_.Constant(1);
    for (size_t position = 1; position < node.operands.size(); ++position) {
      const SyntaxNode& comparison = tree_.nodes[node.operands[position]];
      if (comparison.op == Op::kIn || comparison.op == Op::kNotIn) {
        if (position + 1 < node.operands.size()) return Untranslatable();
        HONE_ASSIGN_OR_RETURN(const CTerm found, Contains(comparison.operands[0], left, false));
        return function_.And(all, comparison.op == Op::kIn ? found : function_.Not(found));
      }
      HONE_ASSIGN_OR_RETURN(const CTerm right, Scalar(comparison.operands[0]));
      all = function_.And(all, Compare(comparison.op, left, right));
      left = right;
    }
    return all;
  }

  // Unrolls the loops. `reached` says whether hone would get this far.
  absl::Status Comprehend(std::span<const int> clauses, const CTerm& reached, CList& list) {
    const SyntaxNode& clause = tree_.nodes[clauses[0]];
    if (clause.op != Op::kFor) {
      HONE_ASSIGN_OR_RETURN(const CTerm value, Scalar(clauses[0]));
      if (clauses.size() > 1) {
        const CTerm passes = function_.And(reached, value);
        list.is_valid = function_.And(list.is_valid, IsNoError(passes, function_));
        return passes.known && !IsTrue(*passes.known)
                   ? absl::OkStatus()
                   : Comprehend(clauses.subspan(1), passes, list);
      }
      Append(ListOf(std::vector{value}, function_), reached, list, function_);
      return absl::OkStatus();
    }
    HONE_ASSIGN_OR_RETURN(const CList source, List(clause.operands[0]));
    Append({source.is_valid}, reached, list, function_);
    for (const auto& [is_present, item] : source.items) {
      if (item.known) interpreter_.Set(clause.slot, interpreter_.Import(*item.known));
      unknown_[clause.slot] = item.known ? std::nullopt : std::optional(item);
      HONE_RETURN_IF_ERROR(
          Comprehend(clauses.subspan(1), function_.And(reached, is_present), list));
    }
    unknown_[clause.slot].reset();
    return absl::OkStatus();
  }

  const Expression& expression_;
  const SyntaxTree& tree_;
  CFunction& function_;
  Interpreter interpreter_;
  std::vector<std::optional<CTerm>> unknown_;  // By slot.
  size_t steps_ = 0;
};

}  // namespace

absl::StatusOr<CTerm> TranslateToC(const Expression& expression, const CVariables& variables,
                                   CFunction& function) {
  return Translator(expression, variables, function).Whole();
}

absl::StatusOr<CTerm> TranslateMembershipToC(const Value& value, const Expression& values,
                                             const CVariables& variables, CFunction& function) {
  return Translator(values, variables, function).WholeContains(value);
}

}  // namespace hone
