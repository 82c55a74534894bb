#include <bit>
#include <cmath>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/cache/binary_cache.h"
#include "hone/cache/journal.h"
#include "hone/cache/tuner_cache.h"
#include "hone/keys/quoting.h"
#include "hone/keys/reduce_key.h"
#include "hone/space/rng.h"
#include "hone/tests/support/awkward_texts.h"
#include "hone/tests/support/testing.h"
#include "hone/util/errors.h"
#include "hone/util/files.h"
#include "tests/fuzz/targets.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

std::map<fs::path, std::string> Seeds(const std::string& target) {
  std::map<fs::path, std::string> seeds;
  for (const fs::path& path : fs::directory_iterator("tests/fuzz/seeds/" + target)) {
    seeds[path] = ReadFile(path, 1 << 20).value();
  }
  return seeds;
}

TEST(FuzzTest, EachSeedIsTakenOrRefusedAsItsNameSays) {
  for (const auto& [name, target] : FuzzTargets()) {
    for (const auto& [path, bytes] : Seeds(name)) {
      const absl::Status status = target(bytes);
      EXPECT_TRUE(path.filename().string().starts_with("bad_") ? IsBadInput(status) : status.ok())
          << path << ": " << status;
    }
  }
}

TEST(FuzzTest, MangledSeedsBreakNoPromise) {
  for (const auto& [name, target] : FuzzTargets()) {
    for (const auto& [path, seed] : Seeds(name)) {
      Rng rng(1);
      for (int round = 0; round < 25; ++round) {
        const size_t from = rng.Below(seed.size());
        const size_t to = rng.Below(seed.size());
        const std::string piece = seed.substr(from, rng.Below(8));
        const std::string bytes = std::string(seed).replace(to, rng.Below(8), piece);
        const absl::Status status = target(bytes);
        ASSERT_TRUE(status.ok() || IsBadInput(status)) << path << ": " << status << Quoted(bytes);
      }
    }
  }
}

class RoundTripTest : public testing::Test {
 protected:
  static constexpr int kRounds = 40;

  std::string Text() {
    static const std::vector<std::string> kPieces = {
        "",  "a",  "4",  "1,024", "0.5", "true", " ", "'",      "\"",      "=",      "-",
        ";", "\t", "\n", "\\",    "]",   "NaN",  "é", "status", "samples", "time_ms"};
    static const std::vector<std::string> kAwkward = AwkwardTexts();
    const std::vector<std::string>& pieces = any_bytes_ && rng_.Below(4) == 0 ? kAwkward : kPieces;
    std::string text = pieces[rng_.Below(pieces.size())].substr(0, 256);
    return rng_.Below(3) == 0 ? text += Text() : text;
  }
  int64_t Integer() {
    const auto bits = static_cast<int64_t>(rng_.Below(SIZE_MAX));
    return bits >> rng_.Below(64);
  }
  double Time() {
    const double fraction = 1 + rng_.Uniform();
    return std::ldexp(fraction, static_cast<int>(rng_.Below(60)) - 30);
  }
  Value AnyValue() {
    const size_t kind = rng_.Below(5);
    if (kind == 0) return Integer();
    if (kind == 1) return rng_.Below(2) == 0;
    if (kind == 2) return static_cast<double>(Integer());
    const auto real = std::bit_cast<double>(rng_.Below(SIZE_MAX));
    return kind == 3 && std::isfinite(real) ? Value(real) : Value(Text());
  }
  Bindings AnyConfig() {
    Bindings config;
    for (size_t i = rng_.Below(4); i > 0; --i) config[Text()] = AnyValue();
    return config;
  }
  Trial AnyTrial() {
    Trial trial = {
        .config = AnyConfig(), .compile_ms = Time(), .measure_ms = Time(), .elapsed_s = Time()};
    if (rng_.Below(2) == 0) {
      trial.status = static_cast<TrialStatus>(1 + rng_.Below(6));
      trial.reason = Text();
    } else {
      trial.time_ms = Time();
      trial.margin_ms = Time();
      trial.samples = static_cast<int>(rng_.Below(1000));
    }
    return trial;
  }
  AdapterKey AnyAdapter() { return {static_cast<Api>(rng_.Below(2)), Text(), Text(), Text()}; }
  ShapeKey AnyShape() {
    ShapeKey shape;
    for (const auto& [name, value] : AnyConfig()) {
      value.AsInteger() ? shape.AddBucketed(name, *value.AsInteger())
                        : shape.AddExact(name, value.ToString());
    }
    return shape;
  }

