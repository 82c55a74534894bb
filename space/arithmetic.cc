#include "space/arithmetic.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace hone {
namespace {

Cell Overflow() { return Cell::Error("the result overflows 64 bits"); }
Cell DivisionByZero() { return Cell::Error("division by zero"); }
Cell NotANumber() { return Cell::Error("expected a number, not a string or a list"); }
Cell NotAnInteger() {
  return Cell::Error("expected an integer, not a float (// divides integers)");
}
Cell OutsideDomain() { return Cell::Error("a value is outside its function's domain"); }

Cell Finite(double value) {
  if (std::isfinite(value)) return Cell::Float(value);
  return std::isnan(value) ? OutsideDomain() : Overflow();
}

Cell Whole(double value) {
  if (value >= -0x1p63 && value < 0x1p63) return Cell::Int(static_cast<int64_t>(value));
  return Overflow();
}

Cell FloatDivision(Op op, double a, double b) {
  if (b == 0) return DivisionByZero();
  if (op == Op::kDivide) return Finite(a / b);
  double remainder = std::fmod(a, b);
  if (remainder != 0 && (remainder < 0) != (b < 0)) remainder += b;
  if (op == Op::kModulo) return Finite(remainder == 0 ? std::copysign(0.0, b) : remainder);
  const double quotient = std::round((a - remainder) / b);
  if (op == Op::kFloorDivide) return Finite(quotient == 0 ? std::copysign(0.0, a / b) : quotient);
  const double ceiling = quotient + (remainder != 0 ? 1 : 0);
  return op == Op::kCeilDiv ? Whole(ceiling) : Finite(ceiling * b);
}

Cell OnFloats(Op op, double a, double b) {
  switch (op) {
    case Op::kAdd:
      return Finite(a + b);
    case Op::kSubtract:
      return Finite(a - b);
    case Op::kMultiply:
      return Finite(a * b);
    case Op::kPower:
      return a == 0 && b < 0 ? DivisionByZero() : Finite(std::pow(a, b));
    case Op::kDivide:
    case Op::kFloorDivide:
    case Op::kModulo:
    case Op::kCeilDiv:
    case Op::kRoundUp:
      return FloatDivision(op, a, b);
    default:
      return NotAnInteger();
  }
}

Cell Product(int64_t a, int64_t b) {
  int64_t result = 0;
  return __builtin_mul_overflow(a, b, &result) ? Overflow() : Cell::Int(result);
}

Cell Power(int64_t base, int64_t exponent) {
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1 && __builtin_mul_overflow(result, base, &result)) return Overflow();
    if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return Overflow();
  }
  return Cell::Int(result);
}

Cell IntegerDivision(Op op, int64_t a, int64_t b) {
  if (b == 0) return DivisionByZero();
  // The processor traps on the lowest integer over -1.
  if (b == -1) return op == Op::kModulo ? Cell::Int(0) : Product(a, op == Op::kRoundUp ? 1 : -1);
  int64_t quotient = a / b;
  int64_t remainder = a % b;
  if (remainder != 0 && (remainder < 0) != (b < 0)) {
    remainder += b;
    --quotient;
  }
  if (op == Op::kModulo) return Cell::Int(remainder);
  if (op == Op::kFloorDivide) return Cell::Int(quotient);
  return Product(quotient + (remainder != 0 ? 1 : 0), op == Op::kRoundUp ? b : 1);
}

Cell Shift(Op op, int64_t a, int64_t count) {
  if (count < 0) return Cell::Error("a shift count is negative");
  if (op == Op::kShiftRight || a == 0) return Cell::Int(a >> std::min<int64_t>(count, 63));
  return count < 64 && (a << count) >> count == a ? Cell::Int(a << count) : Overflow();
}

