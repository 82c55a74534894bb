#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/util/errors.h"
#include "space/lexer.h"
#include "space/syntax_tree.h"

namespace hone {
namespace {

constexpr size_t kMaxTextBytes = size_t{1} << 20;

struct Function {
  std::string_view name;
  Op op;
  size_t fewest = 1;
  size_t most = 1;
};

constexpr size_t kAny = std::numeric_limits<size_t>::max();
constexpr Function kFunctions[] = {
    {"abs", Op::kAbs},
    {"bool", Op::kBool},
    {"ceil", Op::kCeil},
    {"ceil_div", Op::kCeilDiv, 2, 2},
    {"cos", Op::kCos},
    {"exp", Op::kExp},
    {"float", Op::kFloat},
    {"floor", Op::kFloor},
    {"int", Op::kInt},
    {"len", Op::kLen},
    {"list", Op::kToList},
    {"log2", Op::kLog2},
    {"max", Op::kMax, 1, kAny},
    {"min", Op::kMin, 1, kAny},
    {"next_pow2", Op::kNextPow2},
    {"pow", Op::kPower, 2, 2},
    {"range", Op::kRange, 1, 3},
    {"round", Op::kRound, 1, 2},
    {"round_up", Op::kRoundUp, 2, 2},
    {"sin", Op::kSin},
    {"sqrt", Op::kSqrt},
    {"sum", Op::kSum},
};

struct Operator {
  std::string_view symbol;
  Op op;
  int precedence = 0;
};

constexpr Operator kBinaryOperators[] = {
    {"|", Op::kBitOr, 1},      {"^", Op::kBitXor, 2},       {"&", Op::kBitAnd, 3},
    {"<<", Op::kShiftLeft, 4}, {">>", Op::kShiftRight, 4},  {"+", Op::kAdd, 5},
    {"-", Op::kSubtract, 5},   {"*", Op::kMultiply, 6},     {"/", Op::kDivide, 6},
    {"%", Op::kModulo, 6},     {"//", Op::kFloorDivide, 6},
};
constexpr Operator kUnaryOperators[] = {
    {"-", Op::kNegate}, {"+", Op::kPositive}, {"~", Op::kInvert}};
constexpr Operator kComparisons[] = {
    {"==", Op::kEqual},  {"!=", Op::kNotEqual},     {"<", Op::kLess}, {"<=", Op::kLessEqual},
    {">", Op::kGreater}, {">=", Op::kGreaterEqual}, {"in", Op::kIn},  {"not", Op::kNotIn},
};

// What people who think in C write, and what it is called here.
constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {
    {"&&", "and"}, {"||", "or"}, {"!", "not"}, {"=", "=="}, {"?", "A if CONDITION else B"}};

// Recursive descent. After an error the input appears to end, so that every rule returns at once.
class Parser {
 public:
  explicit Parser(SyntaxTree& tree) : tree_(tree) {}

  void Run() {
    Advance();
    const int first = Conditional();
    tree_.root = Sees(",") ? Add(Op::kList, ItemsAfter(first, "")) : first;
    if (token_.kind != Lexeme::Kind::kEnd) Unexpected("the end");
    if (tree_.error.empty()) Resolve(tree_.root, Slot::Kind::kInput);
  }

 private:
  void Fail(std::string message) {
    if (tree_.error.empty()) tree_.error = std::move(message);
    token_ = {.end = tree_.text.size()};
  }

  void FailTooDeep() { Fail(absl::StrCat("nested deeper than the limit of ", kMaxNesting)); }

  std::string Column() const {
    return absl::StrCat(" at column ", token_.end - token_.text.size() + 1);
  }

  void Unexpected(std::string_view wanted) {
    if (token_.kind == Lexeme::Kind::kEnd)
      return Fail(absl::StrCat("expected ", wanted, " at the end"));
    std::string message = absl::StrCat("expected ", wanted, Column(), ", not ", token_.text);
    for (const auto& [theirs, ours] : kSpellings) {
      if (Sees(theirs)) absl::StrAppend(&message, " (write ", ours, ")");
    }
    Fail(std::move(message));
  }

  void Advance() {
    token_ = ReadLexeme(tree_.text, token_.end);
    if (token_.kind == Lexeme::Kind::kError) Fail(token_.value.ToString() + Column());
  }

  bool Sees(std::string_view symbol) const {
    return token_.kind == Lexeme::Kind::kSymbol && token_.text == symbol;
  }

