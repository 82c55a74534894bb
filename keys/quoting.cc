#include "hone/keys/quoting.h"

#include <charconv>
#include <cstddef>
#include <cstdint>

#include "absl/strings/str_cat.h"

namespace hone {
namespace {

constexpr unsigned kByteCharacters = 0xEF00;

uint8_t ByteAt(std::string_view text, size_t index) {
  return index < text.size() ? static_cast<uint8_t>(text[index]) : 0;
}

// The length of the multi-byte character that starts `text`, or 0 if it is not well-formed UTF-8.
size_t CharacterLength(std::string_view text) {
  const uint8_t lead = ByteAt(text, 0);
  const uint8_t second = ByteAt(text, 1);
  const bool overlong =
      lead < 0xC2 || (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool surrogate = lead == 0xED && second > 0x9F;
  const bool too_high = lead > 0xF4 || (lead == 0xF4 && second > 0x8F);
  if (overlong || surrogate || too_high) return 0;
  const size_t length = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
  for (size_t i = 1; i < length; ++i) {
    if ((ByteAt(text, i) & 0xC0) != 0x80) return 0;
  }
  return length;
}

bool StartsWithByteCharacter(std::string_view text) {
  return ByteAt(text, 0) == 0xEE && ByteAt(text, 1) >= 0xBC && CharacterLength(text) == 3;
}

}  // namespace

std::string Quoted(std::string_view bytes) {
  std::string text = "\"";
  while (!bytes.empty()) {
    const uint8_t byte = ByteAt(bytes, 0);
    size_t length = 1;
    if (byte == '"' || byte == '\\') {
      text += {'\\', bytes[0]};
    } else if (byte == '\n') {
      text += "\\n";
    } else if (byte < ' ' || byte == 0x7F) {
      absl::StrAppend(&text, "\\u", absl::Hex(byte, absl::kZeroPad4));
    } else if (byte < 0x80) {
      text += bytes[0];
    } else if (CharacterLength(bytes) == 0 || StartsWithByteCharacter(bytes)) {
      absl::StrAppend(&text, "\\u", absl::Hex(kByteCharacters + byte));
    } else {
      length = CharacterLength(bytes);
      text += bytes.substr(0, length);
    }
    bytes.remove_prefix(length);
  }
  return text += '"';
}

std::optional<std::string> ConsumeQuoted(std::string_view& text) {
  if (!text.starts_with('"')) return std::nullopt;
  std::string bytes;
  for (size_t at = 1;;) {
    const size_t start = at;
    while (at < text.size() && text[at] != '"' && text[at] != '\\') ++at;
    bytes.append(text, start, at - start);
    if (ByteAt(text, at) == '"') {
      text.remove_prefix(at + 1);
      return bytes;
    }
    const char escape = static_cast<char>(ByteAt(text, at + 1));
    at += 2;
    if (escape == '"' || escape == '\\' || escape == 'n') {
      bytes += escape == 'n' ? '\n' : escape;
      continue;
    }
    if (escape != 'u' || at + 4 > text.size()) return std::nullopt;
    unsigned code = 0;
    const char* digits = &text[at];
    if (std::from_chars(digits, digits + 4, code, 16).ptr != digits + 4) return std::nullopt;
    if (code >= 0x80 && (code & 0xFF00) != kByteCharacters) return std::nullopt;
    bytes += static_cast<char>(code & 0xFF);
    at += 4;
  }
}

std::string RestoreBytes(std::string_view utf8) {
  std::string bytes;
  while (!utf8.empty()) {
    const bool escaped = StartsWithByteCharacter(utf8);
    bytes +=
        escaped ? static_cast<char>((ByteAt(utf8, 1) << 6) | (ByteAt(utf8, 2) & 0x3F)) : utf8[0];
    utf8.remove_prefix(escaped ? 3 : 1);
  }
  return bytes;
}

}  // namespace hone
