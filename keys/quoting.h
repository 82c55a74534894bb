#ifndef HONE_KEYS_QUOTING_H_
#define HONE_KEYS_QUOTING_H_

#include <optional>
#include <string>
#include <string_view>

namespace hone {

// Any bytes as one line in double quotes that is both a JSON and a TOML string. Neither format can
// hold a byte that is not UTF-8, so byte XX stands as the private-use character U+EFXX.
std::string Quoted(std::string_view bytes);

// Reads what Quoted wrote from the start of `text`, and moves past it.
std::optional<std::string> ConsumeQuoted(std::string_view& text);

// The bytes meant by a string that a JSON or TOML library read from Quoted's output.
std::string RestoreBytes(std::string_view utf8);

}  // namespace hone

#endif  // HONE_KEYS_QUOTING_H_
