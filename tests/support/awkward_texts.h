#ifndef HONE_TESTS_SUPPORT_AWKWARD_TEXTS_H_
#define HONE_TESTS_SUPPORT_AWKWARD_TEXTS_H_

#include <string>
#include <vector>

namespace hone {

// Texts that break careless quoting, paths and encodings. No two are equal.
inline std::vector<std::string> AwkwardTexts() {
  std::string every_byte;
  for (int byte = 0; byte < 256; ++byte) every_byte += static_cast<char>(byte);
  return {"",
          " ",
          "hone",
          "format",
          "[hone]",
          "a.b",
          "a=b c<=4",
          "../../outside",
          "/absolute",
          "it's \"quoted\" \\",
          "two\nlines\r\n",
          "Radeon™ (gfx90a) 显卡 🙂",
          "\\u0041",
          "*/ ?\?/ %s",
          "\xFF",
          "\xEE\xBF\xBF" /* What 0xFF is stored as. */,
          "\xED\xA0\x80" /* A surrogate. */,
          "\xC0\xAF" /* Overlong. */,
          "\xE2\x82" /* Cut short. */,
          every_byte,
          std::string(5000, 'x')};
}

}  // namespace hone

#endif  // HONE_TESTS_SUPPORT_AWKWARD_TEXTS_H_
