#include "hone/backends/cuda/standard_headers.h"

#include <array>

namespace hone::cuda {
namespace {

constexpr const char* kIntegers = R"(#pragma once
typedef signed char int8_t; typedef unsigned char uint8_t;
typedef short int16_t; typedef unsigned short uint16_t;
typedef int int32_t; typedef unsigned int uint32_t;
typedef long int64_t; typedef unsigned long uint64_t;
typedef long intptr_t; typedef unsigned long uintptr_t;
namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::intptr_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uintptr_t;
}
#ifndef INT32_MAX
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT64_MAX 9223372036854775807L
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615UL
#endif
)";

constexpr const char* kDefinitions = R"(#pragma once
namespace std { using ::size_t; using ::ptrdiff_t; }
#ifndef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))
#endif
)";

constexpr const char* kIntegerLimits = R"(#pragma once
#ifndef INT_MAX
#define CHAR_BIT 8
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#endif
)";

constexpr const char* kFloatLimits = R"(#pragma once
#ifndef FLT_MAX
#define FLT_MAX 3.40282347e+38F
#define FLT_MIN 1.17549435e-38F
#define FLT_EPSILON 1.19209290e-7F
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#endif
)";

constexpr const char* kMathematics = R"(#pragma once
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif
#ifndef NAN
#define NAN __int_as_float(0x7fc00000)
#endif
#ifndef M_PI
#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_LOG2E 1.4426950408889634074
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif
namespace std {
using ::abs; using ::ceil; using ::cos; using ::exp; using ::fabs; using ::floor; using ::fmax;
using ::fmin; using ::log; using ::pow; using ::sin; using ::sqrt; using ::tanh;
}
)";

constexpr auto kHeaders = std::to_array<StandardHeader>({
    {"stdint.h", kIntegers},
    {"cstdint", "#include <stdint.h>\n"},
    {"stddef.h", kDefinitions},
    {"cstddef", "#include <stddef.h>\n"},
    {"limits.h", kIntegerLimits},
    {"climits", "#include <limits.h>\n"},
    {"float.h", kFloatLimits},
    {"cfloat", "#include <float.h>\n"},
    {"math.h", kMathematics},
    {"cmath", "#include <math.h>\n"},
    {"inttypes.h", "#include <stdint.h>\n"},
    {"assert.h", ""},
    {"cassert", ""},
    {"stdio.h", ""},
    {"cstdio", ""},
    {"stdlib.h", ""},
    {"cstdlib", ""},
    {"string.h", ""},
    {"cstring", ""},
});

}  // namespace

std::span<const StandardHeader> StandardHeaders() { return kHeaders; }

}  // namespace hone::cuda
