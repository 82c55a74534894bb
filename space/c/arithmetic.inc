/* The arithmetic of hone's expressions, which is Python's with integers of 64 bits. A term is an
   integer, a float, a text or an error, and an operation on an error gives an error. */
enum { $_is_int_, $_is_float_, $_is_text_, $_is_error_ };
typedef struct {
  int kind;
  long long i;
  double f;
  const char* text;
} $_term_;

static inline $_term_ $_make_(int kind, long long i, double f, const char* text) {
  $_term_ term;
  term.kind = kind;
  term.i = i;
  term.f = f;
  term.text = text;
  return term;
}
static inline $_term_ $_error_(void) { return $_make_($_is_error_, 0, 0, NULL); }
static inline $_term_ $_text_(const char* text) { return $_make_($_is_text_, 0, 0, text); }
static inline $_term_ $_int_(long long i) { return $_make_($_is_int_, i, (double)i, NULL); }
static inline $_term_ $_float_(double f) {
  return f >= -DBL_MAX && f <= DBL_MAX ? $_make_($_is_float_, 0, f, NULL) : $_error_();
}
static inline int $_ints_($_term_ a, $_term_ b) { return a.kind == $_is_int_ && b.kind == $_is_int_; }
static inline int $_numbers_($_term_ a, $_term_ b) {
  return a.kind <= $_is_float_ && b.kind <= $_is_float_;
}

/* Logic. */
static inline int $_holds_($_term_ a) { return a.kind == $_is_text_ ? a.text[0] != 0 : a.f != 0; }
static inline $_term_ $_if_($_term_ condition, $_term_ a, $_term_ b) {
  if (condition.kind == $_is_error_) return condition;
  return $_holds_(condition) ? a : b;
}

/* The result is a whole number, or an error. `direction` is -1 for floor, 0 for int, 1 for ceil. */
static inline $_term_ $_whole_($_term_ a, int direction) {
  long long i;
  if (a.kind == $_is_int_) return a;
  if (a.kind != $_is_float_ || a.f < (double)LLONG_MIN || a.f >= -(double)LLONG_MIN) return $_error_();
  i = (long long)a.f;
  if (direction < 0 && (double)i > a.f) --i;
  if (direction > 0 && (double)i < a.f) ++i;
  return $_int_(i);
}
static inline $_term_ $_truncate_($_term_ a) { return $_whole_(a, 0); }
static inline $_term_ $_floor_($_term_ a) { return $_whole_(a, -1); }
static inline $_term_ $_ceil_($_term_ a) { return $_whole_(a, 1); }
static inline $_term_ $_round_($_term_ a) {
  const $_term_ below = $_floor_(a);
  if (a.kind == $_is_int_ || below.kind == $_is_error_ || below.f == a.f) return below;
  return $_int_(below.i + (a.f > below.f + 0.5 || (a.f == below.f + 0.5 && below.i % 2 != 0)));
}
static inline $_term_ $_to_float_($_term_ a) { return $_numbers_(a, a) ? $_float_(a.f) : $_error_(); }

static inline $_term_ $_add_($_term_ a, $_term_ b) {
  if (!$_ints_(a, b)) return $_numbers_(a, b) ? $_float_(a.f + b.f) : $_error_();
  if (b.i > 0 ? a.i > LLONG_MAX - b.i : a.i < LLONG_MIN - b.i) return $_error_();
  return $_int_(a.i + b.i);
}
static inline $_term_ $_subtract_($_term_ a, $_term_ b) {
  if (!$_ints_(a, b)) return $_numbers_(a, b) ? $_float_(a.f - b.f) : $_error_();
  if (b.i < 0 ? a.i > LLONG_MAX + b.i : a.i < LLONG_MIN + b.i) return $_error_();
  return $_int_(a.i - b.i);
}
static inline $_term_ $_multiply_($_term_ a, $_term_ b) {
  if (!$_ints_(a, b)) return $_numbers_(a, b) ? $_float_(a.f * b.f) : $_error_();
  if (a.i > 0 && (b.i > 0 ? a.i > LLONG_MAX / b.i : b.i < LLONG_MIN / a.i)) return $_error_();
  if (a.i < 0 && (b.i > 0 ? a.i < LLONG_MIN / b.i : b.i < LLONG_MAX / a.i)) return $_error_();
  return $_int_(a.i * b.i);
}
static inline $_term_ $_divide_($_term_ a, $_term_ b) {
  return $_numbers_(a, b) && b.f != 0 ? $_float_(a.f / b.f) : $_error_();
}

