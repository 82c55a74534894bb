#ifndef HONE_UTIL_PRODUCT_H_
#define HONE_UTIL_PRODUCT_H_

#include <string>
#include <string_view>

namespace hone {

// That of MODULE.bazel, such as "0.1.0".
const char* Version();

// What the command is called once installed.
inline constexpr std::string_view kInstalledCommand = "hone";

// Messages quote the command by its name in the checkout, as in "run `bench tune`". This gives it
// the name that the user knows it by.
std::string RenameCommand(std::string_view message, std::string_view name);

}  // namespace hone

#endif  // HONE_UTIL_PRODUCT_H_
