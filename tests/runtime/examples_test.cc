#include <cstdlib>
#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"
#include "hone/util/files.h"

namespace hone {
namespace {

using testing::MatchesRegex;

// Each example runs twice on one cache.
class ExamplesTest : public testing::Test {
 protected:
  ExamplesTest() { setenv("HONE_CACHE_DIR", folder_.c_str(), 1); }
  ~ExamplesTest() override { unsetenv("HONE_CACHE_DIR"); }

  std::string Output(const std::string& example) const {
    const std::string command = absl::StrCat("examples/", example, " >\"$HONE_CACHE_DIR/out\"");
    // NOLINTNEXTLINE(*-env33-c,*-command-processor): the command is the test's own text.
    EXPECT_EQ(std::system(command.c_str()), 0);
    return ReadFile(folder_ / "out", 1000).value_or("");
  }

  const std::filesystem::path folder_ = NewFolder();
};

TEST_F(ExamplesTest, AWorkgroupSizeIsTunedAndThenCached) {
  HONE_REQUIRE_DRIVER(Api::kOpenCl);
  const std::string example = "workgroup_size \"$HONE_CACHE_DIR/sizes.toml\"";
  const std::string first = Output(example);
  ASSERT_THAT(first, MatchesRegex("tuned: (128|256|512|1024) threads\n"));
  EXPECT_EQ(Output(example), "cached" + first.substr(first.find(':')));
}

TEST_F(ExamplesTest, OpenClDispatches) {
  HONE_REQUIRE_DRIVER(Api::kOpenCl);
  const std::string example = "dispatch_opencl examples/saxpy/saxpy.toml";
  EXPECT_THAT(Output(example), MatchesRegex("y = 3 with GROUP=.*, tunings: 1\n"));
  EXPECT_THAT(Output(example), MatchesRegex("y = 3 with GROUP=.*, tunings: 0\n"));
}

TEST_F(ExamplesTest, VulkanDispatches) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  const std::string example = "dispatch_vulkan examples/saxpy/saxpy.toml";
  EXPECT_THAT(Output(example), MatchesRegex("y = 21 with GROUP=.*, tunings: 1\n"));
  EXPECT_THAT(Output(example), MatchesRegex("y = 21 with GROUP=.*, tunings: 0\n"));
}

TEST_F(ExamplesTest, AnOperationSetMissesAndThenHits) {
  EXPECT_EQ(Output("operation_set"),
            "top 1 ends at 99999: miss\ntop 8 ends at 99992: miss\ntop 8 ends at 99992: hit\n");
  EXPECT_THAT(Output("operation_set"), testing::Not(testing::HasSubstr("miss")));
}

}  // namespace
}  // namespace hone