/* Has the sign of b. By long division, which is exact, and needs no library. */
static inline $_term_ $_modulo_($_term_ a, $_term_ b) {
  const double divisor = b.f < 0 ? -b.f : b.f;
  double rest = a.f < 0 ? -a.f : a.f;
  if (!$_numbers_(a, b) || b.f == 0) return $_error_();
  if ($_ints_(a, b)) {
    const long long i = b.i == -1 ? 0 : a.i % b.i;
    return $_int_(i != 0 && (i < 0) != (b.i < 0) ? i + b.i : i);
  }
  while (rest >= divisor) {
    double part = divisor;
    while (part * 2 <= rest) part *= 2;
    rest -= part;
  }
  if (a.f < 0) rest = -rest;
  return $_float_(rest != 0 && (rest < 0) != (b.f < 0) ? rest + b.f : rest);
}
/* The quotient, rounded down or up. It is a float unless both operands are integers. */
static inline $_term_ $_quotient_($_term_ a, $_term_ b, int up) {
  const $_term_ rest = $_modulo_(a, b);
  double q;
  if (rest.kind == $_is_error_) return rest;
  if ($_ints_(a, b)) {
    if (b.i == -1) return $_multiply_(a, b);
    return $_int_(a.i / b.i - (rest.i != 0 && (a.i < 0) != (b.i < 0)) + (up && rest.i != 0));
  }
  q = (a.f - rest.f) / b.f;
  if (q > -4503599627370496.0 && q < 4503599627370496.0) {
    q = (double)(long long)(q < 0 ? q - 0.5 : q + 0.5);
  }
  return $_float_(q + (up && rest.f != 0));
}
static inline $_term_ $_floor_divide_($_term_ a, $_term_ b) { return $_quotient_(a, b, 0); }
static inline $_term_ $_ceil_div_($_term_ a, $_term_ b) { return $_truncate_($_quotient_(a, b, 1)); }
static inline $_term_ $_round_up_($_term_ a, $_term_ b) {
  return $_ints_(a, b) && b.i == -1 ? a : $_multiply_($_quotient_(a, b, 1), b);
}

static inline $_term_ $_integer_power_($_term_ base, $_term_ exponent) {
  $_term_ result = $_int_(1);
  long long left = exponent.i;
  if (!$_ints_(base, exponent)) return $_error_();
  for (; left > 0; left /= 2) {
    if (left % 2 == 1) result = $_multiply_(result, base);
    if (left > 1) base = $_multiply_(base, base);
  }
  return result;
}
static inline $_term_ $_shift_left_($_term_ a, $_term_ b) {
  long long left = b.i;
  if (!$_ints_(a, b) || b.i < 0) return $_error_();
  for (; left > 0 && a.kind == $_is_int_ && a.i != 0; --left) a = $_add_(a, a);
  return a;
}
static inline $_term_ $_shift_right_($_term_ a, $_term_ b) {
  const long long count = b.i < 63 ? b.i : 63;
  if (!$_ints_(a, b) || b.i < 0) return $_error_();
  return $_int_(a.i < 0 ? ~(~a.i >> count) : a.i >> count);
}
static inline $_term_ $_bit_and_($_term_ a, $_term_ b) { return $_ints_(a, b) ? $_int_(a.i & b.i) : $_error_(); }
static inline $_term_ $_bit_or_($_term_ a, $_term_ b) { return $_ints_(a, b) ? $_int_(a.i | b.i) : $_error_(); }
static inline $_term_ $_bit_xor_($_term_ a, $_term_ b) { return $_ints_(a, b) ? $_int_(a.i ^ b.i) : $_error_(); }
static inline $_term_ $_abs_($_term_ a) { return $_multiply_(a, $_int_(a.f < 0 ? -1 : 1)); }
static inline $_term_ $_next_pow2_($_term_ a) {
  const $_term_ least = $_ceil_(a);
  long long power = 1;
  if (least.kind == $_is_error_ || least.i > 1LL << 62) return $_error_();
  while (power < least.i) power *= 2;
  return $_int_(power);
}

/* -1, 0 or 1. Two terms that have no order give 2, and an error gives 3. */
static inline int $_order_($_term_ a, $_term_ b) {
  long double x = a.kind == $_is_int_ ? (long double)a.i : a.f;
  long double y = b.kind == $_is_int_ ? (long double)b.i : b.f;
  if (a.kind == $_is_error_ || b.kind == $_is_error_) return 3;
  if ($_ints_(a, b)) return (a.i > b.i) - (a.i < b.i);
  if (a.kind == $_is_text_ && b.kind == $_is_text_) {
    x = strcmp(a.text, b.text);
  } else if (!$_numbers_(a, b)) {
    return 2;
  }
  return (x > y) - (x < y);
}
static inline $_term_ $_equal_($_term_ a, $_term_ b) {
  return $_order_(a, b) == 3 ? $_error_() : $_int_($_order_(a, b) == 0);
}
static inline $_term_ $_less_($_term_ a, $_term_ b) {
  return $_order_(a, b) >= 2 ? $_error_() : $_int_($_order_(a, b) < 0);
}