  const Operator* SeesOneOf(std::span<const Operator> operators) const {
    for (const Operator& candidate : operators) {
      if (Sees(candidate.symbol)) return &candidate;
    }
    return nullptr;
  }

  bool Accept(std::string_view symbol) {
    if (!Sees(symbol)) return false;
    Advance();
    return true;
  }

  void Expect(std::string_view symbol) {
    if (!Accept(symbol)) Unexpected(symbol);
  }

  std::string_view ExpectName() {
    const std::string_view name = token_.text;
    if (token_.kind != Lexeme::Kind::kName) Unexpected("a name");
    Advance();
    return name;
  }

  int Add(Op op, Operands operands = {}) {
    SyntaxNode node{.op = op, .operands = std::move(operands)};
    for (const int operand : node.operands) {
      node.depth = std::max(node.depth, tree_.nodes[operand].depth + 1);
      node.size += tree_.nodes[operand].size;
    }
    if (node.depth > kMaxNesting) FailTooDeep();
    tree_.nodes.push_back(std::move(node));
    return static_cast<int>(tree_.nodes.size()) - 1;
  }

  int AddSlot(Slot slot) {
    tree_.slots.push_back(std::move(slot));
    return static_cast<int>(tree_.slots.size()) - 1;
  }

  int AddNamed(Op op, std::string_view name, const Operands& operands = {}) {
    const int node = Add(op, operands);
    name_of_[node] = name;
    return node;
  }

  // Every cycle of the grammar passes through here.
  int Nested(int (Parser::*rule)()) {
    if (++nesting_ > kMaxNesting) FailTooDeep();
    const int node = (this->*rule)();
    --nesting_;
    return node;
  }

  int Conditional() {
    const int value = Disjunction();
    if (!Accept("if")) return value;
    const int condition = Disjunction();
    Expect("else");
    return Add(Op::kConditional, {condition, value, Nested(&Parser::Conditional)});
  }

  int Joined(std::string_view word, Op op, int (Parser::*rule)()) {
    const int first = (this->*rule)();
    if (!Sees(word)) return first;
    Operands operands = {first};
    while (Accept(word)) operands.push_back((this->*rule)());
    return Add(op, std::move(operands));
  }

  int Disjunction() { return Joined("or", Op::kOr, &Parser::Conjunction); }
  int Conjunction() { return Joined("and", Op::kAnd, &Parser::Negation); }
  int Negation() { return Accept("not") ? Add(Op::kNot, {Nested(&Parser::Negation)}) : Chain(); }

  int Chain() {
    Operands operands = {Binary(0)};
    while (const Operator* comparison = SeesOneOf(kComparisons)) {
      Advance();
      if (comparison->op == Op::kNotIn) Expect("in");
      operands.push_back(Add(comparison->op, {Binary(0)}));
    }
    if (operands.size() == 1) return operands[0];
    return Add(Op::kChain, std::move(operands));
  }

  int Binary(int above) {
    int left = Unary();
    while (const Operator* found = SeesOneOf(kBinaryOperators)) {
      if (found->precedence <= above) break;
      Advance();
      left = Add(found->op, {left, Binary(found->precedence)});
    }
    return left;
  }

  int Unary() {
    if (const Operator* found = SeesOneOf(kUnaryOperators)) {
      Advance();
      return Add(found->op, {Nested(&Parser::Unary)});
    }
    int base = Atom();
    while (Accept("[")) {
      base = Add(Op::kIndex, {base, Nested(&Parser::Conditional)});
      Expect("]");
    }
    return Accept("**") ? Add(Op::kPower, {base, Nested(&Parser::Unary)}) : base;
  }

  int Atom() {
    if (token_.kind == Lexeme::Kind::kName) return NameOrCall();
    if (Accept("[")) return Bracketed("]");
    if (Accept("(")) return Bracketed(")");
    if (token_.kind != Lexeme::Kind::kLiteral) Unexpected("a value");
    const int node = Add(Op::kLiteral);
    tree_.nodes[node].slot = AddSlot({.kind = Slot::Kind::kLiteral, .literal = token_.value});
    Advance();
    return node;
  }

  int Bracketed(std::string_view close) {
    if (Accept(close)) return Add(Op::kList);
    int node = Nested(&Parser::Conditional);
    if (Sees("for")) {
      node = Comprehension(node);
    } else if (close == "]" || Sees(",")) {
      node = Add(Op::kList, ItemsAfter(node, close));
    }
    Expect(close);
    return node;
  }

