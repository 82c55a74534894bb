// What each operation does. A partial result is a pair of ints:
//   max, min, topk       an element's key and its index
//   float arithmetic     the float's bits
//   integer arithmetic   the low word and the high word, so that a mean never overflows

#define op_sum 0
#define op_mean 1
#define op_product 2
#define op_max 3
#define op_min 4
#define SELECTS (OP == op_max || OP == op_min)

#define HIGHEST 0x7fffffff
#define LOWEST (-HIGHEST - 1)
#define INFINITE_BITS 0x7f800000
#define NAN_BITS 0x7fc00000
#define AS_FLOAT(bits) FLOAT_OF(TO(uint, bits))
#define AS_BITS(value) TO(int, BITS_OF(value))

// The bits of an element that changes no result, and the result of no elements.
#if OP == op_product
#define NEUTRAL (IS_INTEGER ? 1 : 0x3f800000)
#elif OP == op_max
#define NEUTRAL (IS_INTEGER ? LOWEST : LOWEST | INFINITE_BITS)
#elif OP == op_min
#define NEUTRAL (IS_INTEGER ? HIGHEST : INFINITE_BITS)
#else
#define NEUTRAL 0
#endif
#define NOTHING (SELECTS ? INT2(LOWEST, HIGHEST) : INT2(NEUTRAL, 0))

// The greater key wins: NaN beats all, and the two zeros tie. Floats are compared as ints because a
// shader compiler may assume that there is no NaN.
FUNCTION int KeyOf(int bits) {
  if (IS_INTEGER) return OP == op_min ? ~bits : bits;
  const int magnitude = bits & HIGHEST;
  const int key = (bits < 0) == (OP == op_min) ? magnitude : -magnitude;
  return magnitude > INFINITE_BITS ? NAN_BITS : key;
}

FUNCTION int BitsOfKey(int key) {
  if (IS_INTEGER) return OP == op_min ? ~key : key;
  const int value = OP == op_min && key != NAN_BITS ? -key : key;
  return value < 0 ? -value | LOWEST : value;
}

FUNCTION bool Beats(int2 a, int2 b) { return a.x > b.x || (a.x == b.x && a.y < b.y); }

FUNCTION int2 Lift(int bits, int index) {
  return SELECTS ? INT2(KeyOf(bits), index) : INT2(bits, IS_INTEGER ? bits >> 31 : 0);
}

FUNCTION int2 Combine(int2 a, int2 b) {
  if (SELECTS && WITH_INDICES == 0) return INT2(max(a.x, b.x), 0);
  if (SELECTS) return Beats(b, a) ? b : a;
  if (!IS_INTEGER) {
    const float x = AS_FLOAT(a.x);
    const float y = AS_FLOAT(b.x);
    return INT2(AS_BITS(OP == op_product ? x * y : x + y), 0);
  }
  const uint x = TO(uint, a.x);
  const uint y = TO(uint, b.x);
  if (OP == op_product) return INT2(TO(int, x * y), 0);
  return INT2(TO(int, x + y), OP == op_mean ? a.y + b.y + (x + y < x ? 1 : 0) : 0);
}

// Combine, but quicker, where `later` has the higher index. No float's key ties with NOTHING.
FUNCTION int2 Append(int2 result, int2 later) {
  if (SELECTS && WITH_INDICES == 1 && !IS_INTEGER) return later.x > result.x ? later : result;
  return Combine(result, later);
}

// Long division, towards zero. Not every device has 64-bit integers.
FUNCTION int Quotient(int2 sum, int count) {
  const bool negative = sum.y < 0;
  uint low = negative ? 0u - TO(uint, sum.x) : TO(uint, sum.x);
  uint rest = TO(uint, negative ? ~sum.y + (sum.x == 0 ? 1 : 0) : sum.y);
  ROLLED for (int bit = 0; bit < 32; ++bit) {
    rest = 2u * rest + (low >> 31);
    const uint digit = rest >= TO(uint, count) ? 1u : 0u;
    rest -= digit * TO(uint, count);
    low = 2u * low + digit;
  }
  return TO(int, negative ? 0u - low : low);
}

// The bits of the value that `result`, of `count` elements, stands for.
FUNCTION int Finish(int2 result, int count) {
  if (SELECTS) return BitsOfKey(result.x);
  if (OP != op_mean) return result.x;
  return IS_INTEGER ? Quotient(result, count) : AS_BITS(AS_FLOAT(result.x) / TO(float, count));
}

#define STORE_RESULT(at, result)                     \
  {                                                  \
    STORE(at, Finish(result, extent));               \
    if (WITH_INDICES == 1) indices[at] = (result).y; \
  }
