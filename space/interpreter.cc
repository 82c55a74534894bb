#include "space/interpreter.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "hone/util/status_macros.h"
#include "space/arithmetic.h"

namespace hone {
namespace {

constexpr int64_t kMaxLength = 1'000'000;
constexpr int64_t kMaxWork = 10'000'000;
// What takes far longer than an addition counts as several steps, so that steps bound the time.
constexpr int64_t kAllocationWork = 12;
constexpr int64_t kDecimalTextWork = 40;
constexpr int64_t kLibraryCallWork = 6;

int BinaryExponent(Cell number) {
  int exponent = 0;
  std::frexp(number.number(), &exponent);
  return exponent;
}

// A remainder of floats is found by long division, one bit of the quotient at a time.
int64_t RemainderWork(Op op, Cell a, Cell b) {
  const bool takes_remainder =
      op == Op::kModulo || op == Op::kFloorDivide || op == Op::kCeilDiv || op == Op::kRoundUp;
  return takes_remainder ? std::max(0, BinaryExponent(a) - BinaryExponent(b)) : 0;
}

// Rounding to decimal places writes out every digit up to there.
int64_t DigitWork(Cell number, Cell places) {
  if (!number.is_number() || !places.is_integer()) return 0;
  return std::max(0, BinaryExponent(number) / 3) +
         std::clamp<int64_t>(places.as.integer, 0, kMaxDecimalPlaces);
}

Cell TooLong() { return Cell::Error("a list or string is longer than the limit of 1000000"); }
Cell TooDeep() { return Cell::Error("lists are nested deeper than the limit of 200"); }
Cell NotAList() { return Cell::Error("expected a list"); }

template <typename T>
Cell Relate(Op op, const T& a, const T& b) {
  switch (op) {
    case Op::kEqual:
      return Cell::Bool(a == b);
    case Op::kNotEqual:
      return Cell::Bool(a != b);
    case Op::kLess:
      return Cell::Bool(a < b);
    case Op::kLessEqual:
      return Cell::Bool(a <= b);
    case Op::kGreater:
      return Cell::Bool(a > b);
    default:
      return Cell::Bool(a >= b);
  }
}

// A long double holds every int64_t and every double.
long double Exact(Cell number) {
  if (number.is_integer()) return static_cast<long double>(number.as.integer);
  return number.as.real;
}

template <typename T>
std::vector<T> Repeated(std::span<const T> a, std::span<const T> b, int64_t times) {
  std::vector<T> result;
  result.reserve((a.size() + b.size()) * times);
  for (int64_t i = 0; i < times; ++i) {
    result.insert(result.end(), a.begin(), a.end());
    result.insert(result.end(), b.begin(), b.end());
  }
  return result;
}

Cell Index(Cell sequence, Cell index) {
  if (sequence.is_number()) return NotAList();
  if (!index.is_integer()) return Cell::Error("an index must be an integer");
  const int64_t length = sequence.size;
  const int64_t position = index.as.integer + (index.as.integer < 0 ? length : 0);
  if (position < 0 || position >= length) return Cell::Error("an index is out of range");
  return sequence.is_list() ? sequence.items()[position]
                            : Cell::String(sequence.text().substr(position, 1));
}

Cell Sum(std::span<const Cell> items) {
  Cell sum = Cell::Int(0);
  for (const Cell item : items) {
    sum = Calculate(Op::kAdd, sum, item);
    if (sum.is_error()) break;
  }
  return sum;
}

Cell NumberFromText(Op op, std::string_view text) {
  const Value value = Value::FromWord(text);
  if (const auto* integer = value.get_if<int64_t>()) return Calculate(op, Cell::Int(*integer));
  const auto* real = value.get_if<double>();
  if (real != nullptr && op == Op::kFloat) return Cell::Float(*real);
  return Cell::Error("a string does not spell such a number");
}

}  // namespace

Interpreter::Interpreter(const SyntaxTree& tree, size_t sharers)
    : tree_(tree), max_work_(kMaxWork / static_cast<int64_t>(sharers)) {
  slots_.reserve(tree.slots.size());
  for (const Slot& slot : tree.slots) slots_.push_back(Import(slot.literal));
}

absl::StatusOr<Value> Interpreter::Export(Cell cell, int depth) {
  if (depth > kMaxNesting) cell = TooDeep();
  // Lists can share their items, and so be far larger as a Value than they were to compute.
  if (!cell.is_error() && !Spend(int64_t{cell.size} * (cell.is_list() ? 4 : 1))) {
    cell = TooMuchWork();
  }
  switch (cell.kind) {
    case Cell::Kind::kInt:
      return Value(cell.as.integer);
    case Cell::Kind::kBool:
      return Value(cell.truth());
    case Cell::Kind::kFloat:
      return Value(cell.as.real);
    case Cell::Kind::kString:
      return Value(std::string(cell.text()));
    case Cell::Kind::kError:
      return absl::InvalidArgumentError(cell.text());
    case Cell::Kind::kList:
      break;
  }
  Value::List list;
  list.reserve(cell.size);
  for (const Cell item : cell.items()) {
    HONE_ASSIGN_OR_RETURN(list.emplace_back(), Export(item, depth + 1));
  }
  return Value(std::move(list));
}

Cell Interpreter::Run(int node) {
  temporaries_.Clear();
  work_ = tree_.nodes[node].size;
  return Evaluate(node);
}

bool Interpreter::Spend(int64_t work) {
  work_ += work;
  return work_ <= max_work_;
}

Cell Interpreter::TooMuchWork() const {
  return Cell::Error(max_work_ == kMaxWork
                         ? "takes more than the limit of 10000000 steps"
                         : "takes more than its share of the limit of 10000000 steps");
}

template <typename T>
Cell Interpreter::Keep(std::vector<T> items) {
  return Spend(kAllocationWork) ? temporaries_.Keep(std::move(items)) : TooMuchWork();
}

Cell Interpreter::ApplyArithmetic(const SyntaxNode& node) {
  const Cell a = Evaluate(node.operands[0]);
  if (a.is_error()) return a;
  const Cell b = Evaluate(node.operands[1]);
  if (b.is_error()) return b;
  if (a.is_integer() && b.is_integer()) return Calculate(node.op, a, b);
  if (!a.is_number() || !b.is_number()) return CombineSequences(node.op, a, b);
  work_ += kLibraryCallWork + RemainderWork(node.op, a, b);
  return Calculate(node.op, a, b);
}

Cell Interpreter::ApplyOther(const SyntaxNode& node) {
  if (node.op == Op::kChain) return Chain(node);
  if (node.op == Op::kAnd || node.op == Op::kOr) return ShortCircuit(node);
  if (node.op == Op::kConditional) {
    const Cell condition = Evaluate(node.operands[0]);
    return condition.is_error() ? condition : Evaluate(node.operands[condition.truth() ? 1 : 2]);
  }
  if (node.op == Op::kComprehension) {
    std::vector<Cell> items;
    const Cell outcome = Comprehend(node.operands, items);
    return outcome.is_error() ? outcome : Keep(std::move(items));
  }
  absl::InlinedVector<Cell, 4> arguments;
  for (const int operand : node.operands) {
    arguments.push_back(Evaluate(operand));
    if (arguments.back().is_error()) return arguments.back();
  }
  if (node.op != Op::kList) return Call(node.op, arguments);
  return Keep(std::vector<Cell>(arguments.begin(), arguments.end()));
}

Cell Interpreter::ShortCircuit(const SyntaxNode& node) {
  Cell value;
  for (const int operand : node.operands) {
    value = Evaluate(operand);
    if (value.is_error() || value.truth() == (node.op == Op::kOr)) break;
  }
  return value;
}

Cell Interpreter::Chain(const SyntaxNode& node) {
  Cell left = Evaluate(node.operands[0]);
  if (left.is_error()) return left;
  for (const int operand : std::span(node.operands).subspan(1)) {
    const SyntaxNode& comparison = tree_.nodes[operand];
    const Cell right = Evaluate(comparison.operands[0]);
    if (right.is_error()) return right;
    const Cell holds = Compare(comparison.op, left, right);
    if (holds.is_error() || !holds.truth()) return holds;
    left = right;
  }
  return Cell::Bool(true);
}

Cell Interpreter::Comprehend(std::span<const int> clauses, std::vector<Cell>& items) {
  const SyntaxNode& clause = tree_.nodes[clauses[0]];
  if (!Spend(clause.size)) return TooMuchWork();
  const Cell value = Evaluate(clause.op == Op::kFor ? clause.operands[0] : clauses[0]);
  if (value.is_error()) return value;
  if (clauses.size() == 1) {
    items.push_back(value);
    return std::ssize(items) > kMaxLength ? TooLong() : value;
  }
  if (clause.op != Op::kFor) return value.truth() ? Comprehend(clauses.subspan(1), items) : value;
  if (!value.is_list()) return NotAList();
  for (const Cell item : value.items()) {
    slots_[clause.slot] = item;
    const Cell outcome = Comprehend(clauses.subspan(1), items);
    if (outcome.is_error()) return outcome;
  }
  return value;
}

Cell Interpreter::Call(Op op, std::span<const Cell> arguments) {
  const Cell first = arguments[0];
  switch (op) {
    case Op::kIndex:
      return Index(first, arguments[1]);
    case Op::kNot:
    case Op::kBool:
      return Cell::Bool(first.truth() == (op == Op::kBool));
    case Op::kRound:
      if (arguments.size() == 1) return Round(first);
      if (!Spend(kDecimalTextWork + DigitWork(first, arguments[1]))) return TooMuchWork();
      return Round(first, arguments[1]);
    case Op::kMin:
    case Op::kMax:
      if (arguments.size() == 1 && !first.is_list()) return NotAList();
      return Extreme(op == Op::kMin ? Op::kLess : Op::kGreater,
                     arguments.size() == 1 ? first.items() : arguments);
    case Op::kLen:
      return first.is_number() ? NotAList() : Cell::Int(first.size);
    case Op::kSum:
      if (!first.is_list()) return NotAList();
      return Spend(first.size) ? Sum(first.items()) : TooMuchWork();
    case Op::kRange:
      return Range(arguments);
    case Op::kToList:
      return first.is_list() ? first : NotAList();
    case Op::kInt:
    case Op::kFloat:
      if (!first.is_string()) return Calculate(op, first);
      return Spend(kDecimalTextWork + first.size) ? NumberFromText(op, first.text())
                                                  : TooMuchWork();
    default:
      if (op >= Op::kSqrt) work_ += kLibraryCallWork;
      return Calculate(op, first);
  }
}

Cell Interpreter::CombineSequences(Op op, Cell a, Cell b) {
  if (op == Op::kAdd && a.kind == b.kind) return Join(a, b, 1);
  if (a.is_integer()) std::swap(a, b);
  if (op != Op::kMultiply || !b.is_integer()) return Calculate(op, a, b);
  const Cell nothing = a.is_list() ? Cell::List({}) : Cell::String({});
  return Join(a, nothing, std::clamp<int64_t>(b.as.integer, 0, a.size == 0 ? 0 : kMaxLength + 1));
}

Cell Interpreter::Join(Cell a, Cell b, int64_t times) {
  const int64_t length = (int64_t{a.size} + b.size) * times;
  if (length > kMaxLength) return TooLong();
  if (!Spend(length)) return TooMuchWork();
  return a.is_list() ? Keep(Repeated(a.items(), b.items(), times))
                     : Keep(Repeated<char>(a.text(), b.text(), times));
}

Cell Interpreter::Compare(Op op, Cell a, Cell b, int depth) {
  if (op == Op::kIn || op == Op::kNotIn) {
    const Cell found = Contains(b, a);
    return found.is_error() ? found : Cell::Bool(found.truth() == (op == Op::kIn));
  }
  if (a.is_integer() && b.is_integer()) return Relate(op, a.as.integer, b.as.integer);
  if (a.is_number() && b.is_number()) return Relate(op, Exact(a), Exact(b));
  if (a.kind == b.kind) return CompareSequences(op, a, b, depth);
  if (op == Op::kEqual || op == Op::kNotEqual) return Cell::Bool(op == Op::kNotEqual);
  return Cell::Error("values of different types have no order");
}

Cell Interpreter::CompareSequences(Op op, Cell a, Cell b, int depth) {
  if (depth > kMaxNesting) return TooDeep();
  const uint32_t common = std::min(a.size, b.size);
  if (!Spend(common)) return TooMuchWork();
  if (a.is_string()) return Relate(op, a.text(), b.text());
  for (uint32_t i = 0; i < common; ++i) {
    const Cell same = Compare(Op::kEqual, a.items()[i], b.items()[i], depth + 1);
    if (same.is_error()) return same;
    if (same.truth()) continue;
    if (op == Op::kEqual || op == Op::kNotEqual) return Cell::Bool(op == Op::kNotEqual);
    return Compare(op, a.items()[i], b.items()[i], depth + 1);
  }
  return Relate(op, a.size, b.size);
}

Cell Interpreter::Contains(Cell sequence, Cell item) {
  if (sequence.is_string() && item.is_string()) {
    if (!Spend(int64_t{sequence.size} * (1 + item.size / 64))) return TooMuchWork();
    return Cell::Bool(sequence.text().find(item.text()) != std::string_view::npos);
  }
  if (!sequence.is_list()) return NotAList();
  if (!Spend(sequence.size)) return TooMuchWork();
  for (const Cell candidate : sequence.items()) {
    const Cell same = Compare(Op::kEqual, candidate, item);
    if (same.is_error() || same.truth()) return same;
  }
  return Cell::Bool(false);
}

Cell Interpreter::Extreme(Op better, std::span<const Cell> items) {
  if (items.empty()) return Cell::Error("an empty list has no min or max");
  if (!Spend(std::ssize(items))) return TooMuchWork();
  Cell best = items[0];
  for (const Cell item : items.subspan(1)) {
    const Cell wins = Compare(better, item, best);
    if (wins.is_error()) return wins;
    if (wins.truth()) best = item;
  }
  return best;
}

Cell Interpreter::Range(std::span<const Cell> arguments) {
  if (!std::ranges::all_of(arguments, &Cell::is_integer)) {
    return Cell::Error("range takes integers (// divides integers)");
  }
  const int64_t start = arguments.size() == 1 ? 0 : arguments[0].as.integer;
  const Cell stop = arguments[arguments.size() == 1 ? 0 : 1];
  const int64_t step = arguments.size() == 3 ? arguments[2].as.integer : 1;
  if (step == 0) return Cell::Error("range's step is zero");
  const Cell span = Calculate(Op::kSubtract, stop, Cell::Int(start));
  const Cell length = span.is_error() ? span : Calculate(Op::kCeilDiv, span, Cell::Int(step));
  if (length.is_error()) return length;
  if (length.as.integer > kMaxLength) return TooLong();
  const int64_t count = std::max<int64_t>(length.as.integer, 0);
  if (!Spend(count)) return TooMuchWork();
  std::vector<Cell> items(count);
  for (int64_t i = 0; i < count; ++i) items[i] = Cell::Int(start + i * step);
  return Keep(std::move(items));
}

}  // namespace hone
