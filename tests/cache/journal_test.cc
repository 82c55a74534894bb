#include "hone/cache/journal.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "hone/cache/journal/journal_line.h"
#include "hone/tests/cache/fixtures.h"
#include "hone/tests/support/awkward_texts.h"
#include "hone/tests/support/testing.h"
#include "nlohmann/json.hpp"

namespace hone {
namespace {

using ::testing::ElementsAre;

Trial Timed(int group) { return {.config = {{"GROUP", group}}, .time_ms = 0.5, .samples = 8}; }

Trial WithEveryField() {
  return {ValuesOfEveryType(),
          TrialStatus::kTimedOut,
          1.5,
          0.25,
          3,
          "too slow",
          true,
          30,
          "reference",
          4,
          5,
          6};
}

FinalRanking SampleVerdict() {
  return {"basis", "space", "converged", 7.5, {Timed(1), Timed(2)}, 1, {{{"n", 7}}, {}}};
}

class JournalTest : public testing::Test {
 protected:
  void Write(const std::vector<Trial>& trials) {
    ASSERT_OK_AND_ASSIGN(const auto journal, Journal::Open(path_, header_));
    for (const Trial& trial : trials) ASSERT_OK(journal->Append(trial));
  }

  std::vector<Trial> Trials() { return Journal::Read(path_).value().trials; }

