#ifndef HONE_SPACE_SYNTAX_TREE_H_
#define HONE_SPACE_SYNTAX_TREE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "hone/space/value.h"

namespace hone {

// Of an expression's nesting, and of the lists that it makes.
inline constexpr int kMaxNesting = 200;

// What a node does with its operands.
enum class Op : uint8_t {
  kLiteral,
  kVariable,
  kList,
  kComprehension,  // Its clauses, kFor or a condition each, and then the element.
  kFor,            // Binds `slot` to each item of its operand.
  kIndex,
  kConditional,  // Condition, then, else.
  kAnd,
  kOr,
  kNot,
  kChain,  // The first operand, then one-operand comparisons: a < b <= c.
  kNegate,
  kPositive,
  kInvert,
  // Arithmetic on two operands.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kFloorDivide,
  kModulo,
  kPower,
  kShiftLeft,
  kShiftRight,
  kBitAnd,
  kBitOr,
  kBitXor,
  kCeilDiv,
  kRoundUp,
  // Comparisons.
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kIn,
  kNotIn,
  // Functions of one number.
  kAbs,
  kInt,
  kFloat,
  kSqrt,
  kLog2,
  kFloor,
  kCeil,
  kSin,
  kCos,
  kExp,
  kNextPow2,
  // Other functions.
  kBool,
  kRound,
  kMin,
  kMax,
  kLen,
  kSum,
  kRange,
  kToList,
};

constexpr bool IsArithmetic(Op op) { return op >= Op::kAdd && op <= Op::kRoundUp; }

// Inline, so that a long expression is read in order.
using Operands = absl::InlinedVector<int, 4>;

struct SyntaxNode {
  Op op = Op::kLiteral;
  int slot = 0;  // For kLiteral, kVariable and kFor.
  int depth = 1;
  int size = 1;  // Nodes in its subtree.
  Operands operands;
};

// A place for a value during evaluation.
struct Slot {
  enum class Kind : uint8_t {
    kLiteral,
    kInput,
    kWholeInput,  // The p of min(p) or max(p), which in a constraint stands for all of p's values.
    kLoopVariable,
  };
  Kind kind;
  std::string name;
  Value literal;

  bool is_input() const { return kind == Kind::kInput || kind == Kind::kWholeInput; }
};

struct SyntaxTree {
  std::string text;
  std::string origin;
  std::string error;              // If not empty, there are no nodes.
  std::vector<SyntaxNode> nodes;  // Operands come before the node that uses them.
  int root = 0;
  std::vector<Slot> slots;
  std::vector<std::string> names;  // Of the inputs, sorted.
};

SyntaxTree Parse(std::string text, std::string origin);

// Whether an expression could use `text` as a variable.
bool IsVariableName(std::string_view text);

}  // namespace hone

#endif  // HONE_SPACE_SYNTAX_TREE_H_
