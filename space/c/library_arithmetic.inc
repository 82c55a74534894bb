#include <math.h>

static inline $_term_ $_power_($_term_ a, $_term_ b) {
  if ($_ints_(a, b) && b.i >= 0) return $_integer_power_(a, b);
  return $_numbers_(a, b) ? $_float_(pow(a.f, b.f)) : $_error_();
}
static inline $_term_ $_sqrt_($_term_ a) { return $_numbers_(a, a) ? $_float_(sqrt(a.f)) : $_error_(); }
static inline $_term_ $_log2_($_term_ a) { return $_numbers_(a, a) ? $_float_(log2(a.f)) : $_error_(); }
static inline $_term_ $_sin_($_term_ a) { return $_numbers_(a, a) ? $_float_(sin(a.f)) : $_error_(); }
static inline $_term_ $_cos_($_term_ a) { return $_numbers_(a, a) ? $_float_(cos(a.f)) : $_error_(); }
static inline $_term_ $_exp_($_term_ a) { return $_numbers_(a, a) ? $_float_(exp(a.f)) : $_error_(); }