  const std::filesystem::path path_ = NewFolder() / "new/journal.jsonl";
  JournalHeader header_{"saxpy", "program", SampleAdapter(), {{"n", 1000}}};
};

TEST_F(JournalTest, TheSampleOfFormat1Loads) {
  ASSERT_OK_AND_ASSIGN(const JournalContents sample,
                       Journal::Read("tests/cache/samples/journal_v1.jsonl"));
  EXPECT_EQ(sample.header, header_);
  EXPECT_THAT(sample.trials, ElementsAre(Timed(1), WithEveryField()));
  EXPECT_THAT(sample.finals, ElementsAre(SampleVerdict()));
}

TEST_F(JournalTest, RecordsComeBackWithTheirTypes) {
  Write({Timed(1), WithEveryField()});
  ASSERT_OK(Journal::Open(path_, header_).value()->Append(SampleVerdict()));
  ASSERT_OK_AND_ASSIGN(const auto journal, Journal::Open(path_, header_));
  ASSERT_THAT(journal->earlier().trials, ElementsAre(Timed(1), WithEveryField()));
  EXPECT_EQ(ToString(journal->earlier().trials[1].config), ToString(ValuesOfEveryType()));
  EXPECT_THAT(journal->earlier().finals, ElementsAre(SampleVerdict()));
}

TEST_F(JournalTest, AnyBytesComeBackAndEveryLineIsJson) {
  std::vector<Trial> trials;
  for (const std::string& text : AwkwardTexts()) {
    trials.push_back({.config = {{text, text}}, .reason = text});
    header_.adapter.name += text;
  }
  Write(trials);
  EXPECT_EQ(Trials(), trials);
  EXPECT_EQ(Journal::ReadHeader(path_).value(), header_);
  std::istringstream lines(Contents(path_));
  for (std::string line; std::getline(lines, line);)
    EXPECT_TRUE(nlohmann::json::accept(line)) << line;
}

TEST_F(JournalTest, CutAtAnyByteItKeepsItsWholeRecordsAndGoesOn) {
  const std::vector<Trial> trials = {Timed(1), Timed(2), Timed(3)};
  Write(trials);
  const std::string whole = Contents(path_);
  for (size_t size = 0; size < whole.size(); ++size) {
    std::ofstream(path_) << whole.substr(0, size);
    // A record that lacks only its line break is whole.
    const auto lines = std::ranges::count(whole.substr(0, size + 1), '\n');
    std::vector<Trial> expected(trials.begin(), trials.begin() + std::max(lines - 1, 0L));
    ASSERT_EQ(Trials(), expected) << size;
    Write({Timed(4)});
    expected.push_back(Timed(4));
    ASSERT_EQ(Trials(), expected) << size;
    ASSERT_EQ(Journal::ReadHeader(path_).value(), header_) << size;
  }
}

TEST_F(JournalTest, AChangedDigitCostsOnlyItsLine) {
  Write({Timed(1), Timed(2), Timed(3)});
  ASSERT_OK(ReplaceFile(
      path_, absl::StrReplaceAll(Contents(path_), {{"GROUP\":2", "GROUP\":9"}, {"\n", "\r\n"}})));
  EXPECT_THAT(Trials(), ElementsAre(Timed(1), Timed(3)));
}

TEST(JournalLineTest, OnlyALineThatEndsEarlyPassesWithoutAWarning) {
  const std::string line(absl::StripAsciiWhitespace(JournalLine(Timed(1))));
  JournalContents contents;
  for (size_t size = 0; size < line.size(); ++size) {
    EXPECT_EQ(ReadJournalLine(line.substr(0, size), contents), LineKind::kCut) << size;
  }
  EXPECT_EQ(ReadJournalLine(line + ",", contents), LineKind::kDamaged);
}

TEST_F(JournalTest, AnEndlessLineCostsOnlyItself) {
  Write({Timed(1)});
  std::filesystem::resize_file(path_, 20 << 20);
  Write({Timed(2)});
  EXPECT_THAT(Trials(), ElementsAre(Timed(1), Timed(2)));
}

TEST_F(JournalTest, ANewerFormatOrAnotherProgramIsLeftAlone) {
  Write({Timed(1)});
  header_.program = "other";
  EXPECT_THAT(Journal::Open(path_, header_), FailsWith("another program"));
  const std::string newer = R"({"hone_journal":3,"header":[]})";
  ASSERT_OK(ReplaceFile(path_, newer));
  EXPECT_THAT(Journal::Open(path_, header_), FailsWith("upgrade hone"));
  EXPECT_EQ(Contents(path_), newer);
}

TEST_F(JournalTest, WhatIsNotAJournalIsBadInput) {
  EXPECT_TRUE(absl::IsNotFound(Journal::Read(path_).status()));
  ASSERT_OK(ReplaceFile(path_, "time,config\n"));
  EXPECT_THAT(Journal::Read(path_), FailsWith("not a hone journal"));
  EXPECT_THAT(Journal::Read(path_.parent_path()), FailsWith("cannot read"));
}

TEST_F(JournalTest, AFullDiskIsAnErrorAndCostsNoOtherRecord) {
  Write({Timed(1)});
  EXPECT_TRUE(Succeeded(StartChild([&] {
    return LimitFileSize(Contents(path_).size() + 20) &&
           !Journal::Open(path_, header_).value()->Append(Timed(2)).ok();
  })));
  Write({Timed(3)});
  EXPECT_THAT(Trials(), ElementsAre(Timed(1), Timed(3)));
}

TEST_F(JournalTest, WritersAtOnceLoseNothing) {
  const std::vector<Trial> trials(100, Timed(1));
  ASSERT_OK_AND_ASSIGN(const auto shared, Journal::Open(path_, header_));
  std::vector<std::jthread> writers;
  for (int i = 0; i < 4; ++i) {
    writers.emplace_back([&] { Write(trials); });
    writers.emplace_back([&] {
      for (const Trial& trial : trials) EXPECT_OK(shared->Append(trial));
    });
  }
  writers.clear();
  EXPECT_EQ(Trials().size(), 800);
}

TEST(JournalFormatTest, AFormatOneFailureAtAnotherShapeGetsThatShape) {
  JournalContents contents = {.sections = {{.format = 1}}};
  const std::string line = JournalLine(
      Trial{.status = TrialStatus::kWrongOutput,
            .reason = "at m=3 n=63, which shares this shape's bucket: y[62] was never written",
            .reference = "mixed"});
  ReadJournalLine(absl::StripAsciiWhitespace(line), contents);
  EXPECT_EQ(contents.trials.at(0).failed_shape, (Bindings{{"m", 3}, {"n", 63}}));
  EXPECT_EQ(contents.trials.at(0).reference, "");
}

}  // namespace
}  // namespace hone
