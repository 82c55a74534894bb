#include "hone/backends/source_text.h"

#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "hone/backends/kernel_source.h"

namespace hone {
namespace {

std::string Mentioned(std::string_view code, const std::vector<std::string>& options = {}) {
  const std::vector<Definition> all = {{"C", "1"}, {"B", "C + 1"}, {"A", "2"}};
  std::string names;
  for (const Definition& macro : MacroFilter(code).Mentioned(all, options)) names += macro.name;
  return names;
}

TEST(MacroFilterTest, CommentsStringsAndLongerWordsMentionNothing) {
  EXPECT_EQ(Mentioned("// A \\\n B\n/* A\n B */ #line 1 \"A/*.h\"\nAB 0xA C /* A"), "C");
}

TEST(MacroFilterTest, AMacroMayBeMentionedByAnotherOrByAnOption) {
  EXPECT_EQ(Mentioned("B"), "BC");
  EXPECT_EQ(Mentioned("X", {"-DX=A"}), "A");
}

TEST(MacroFilterTest, PastedTokensAndIncludesMayMentionAnything) {
  EXPECT_EQ(Mentioned("#define JOIN(x, y) x##y"), "ABC");
  EXPECT_EQ(Mentioned("#include <library.h>"), "ABC");
}

}  // namespace
}  // namespace hone