Cell OnIntegers(Op op, Cell left, Cell right) {
  const int64_t a = left.as.integer;
  const int64_t b = right.as.integer;
  // Bit operators keep two booleans boolean.
  const auto bits = [&](int64_t value) {
    return Cell{std::min(left.kind, right.kind), 0, {.integer = value}};
  };
  switch (op) {
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMultiply:
      return Overflow();
    case Op::kDivide:
      return FloatDivision(op, left.number(), right.number());
    case Op::kPower:
      return b < 0 ? OnFloats(op, left.number(), right.number()) : Power(a, b);
    case Op::kShiftLeft:
    case Op::kShiftRight:
      return Shift(op, a, b);
    case Op::kBitAnd:
      return bits(a & b);
    case Op::kBitOr:
      return bits(a | b);
    case Op::kBitXor:
      return bits(a ^ b);
    default:
      return IntegerDivision(op, a, b);
  }
}

Cell NextPowerOfTwo(Cell number) {
  const Cell whole = Calculate(Op::kCeil, number);
  if (whole.is_error() || whole.as.integer > int64_t{1} << 62) return Overflow();
  const auto least = static_cast<uint64_t>(std::max<int64_t>(whole.as.integer, 1));
  return Cell::Int(static_cast<int64_t>(std::bit_ceil(least)));
}

}  // namespace

Cell CalculateUncommon(Op op, Cell a, Cell b) {
  if (a.is_integer() && b.is_integer()) return OnIntegers(op, a, b);
  return a.is_number() && b.is_number() ? OnFloats(op, a.number(), b.number()) : NotANumber();
}

Cell Calculate(Op op, Cell a) {
  if (!a.is_number()) return NotANumber();
  const double x = a.number();
  const auto whole = [&](double rounded) {
    return a.is_integer() ? Cell::Int(a.as.integer) : Whole(rounded);
  };
  switch (op) {
    case Op::kNegate:
      // An argument's value may be -inf, which no calculation may give.
      if (!std::isfinite(x)) return Cell::Float(-x);
      return Calculate(Op::kMultiply, a, Cell::Int(-1));
    case Op::kPositive:
      return Calculate(Op::kMultiply, a, Cell::Int(1));
    case Op::kAbs:
      return Calculate(Op::kMultiply, a, Cell::Int(std::signbit(x) ? -1 : 1));
    case Op::kInvert:
      return a.is_integer() ? Cell::Int(~a.as.integer) : NotAnInteger();
    case Op::kInt:
      return whole(std::trunc(x));
    case Op::kFloor:
      return whole(std::floor(x));
    case Op::kCeil:
      return whole(std::ceil(x));
    case Op::kSqrt:
      return Finite(std::sqrt(x));
    case Op::kLog2:
      return x > 0 ? Finite(std::log2(x)) : OutsideDomain();
    case Op::kSin:
      return Finite(std::sin(x));
    case Op::kCos:
      return Finite(std::cos(x));
    case Op::kExp:
      return Finite(std::exp(x));
    case Op::kNextPow2:
      return NextPowerOfTwo(a);
    default:
      return Cell::Float(x);
  }
}

Cell Round(Cell number) {
  if (number.kind != Cell::Kind::kFloat) return Calculate(Op::kInt, number);
  return Whole(std::nearbyint(number.as.real));
}

Cell Round(Cell number, Cell digits) {
  if (!number.is_number() || !digits.is_number()) return NotANumber();
  if (!digits.is_integer()) return NotAnInteger();
  const int places =
      static_cast<int>(std::clamp<int64_t>(digits.as.integer, -308, kMaxDecimalPlaces));
  if (places < 0) {
    const double unit = std::pow(10.0, -places);
    const double rounded = std::nearbyint(number.number() / unit) * unit;
    return number.is_integer() ? Whole(rounded) : Finite(rounded);
  }
  if (number.is_integer()) return Cell::Int(number.as.integer);
  // Through decimal text, since scaling would round twice.
  std::array<char, 700> text;
  const char* const end = std::to_chars(text.data(), text.data() + text.size(), number.as.real,
                                        std::chars_format::fixed, places)
                              .ptr;
  double rounded = 0;
  std::from_chars(text.data(), end, rounded);
  return Finite(rounded);
}

}  // namespace hone
