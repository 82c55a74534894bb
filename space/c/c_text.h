#ifndef HONE_SPACE_C_C_TEXT_H_
#define HONE_SPACE_C_C_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>

// Values as source text that is both C99 and C++.

namespace hone {

std::string CString(std::string_view text);
// A long long.
std::string CInteger(int64_t value);
// 0.0 if it is not finite.
std::string CDouble(double value);

}  // namespace hone

#endif  // HONE_SPACE_C_C_TEXT_H_