  Rng rng_{1};
  bool any_bytes_ = true;
};

template <typename Key>
bool ParsesBack(const Key& key) {
  const absl::StatusOr<Key> again = Key::Parse(key.ToString());
  return again.ok() && *again == key;
}

TEST_F(RoundTripTest, KeysParseBack) {
  for (int round = 0; round < kRounds; ++round) {
    EXPECT_PRED1(ParsesBack<AdapterKey>, AnyAdapter());
    EXPECT_PRED1(ParsesBack<ShapeKey>, AnyShape());
    const ReduceDimAutotuneKey key = {
        Integer(), {Text(), Text(), Text(), round % 2 == 0, Integer(), Integer()}};
    EXPECT_PRED1(ParsesBack<ReduceDimAutotuneKey>, key);
  }
}

TEST_F(RoundTripTest, DecisionsComeBackFromAWrittenAndAnEditedFile) {
  TunerCache cache;
  cache.set_adapter(AnyAdapter());
  std::map<std::pair<TunerProgramKey, ShapeKey>, Decision> decisions;
  for (int round = 0; round < kRounds; ++round) {
    const std::pair key{TunerProgramKey(Text()), AnyShape()};
    decisions[key] = {Text(), {AnyConfig(), Time()}, {{AnyConfig(), Time()}}};
    cache.SetDecision(key.first, key.second, decisions[key]);
    cache.Set(Text(), {static_cast<uint32_t>(Integer()), 1, 2});
  }
  for (const char* edit : {"", "# edited"}) {
    ASSERT_OK_AND_ASSIGN(const TunerCache again, TunerCache::Parse(cache.ToString() + edit));
    EXPECT_EQ(again.ToString(), cache.ToString());
    for (const auto& [key, decision] : decisions)
      EXPECT_TRUE(again.GetDecision(key.first, key.second) == decision) << key.first;
  }
}

TEST_F(RoundTripTest, AJournalGivesBackWhatWasAppended) {
  const fs::path path = NewFolder() / "journal";
  JournalContents written = {{Text(), Text(), AnyAdapter(), AnyConfig()}};
  ASSERT_OK_AND_ASSIGN(const std::unique_ptr<Journal> journal, Journal::Open(path, written.header));
  for (int round = 0; round < kRounds; ++round) {
    ASSERT_OK(journal->Append(written.trials.emplace_back(AnyTrial())));
    const FinalRanking verdict = {Text(),       Text(), Text(),        Time(),
                                  {AnyTrial()}, round,  {AnyConfig()}, AnyConfig()};
    ASSERT_OK(journal->Append(written.finals.emplace_back(verdict)));
  }
  ASSERT_OK_AND_ASSIGN(const JournalContents read, Journal::Read(path));
  EXPECT_TRUE(read.header == written.header);
  EXPECT_TRUE(read.trials == written.trials);
  EXPECT_TRUE(read.finals == written.finals);
}

TEST_F(RoundTripTest, ExportedTrialsReadBack) {
  any_bytes_ = false;
  for (int round = 0; round < 5 * kRounds; ++round) {
    std::vector<Trial> trials = {AnyTrial(), AnyTrial()};
    if (trials[0].config == trials[1].config) trials.pop_back();
    ASSERT_OK(CheckExports(trials));
  }
}

TEST_F(RoundTripTest, BinariesComeBack) {
  const BinaryCache cache(NewFolder());
  for (int round = 0; round < 10; ++round) {
    const AdapterKey adapter = AnyAdapter();
    const std::string fingerprint = Text();
    const std::string binary = Text();
    ASSERT_OK(cache.Put(adapter, fingerprint, binary));
    EXPECT_EQ(cache.Get(adapter, fingerprint), binary);
  }
}

}  // namespace
}  // namespace hone