  Operands ItemsAfter(int first, std::string_view close) {
    Operands items = {first};
    while (Accept(",") && token_.text != close) items.push_back(Nested(&Parser::Conditional));
    return items;
  }

  int Comprehension(int element) {
    Operands operands;
    while (Sees("for") || Sees("if")) {
      if (Accept("if")) {
        operands.push_back(Nested(&Parser::Disjunction));
      } else {
        Advance();
        const std::string_view name = ExpectName();
        Expect("in");
        operands.push_back(AddNamed(Op::kFor, name, {Nested(&Parser::Disjunction)}));
      }
    }
    operands.push_back(element);
    const int clauses = static_cast<int>(operands.size());
    const int node = Add(Op::kComprehension, std::move(operands));
    // Each clause runs inside the one before it.
    tree_.nodes[node].depth += clauses;
    if (tree_.nodes[node].depth > kMaxNesting) FailTooDeep();
    return node;
  }

  int NameOrCall() {
    std::string_view name = ExpectName();
    if (name == "math" && Accept(".")) {
      name = ExpectName();
    } else if (!Sees("(")) {
      return AddNamed(Op::kVariable, name);
    }
    const Function* function = FunctionNamed(name);
    Expect("(");
    Operands arguments;
    if (!Sees(")")) {
      const int first = Nested(&Parser::Conditional);
      arguments = Sees("for") ? Operands{Comprehension(first)} : ItemsAfter(first, ")");
    }
    Expect(")");
    if (function == nullptr) return Add(Op::kList);
    if (arguments.size() < function->fewest || arguments.size() > function->most) {
      Fail(absl::StrCat(name, " cannot take ", arguments.size(), " arguments"));
    }
    return Add(function->op, std::move(arguments));
  }

  const Function* FunctionNamed(std::string_view name) {
    std::vector<std::string> known;
    for (const Function& function : kFunctions) {
      if (function.name == name) return &function;
      known.emplace_back(function.name);
    }
    Fail(absl::StrCat("unknown function ", name, Suggestion(name, known)));
    return nullptr;
  }

  int SlotOf(std::string_view name, Slot::Kind kind) {
    for (size_t i = loop_slots_.size(); i-- > 0;) {
      if (tree_.slots[loop_slots_[i]].name == name) return loop_slots_[i];
    }
    const auto [entry, is_new] = input_slots_.try_emplace({name, kind});
    if (is_new) entry->second = AddSlot({.kind = kind, .name = std::string(name)});
    return entry->second;
  }

  // A second pass, because a comprehension's element comes before the names that it may use.
  void Resolve(int index, Slot::Kind kind) {
    SyntaxNode& node = tree_.nodes[index];
    if (node.op == Op::kVariable) node.slot = SlotOf(name_of_[index], kind);
    const size_t outer_loops = loop_slots_.size();
    const bool whole = (node.op == Op::kMin || node.op == Op::kMax) && node.operands.size() == 1;
    for (const int operand : node.operands) {
      Resolve(operand, whole ? Slot::Kind::kWholeInput : Slot::Kind::kInput);
    }
    loop_slots_.resize(outer_loops);
    if (node.op == Op::kFor) {
      node.slot =
          AddSlot({.kind = Slot::Kind::kLoopVariable, .name = std::string(name_of_[index])});
      loop_slots_.push_back(node.slot);
    }
  }

  SyntaxTree& tree_;
  Lexeme token_;
  int nesting_ = 0;
  std::map<int, std::string_view> name_of_;
  std::map<std::pair<std::string_view, Slot::Kind>, int> input_slots_;
  std::vector<int> loop_slots_;
};

}  // namespace

SyntaxTree Parse(std::string text, std::string origin) {
  SyntaxTree tree{.text = std::move(text), .origin = std::move(origin)};
  if (tree.text.size() > kMaxTextBytes) {
    tree.error = absl::StrCat("longer than the limit of ", kMaxTextBytes, " bytes");
  } else {
    Parser(tree).Run();
  }
  if (!tree.error.empty()) {
    tree.nodes.clear();
    tree.slots.clear();
  }
  for (const Slot& slot : tree.slots) {
    if (slot.is_input()) tree.names.push_back(slot.name);
  }
  std::ranges::sort(tree.names);
  tree.names.erase(std::unique(tree.names.begin(), tree.names.end()), tree.names.end());
  return tree;
}

bool IsVariableName(std::string_view text) {
  const Lexeme token = ReadLexeme(text, 0);
  return token.kind == Lexeme::Kind::kName && token.text == text;
}

}  // namespace hone
