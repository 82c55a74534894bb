#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "hone/bench/output/json_output.h"
#include "hone/bench/output/json_writer.h"
#include "hone/bench/output/result_formats.h"
#include "hone/bench/output/text_output.h"
#include "hone/cache/journal/journal_line.h"
#include "hone/cache/recording.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/workers/messages.h"
#include "hone/util/files.h"

namespace hone {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(JsonWriterTest, ItPlacesCommasAndEscapesNamesAndTexts) {
  const auto nested = [](JsonWriter& json) { json.Object({{"empty", std::vector<int>()}}); };
  EXPECT_EQ(JsonText({{"a\"b", "line\n"},
                      {"none", std::optional<int>()},
                      {"numbers", std::vector{1.0, std::nan("")}},
                      {"nested", nested},
                      {"config", Bindings{{"ON", true}, {"SIZES", Value::List{1, "x"}}}}}),
            R"({"a\"b": "line\n", "none": null, "numbers": [1.0, null], "nested": {"empty": []}, )"
            R"("config": {"ON": true, "SIZES": [1, "x"]}})"
            "\n");
}

std::vector<Trial> TrialsWithEveryExportedField() {
  return {{.config = {{"A", 1}},
           .time_ms = 2,
           .margin_ms = 0.25,
           .samples = 7,
           .compile_ms = 30,
           .measure_ms = 4,
           .elapsed_s = 0.5,
           .measurements = {{"=energy, J", -1.5}, {"reason", 3}, {"time", 9}}},
          {.config = {{"A", 2}},
           .status = TrialStatus::kWrongOutput,
           .reason = "off",
           .elapsed_s = 1,
           .failed_shape = {{"layout", "row"}, {"n", 1001}}}};
}

TEST(TrialFieldsTest, JsonHasTheDocumentedMembers) {
  EXPECT_EQ(
      JsonText({{"trials", TrialsWithEveryExportedField()}}),
      R"({"trials": [{"config": {"A": 1}, "status": "ok", "time_ms": 2.0, "margin_ms": 0.25, )"
      R"("samples": 7, "compile_ms": 30.0, "measure_ms": 4.0, "elapsed_s": 0.5, )"
      R"("measurements": {"=energy, J": -1.5, "reason": 3.0, "time": 9.0}}, )"
      R"({"config": {"A": 2}, "status": "wrong_output", "time_ms": null, "reason": "off", )"
      R"("compile_ms": 0.0, "measure_ms": 0.0, "elapsed_s": 1.0, )"
      R"("failed_shape": {"layout": "row", "n": 1001}}]})"
      "\n");
}

TEST(TrialFieldsTest, EveryFileFormatReadsBackWhatItWrote) {
  const hone::Run run = {.trials = TrialsWithEveryExportedField()};
  const std::string journal =
      JournalLine(JournalHeader{.problem = "p", .adapter = {Api::kOpenCl, "a", "b", "c"}}) +
      JournalLine(run.trials[0]) + JournalLine(run.trials[1]);
  for (const std::string& text : {T4Text(run), CsvText(run), journal}) {
    const std::filesystem::path path = NewFolder() / "recording";
    ASSERT_OK(ReplaceFile(path, text));
    ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials, ReadRecording(path));
    EXPECT_TRUE(trials == run.trials) << text;
  }
}

TEST(TrialFieldsTest, AWorkersMessageCarriesThemAll) {
  message::Finished finished;
  finished.outcome.trials = TrialsWithEveryExportedField();
  message::FromWorker received;
  ASSERT_TRUE(message::Decode(message::Encode(message::FromWorker(finished)), received));
  EXPECT_TRUE(std::get<message::Finished>(received).outcome.trials == finished.outcome.trials);
}

std::string SummaryWith(double default_margin_ms, int samples = 10) {
  Tuning tuning;
  tuning.result.best = {.config = {{"A", 1}}, .time_ms = 1, .margin_ms = 0.01, .samples = 10};
  tuning.result.default_trial = {
      .config = {{"A", 2}}, .time_ms = 2.42, .margin_ms = default_margin_ms, .samples = samples};
  return Summary({}, tuning);
}

TEST(SpeedupTest, AGainIsPrintedOnlyAsFarAsItsIntervalSupportsIt) {
  EXPECT_THAT(SummaryWith(0.05), HasSubstr("2.42 times the speed of the default."));
  EXPECT_THAT(SummaryWith(0.8), HasSubstr("1.61 times the speed of the default, or more"));
  EXPECT_THAT(SummaryWith(1.14 * 2.42), Not(HasSubstr("times the speed")));
  EXPECT_THAT(SummaryWith(0, /*samples=*/1), Not(HasSubstr("times the speed")));
}

}  // namespace
}  // namespace hone
