#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "hone/bench/output/result_formats.h"
#include "hone/cache/recording.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem_keys.h"
#include "hone/problem/t1_file.h"
#include "hone/space/space.h"
#include "hone/tests/support/testing.h"
#include "hone/util/files.h"
#include "hone/util/json.h"

namespace hone {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using Edits = std::map<std::string, std::string>;

constexpr std::string_view kT1 = R"json({
  "ConfigurationSpace": {
    "TuningParameters": [
      {"Name": "block_size_x", "Type": "int", "Values": "[2**i for i in range(4, 7)]", "Default": [32]},
      {"Name": "tile", "Type": "uint", "Values": "[1] + list(range(2, 4))", "Default": 1}],
    "Conditions": [{"Parameters": ["wrong"], "Expression": "32 <= block_size_x * tile <= 128"}]},
  "KernelSpecification": {
    "Language": "OpenCL", "KernelName": "k", "KernelFile": "k.cl",
    "LocalSize": {"X": "block_size_x", "Y": "2"}, "GlobalSize": {"X": "960 // tile", "Y": "8"},
    "Arguments": [
      {"Name": "out", "Type": "float", "MemoryType": "Vector", "Size": 3, "FillValue": 0.0},
      {"Type": "float4", "MemoryType": "Vector", "AccessType": "ReadOnly", "Size": "5 + max(tile)",
       "FillType": "Random", "FillValue": 40},
      {"Type": "int32", "MemoryType": "Scalar", "FillValue": 7}]}})json";

class T1Test : public testing::Test {
 protected:
  // `top` and `kernel` are further members.
  static Edits With(std::string_view top, std::string_view kernel = "") {
    return {{R"("KernelSpecification": {)",
             absl::StrCat(top, top.empty() ? "" : ",", R"("KernelSpecification": {)", kernel,
                          kernel.empty() ? "" : ",")}};
  }

  static Edits AsCuda(Edits edits = {}) {
    edits["OpenCL"] = "CUDA";
    return edits;
  }

  FileReader Files(const Edits& edits) {
    files_["a/p.json"] = absl::StrReplaceAll(kT1, edits);
    return [this](const std::filesystem::path& path, size_t) -> absl::StatusOr<std::string> {
      if (files_.contains(path)) return files_.at(path);
      return absl::NotFoundError(path.string() + ": missing");
    };
  }
  absl::StatusOr<T1Problem> Read(const Edits& edits = {}, const Bindings& shape = {}) {
    return ReadT1Problem("a/p.json", shape, Files(edits));
  }
  absl::StatusOr<Plan> PlanOf(const Edits& edits, const Bindings& shape = {}) {
    HONE_ASSIGN_OR_RETURN(const T1Problem file, Read(edits, shape));
    return Lower(file.problem, file.problem.Apis().front(), Constants(file.problem.shape, {}),
                 {{"block_size_x", 32}, {"tile", 3}});
  }

  std::map<std::string, std::string> files_ = {{"a/k.cl", "#if kernel_tuner\nblock_size_y"}};
};

TEST_F(T1Test, KttsGlobalSizeCountsThreadsOrGroups) {
  ASSERT_OK_AND_ASSIGN(Plan plan, PlanOf({}));
  EXPECT_THAT(plan.launches[0].local, ElementsAre(32, 2, 1));
  EXPECT_THAT(plan.launches[0].groups, ElementsAre(10, 4, 1));
  EXPECT_THAT(plan.arguments, ElementsAre(3 * 4, 8 * 16, 7));
  ASSERT_OK_AND_ASSIGN(plan, PlanOf(With("", R"("GlobalSizeType": "cuda")")));
  EXPECT_THAT(plan.launches[0].groups, ElementsAre(320, 8, 1));
}

TEST_F(T1Test, KernelTunersSizesIgnoreTheGlobalSizeAndDefineItsMacros) {
  Edits edits = With("", R"("ProblemSize": [1000, 9], "GridDivX": ["block_size_x", "tile"])");
  edits[R"("Size": 3)"] = R"("Size": "ProblemSize[0] * ProblemSize[1]")";
  ASSERT_OK_AND_ASSIGN(Plan plan, PlanOf(edits));
  EXPECT_THAT(plan.launches[0].groups, ElementsAre(11, 5, 1));
  EXPECT_THAT(plan.launches[0].definitions, Contains(Pair("kernel_tuner", "1")));
  EXPECT_THAT(plan.launches[0].definitions, Contains(Pair("block_size_y", "2")));
  ASSERT_OK_AND_ASSIGN(plan, PlanOf(edits, {{"ProblemSizeX", 96}}));
  EXPECT_EQ(plan.arguments[0], 96 * 9 * 4);
  ASSERT_OK_AND_ASSIGN(plan, PlanOf(With("", R"("ProblemSize": 1000)")));
  EXPECT_THAT(plan.launches[0].groups, ElementsAre(32, 1, 1));
}

TEST_F(T1Test, EachOfKernelTunersNamesForCudaGivesACudaSource) {
  files_["a/k.cl"] = "#include <cuda_fp16.h>\n";
  for (const char* language : {"CUDA", "cupy", "NVCUDA"}) {
    ASSERT_OK_AND_ASSIGN(const T1Problem file, Read({{"OpenCL", language}}));
    ASSERT_THAT(file.problem.Apis(), ElementsAre(Api::kCuda));
    EXPECT_THAT(*file.problem.launches[0].sources.at(Api::kCuda).code,
                HasSubstr("#include <cuda_fp16.h>"));
  }
}

TEST_F(T1Test, CudasGlobalSizeCountsGroupsUnlessItsTypeIsOpenCl) {
  ASSERT_OK_AND_ASSIGN(Plan plan, PlanOf({{"OpenCL", "CuPy"}}));
  EXPECT_THAT(plan.launches[0].groups, ElementsAre(320, 8, 1));
  ASSERT_OK_AND_ASSIGN(plan, PlanOf(AsCuda(With("", R"("GlobalSizeType": "OpenCL")"))));
  EXPECT_THAT(plan.launches[0].groups, ElementsAre(10, 4, 1));
}

TEST_F(T1Test, ConstantMemoryIsASymbolInCudaOnly) {
  const Edits constant = {{R"("AccessType": "ReadOnly")", R"("Name": "w", "MemType": "Constant")"}};
  ASSERT_OK_AND_ASSIGN(T1Problem file, Read(AsCuda(constant)));
  EXPECT_FALSE(file.problem.arguments[0].binding.is_symbol);
  EXPECT_TRUE(file.problem.arguments[1].binding.is_symbol);
  EXPECT_EQ(file.problem.arguments[1].access, Access::kRead);
  ASSERT_OK_AND_ASSIGN(file, Read(constant));
  EXPECT_FALSE(file.problem.arguments[1].binding.is_symbol);
}

TEST_F(T1Test, ASymbolIsOneNumberUnlessItHasASize) {
  ASSERT_OK_AND_ASSIGN(Plan plan, PlanOf(AsCuda({{R"("Scalar")", R"("Symbol", "Name": "s")"}})));
  EXPECT_TRUE(plan.launches[0].declared[2].binding.is_symbol);
  EXPECT_EQ(plan.launches[0].declared[2].kind, DeclaredArgument::Kind::kScalar);
  ASSERT_OK_AND_ASSIGN(plan,
                       PlanOf(AsCuda({{R"("Scalar")", R"("Symbol", "Name": "s", "Size": 5)"}})));
  EXPECT_TRUE(plan.launches[0].declared[2].binding.is_symbol);
  EXPECT_EQ(plan.arguments[2], 5 * 4);
}

TEST_F(T1Test, SharedMemoryIsALastArgumentOfSoManyBytes) {
  ASSERT_OK_AND_ASSIGN(Plan plan, PlanOf(AsCuda(With("", R"("SharedMemory": "100 * tile")"))));
  EXPECT_THAT(plan.arguments, ElementsAre(3 * 4, 8 * 16, 7, 300));
  EXPECT_EQ(plan.launches[0].declared.back().kind, DeclaredArgument::Kind::kLocalMemory);
  ASSERT_OK_AND_ASSIGN(plan, PlanOf(AsCuda(With("", R"("SharedMemory": 0)"))));
  EXPECT_EQ(plan.arguments.size(), 3);
}

TEST_F(T1Test, ATemplatesArgumentsComeInItsNameOrInKttsList) {
  ASSERT_OK_AND_ASSIGN(Plan plan,
                       PlanOf(AsCuda(With("", R"("KernelTypeNames": ["float", "int"])"))));
  EXPECT_EQ(plan.launches[0].entry, "k<float, int>");
  Edits edits = AsCuda(With("", R"("ProblemSize": 1000)"));
  edits[R"("k",)"] = R"("k<tile, block_size_z>",)";
  ASSERT_OK_AND_ASSIGN(plan, PlanOf(edits));
  EXPECT_EQ(plan.launches[0].entry, "k<tile, block_size_z>");
  EXPECT_THAT(plan.launches[0].definitions, Contains(Pair("block_size_z", "1")));
}

TEST_F(T1Test, AHipProblemWithNoKernelFileIsCountedButNotTuned) {
  files_.clear();
  const Edits hip = {{"OpenCL", "HIP"}};
  ASSERT_OK_AND_ASSIGN(const Problem problem, ReadT1Space("a/p.json", {}, Files(hip)));
  ASSERT_OK_AND_ASSIGN(const Space space, Space::Create(problem.space, {}));
  EXPECT_EQ(space.cartesian_size(), 9);
  EXPECT_EQ(space.size(), 7);
  EXPECT_THAT(Read(hip), FailsWith("the language HIP is not supported"));
  EXPECT_THAT(Read(), FailsWith("a/k.cl: missing"));
}

TEST_F(T1Test, WhatCannotBeFollowedIsAnErrorThatNamesItsPlace) {
  const std::pair<Edits, const char*> cases[] = {
      {{{"Conditions", "Condition"}}, "unknown key Condition (did you mean Conditions?)"},
      {{{"AccessType", "AccesType"}}, "Arguments[1]: unknown key AccesType (did you mean Access"},
      {{{"Random", "Script"}}, "Arguments[1].FillType: Script is not supported"},
      {{{"Scalar", "Symbol"}}, "only CUDA has symbols"},
      {{{"float4", "custom"}}, "custom types are not supported"},
      {{{R"("Size": 3)", R"("Size": 3, "Size": 4)"}}, "Size is given twice"},
      {{{"* tile <=", "* tiles <="}}, "did you mean tile?"},
      {{{"7}]}}", "7},]}}"}}, "line 14"},
      {With("", R"("SharedMemory": 64)"), "SharedMemory"},
      {With("", R"("KernelTypeNames": ["float"])"), "only CUDA has templates"},
      {AsCuda({{"Scalar", "Symbol"}}), "Arguments[2]: a symbol needs the Name of its variable"},
      {AsCuda({{R"("Size": 3)", R"("Size": 3, "MemType": "Constant", "Output": 1)"}}),
       "Arguments[0]: a symbol can only be an input"},
      {With("", R"("SimulationInput": "old")"), "bench replay"},
      {With("", R"("GridDivX": ["tile"])"), "need a ProblemSize"},
      {With(R"("Budget": [{"Type": "ConfigurationFraction", "BudgetValue": 50}])"), "at most 1"},
  };
  for (const auto& [edits, message] : cases) EXPECT_THAT(Read(edits), FailsWith(message));
}

TEST_F(T1Test, AKeyThatChangesNoResultIsANote) {
  Edits edits = With(R"("verification": {}, "General": {"BenchmarksPath": "here"})",
                     R"("BenchmarkPath": "here", "SharedMemoryOriginal": "4 * tile")");
  edits[R"("Size": 3)"] = R"("Size": 3, "TypeSize": 1, "Comment": "the result")";
  ASSERT_OK_AND_ASSIGN(const T1Problem file, Read(edits));
  EXPECT_THAT(
      file.settings.notes,
      ElementsAre(HasSubstr("does not use the key verification"), HasSubstr("BenchmarksPath"),
                  HasSubstr("BenchmarkPath"), HasSubstr("SharedMemoryOriginal"),
                  HasSubstr("Arguments[0]: hone does not use the key Comment"),
                  HasSubstr("a float has 4 bytes")));
  EXPECT_EQ(ProgramKey(file.problem, Api::kOpenCl), ProgramKey(Read()->problem, Api::kOpenCl));
}

TEST_F(T1Test, NoArgumentKeepsASpaceFromBeingCounted) {
  EXPECT_OK(ReadT1Space("a/p.json", {}, Files({{"float4", "quaternion"}, {"Scalar", "Texture"}})));
}

TEST_F(T1Test, ExpressionsCannotMultiplyAParametersValuesWithoutEnd) {
  std::string sum = "0";
  for (int i = 0; i < 150; ++i) sum += " + max(tile)";
  EXPECT_THAT(
      Read({{"[1] +", "[1" + std::string(10'000, ' ') + "] +"}, {"<= 128", "<= " + sum}}),
      FailsWith(
          "Conditions[0].Expression: with ProblemSize and the parameters' values written out"));
}

TEST_F(T1Test, TheSearchAndTheTightestBudgetsAreKept) {
  ASSERT_OK_AND_ASSIGN(T1Problem file, Read(With(R"(
      "Search": {"Name": "genetic_algorithm", "Attributes": [{"Name": "popsize", "Value": "5"}]},
      "Budget": [{"Type": "ConfigurationCount", "BudgetValue": 6},
                 {"Type": "ConfigurationFraction", "BudgetValue": 0.5},
                 {"Type": "TuningDuration", "BudgetValue": 60}])",
                                                 R"("Device": {"DeviceId": 1})")));
  ASSERT_OK(file.settings.strategy);
  EXPECT_EQ(file.settings.strategy->name, "genetic");
  EXPECT_EQ(file.settings.strategy->population, 5);
  EXPECT_EQ(file.settings.max_trials, 4);
  EXPECT_EQ(file.settings.max_seconds, 60);
  EXPECT_EQ(file.settings.device.value_or(""), "opencl:1");
  ASSERT_OK_AND_ASSIGN(file, Read(With(R"("Search": {"Name": "MCMC"})")));
  EXPECT_THAT(file.settings.strategy, FailsWith("MCMC is not supported"));
}

TEST_F(T1Test, AReferenceBecomesExpectedElementsWithItsTolerance) {
  ASSERT_OK_AND_ASSIGN(const T1Problem file, Read(With("", R"("ReferenceArguments": [
      {"Name": "r", "TargetName": "out", "FillType": "Generator", "DataSource": "i / 2",
       "ValidationMethod": "SideBySideComparison", "ValidationThreshold": 0.25}])")));
  const Argument& out = file.problem.arguments[0];
  std::array<float, 3> expected;
  ASSERT_EQ(out.expected->size(), sizeof(expected));
  std::memcpy(expected.data(), out.expected->data(), sizeof(expected));
  EXPECT_THAT(expected, ElementsAre(0, 0.5, 1));
  EXPECT_EQ(out.tolerance.relative, 0);
  EXPECT_EQ(out.tolerance.absolute, 0.25);
}

TEST_F(T1Test, AnImpossibleDefaultIsDroppedWithANote) {
  ASSERT_OK_AND_ASSIGN(T1Problem file, Read({{R"("Default": 1)", R"("Default": 9)"}}));
  EXPECT_EQ(ToString(file.problem.defaults), "block_size_x=32");
  EXPECT_THAT(file.settings.notes, ElementsAre(HasSubstr("Default of tile")));
  ASSERT_OK_AND_ASSIGN(file, Read({{"[32]", "16"}}));
  EXPECT_TRUE(file.problem.defaults.empty());
  EXPECT_THAT(file.settings.notes, ElementsAre(HasSubstr("break a condition")));
}

TEST_F(T1Test, AByteOrderMarkCrlfAndLetterCaseChangeNothing) {
  ASSERT_OK_AND_ASSIGN(const Plan plan, PlanOf({{"{\n  \"Conf", "\xEF\xBB\xBF\r\n{\"Conf"},
                                                {"\n", "\r\n\r\n"},
                                                {"float4", "Float4"},
                                                {"Vector", "vector"},
                                                {"OpenCL", "opencl"}}));
  EXPECT_THAT(plan.arguments, ElementsAre(3 * 4, 8 * 16, 7));
}

absl::StatusOr<std::vector<Trial>> Recorded(std::string_view text,
                                            RecordingDetails* details = nullptr) {
  static const std::filesystem::path path = NewFolder() / "recording";
  const FileDescriptor file(creat(path.c_str(), 0600));
  HONE_RETURN_IF_ERROR(WriteAll(file.get(), text));
  return ReadRecording(path, details);
}

std::vector<std::string> Outcomes(const std::vector<Trial>& trials) {
  std::vector<std::string> lines;
  for (const Trial& trial : trials) {
    lines.push_back(
        absl::StrCat(ToString(trial.config), " ", StatusName(trial.status), " ", trial.time_ms));
  }
  return lines;
}

TEST(RecordingTest, T4IsReadAsToolsReallyWriteIt) {
  const std::string text = R"({"metadata": {"timeunit": "microseconds"}, "results": [
    {"configuration": {"a": 1}, "times": {"compilation": 3000}, "invalidity": "correct",
     "correctness": 1, "measurements": [{"name": "time", "value": 500, "unit": ""}]},
    {"configuration": {"a": 2.0}, "times": {"runtimes": [100, "300"]}, "invalidity": "correct"},
    {"configuration": {"a": 3}, "invalidity": "correct",
     "measurements": [{"name": "time", "value": 2, "unit": "miliseconds"}]},
    {"configuration": {"a": 4}, "invalidity": "compile",
     "measurements": [{"name": "time", "value": "CompilationFailedConfig"}]},
    {"configuration": {"a": 5}, "times": {"runtimes": [1]}, "invalidity": "correct", "correctness": 0},
    {"configuration": {"a": 6}, "invalidity": "constraints"}]})";
  ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials, Recorded(text));
  EXPECT_THAT(Outcomes(trials), ElementsAre("a=1 ok 0.5", "a=2 ok 0.2", "a=3 ok 2",
                                            "a=4 compile_failed 0", "a=5 wrong_output 0"));
  EXPECT_DOUBLE_EQ(trials[0].compile_ms, 3);
  EXPECT_THAT(Recorded(absl::StrReplaceAll(text, {{"microseconds", "ticks"}})),
              FailsWith("unknown unit of time \"ticks\""));
  EXPECT_THAT(Recorded(text.substr(0, 300)), FailsWith("not valid JSON"));
  EXPECT_THAT(Recorded(kT1), FailsWith("is a T1 problem"));
}

TEST(RecordingTest, T4sTimeIsItsObjectiveInThatObjectivesUnit) {
  ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials, Recorded(R"({"results": [
    {"configuration": {"a": 1}, "objectives": ["Energy", "TotalDuration"], "invalidity": "correct",
     "times": {"compilation_time": 3000, "runtimes": [500]},
     "measurements": [{"name": "Energy", "value": 7, "unit": "J"},
                      {"name": "TotalDuration", "value": 500, "unit": "Microseconds"}]},
    {"configuration": {"a": 2}, "invalidity": "correct", "times": {"compilation_time": 3, "runtimes": [2000]},
     "measurements": [{"name": "time", "value": 2, "unit": "s"}]}]})"));
  EXPECT_THAT(Outcomes(trials), ElementsAre("a=1 ok 0.5", "a=2 ok 2000"));
  EXPECT_THAT(trials[0].measurements, ElementsAre(Pair("Energy", 7)));
  for (const Trial& trial : trials) EXPECT_DOUBLE_EQ(trial.compile_ms, 3);
}

TEST(RecordingTest, KttsJsonIsReadInItsUnitWithItsStatusesAndCounters) {
  RecordingDetails details;
  ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials, Recorded(R"({"Results": [
    {"KernelName": "k", "Status": "Ok", "TotalDuration": 250000, "CompilationOverhead": 2e6,
     "Configuration": [{"Name": "G", "Value": 64, "ValueType": "UnsignedInt"}],
     "ComputationResults": [{"Duration": 250000, "CompilationData": {"RegistersCount": 12},
                             "ProfilingData": {"Counters": [{"Name": "sm__warps", "Value": 3.5}]}}]},
    {"Status": "Ok", "ExtraDuration": 1e6, "Configuration": [{"Name": "G", "IsDouble": true, "Value": 0.5}],
     "ComputationResults": [{"Duration": 1e6}, {"Duration": 2e6}]},
    {"Status": "ValidationFailed", "TotalDuration": 9, "Configuration": [{"Name": "G", "Value": 1}]},
    {"Status": "CompilationFailed", "Configuration": [{"Name": "G", "Value": 2}]},
    {"Status": "DeviceLimitsExceeded", "Configuration": [{"Name": "G", "Value": 3}]}],
    "Metadata": {"ComputeApi": "OpenCL", "Device": "Acme", "TimeUnit": "Nanoseconds"}})",
                                                                 &details));
  EXPECT_THAT(Outcomes(trials), ElementsAre("G=64 ok 0.25", "G=0.5 ok 4", "G=1 wrong_output 0",
                                            "G=2 compile_failed 0", "G=3 launch_failed 0"));
  EXPECT_DOUBLE_EQ(trials[0].compile_ms, 2);
  EXPECT_THAT(trials[0].measurements,
              ElementsAre(Pair("RegistersCount", 12), Pair("sm__warps", 3.5)));
  EXPECT_EQ(details.problem + details.device + details.api, "kAcmeOpenCL");
}

TEST(RecordingTest, KttsTablesAreReadWithoutTakingCountersForParameters) {
  for (const char* counter : {"dram__sectors_read.sum", "achieved_occupancy", "Registers count"}) {
    ASSERT_OK_AND_ASSIGN(
        const std::vector<Trial> trials,
        Recorded(
            absl::StrCat("Kernel name,Computation duration (us),Global size,Local size,G,use_soa,",
                         counter, ",other\nk,500,1024,32,32,1,7,8\nk,250,1024,64,64,1,9,10\n")));
    EXPECT_THAT(Outcomes(trials), ElementsAre("G=32 use_soa=1 ok 0.5", "G=64 use_soa=1 ok 0.25"));
    EXPECT_THAT(trials[1].measurements, Contains(Pair(counter, 9)));
  }
  ASSERT_OK_AND_ASSIGN(
      const std::vector<Trial> trials,
      Recorded("sep=;\nKernel name;Total duration (ms);Kernel duration (ms);Global size 0;Local "
               "size 0;G\n"
               "k;2,5;2;1024;32;32,0\n\nKernel name;Status;Global size 0;Local size 0;G\n"
               "k;Results differ;1024;64;64\nk;CL_OUT_OF_RESOURCES;1024;128;128\n"));
  EXPECT_THAT(Outcomes(trials),
              ElementsAre("G=32 ok 2.5", "G=64 wrong_output 0", "G=128 launch_failed 0"));
}

TEST(RecordingTest, NoneAndADictAreValuesLikeAnyOther) {
  ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials,
                       Recorded(R"({"tune_params_keys": ["a"], "cache": {
    "1": {"a": null, "time": 1}, "2": {"a": {"x": [1, null], "y": "z"}, "time": 2}}})"));
  EXPECT_THAT(Outcomes(trials), ElementsAre("a=None ok 1", "a={'x': [1, None], 'y': 'z'} ok 2"));
}

TEST(RecordingTest, OneOddRowCostsOnlyItselfInEveryFormat) {
  const auto t4 = [](std::string_view config, std::string_view outcome) {
    return absl::StrCat(R"({"times": {"runtimes": [1]}, "configuration": )", config,
                        R"(, "invalidity": ")", outcome, R"("})");
  };
  const auto results = [&](const std::string& odd) {
    return absl::StrCat(R"({"results": [)", odd, ",", t4(R"({"a": 1})", "correct"), ",",
                        t4(R"({"a": 2})", "correct"), "]}");
  };
  for (const std::string& text : std::vector<std::string>{
           results("7"), results(t4(R"({"a": 3})", "melted")),
           results(t4(R"({"b": 3})", "correct")),
           R"({"tune_params_keys": ["a"], "cache": {"0": {"a": 0, "time": NaN}, "": {"time": 1},
               "1": {"a": 1, "time": 1}, "2": {"a": 2, "time": 1}}})",
           "a,time_ms\n1,1\n3,fast\n2,1\n", "a,time_ms\n1,1\n2,1\nmean,of,all\n",
           "a,time_ms\n1,1\n2,1\n\"3,1\n",
           "Kernel name,Computation duration (ms),a\nk,1,1\nk,nan,3\nk,1,2\nk,1"}) {
    ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials, Recorded(text));
    EXPECT_THAT(Outcomes(trials), ElementsAre("a=1 ok 1", "a=2 ok 1")) << text;
  }
  EXPECT_THAT(Recorded("a,time_ms\n1,1\n2,1,5\n3,2,5\n"), FailsWith(":3: 3 fields"));
}

TEST(RecordingTest, AKernelTunerCacheThatIsCutAnywhereKeepsItsWholeLines) {
  const std::string text = R"({"device_name": "Acme", "tune_params_keys": ["a"], "cache": {
"1": {"a": 1, "time": 1.25, "times": [1, 1.5], "GFLOP/s": Infinity},
"2": {"a": 2, "time": "RuntimeFailedConfig"},
"3": {"a": 3, "__error__": "CompilationFailedConfig"},
"4": {"a": "4", "time": "20.5"}}
})";
  const std::vector<std::string> all = {"a=1 ok 1.25", "a=2 launch_failed 0",
                                        "a=3 compile_failed 0", "a=4 ok 20.5"};
  for (size_t length = text.find('}') + 1; length <= text.size(); ++length) {
    const std::string_view cut = std::string_view(text).substr(0, length);
    RecordingDetails details;
    ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials, Recorded(cut, &details));
    const auto whole = std::min(std::ranges::count(cut, '}'), std::ssize(all));
    EXPECT_EQ(Outcomes(trials), std::vector(all.begin(), all.begin() + whole)) << cut;
    EXPECT_EQ(details.device, "Acme");
  }
  EXPECT_THAT(Recorded(absl::StrReplaceAll(text, {{"\"3\":", "\"3\""}})), FailsWith("line 4"));
}

TEST(RecordingTest, WhatAFileSaysAboutItsEntriesMayFollowThem) {
  ASSERT_OK_AND_ASSIGN(
      std::vector<Trial> trials,
      Recorded(R"({"cache": {"1": {"a": 1, "time": 2}}, "tune_params_keys": ["a"]})"));
  EXPECT_THAT(Outcomes(trials), ElementsAre("a=1 ok 2"));
  ASSERT_OK_AND_ASSIGN(trials, Recorded(R"({"results": [{"configuration": {"a": 1},
      "times": {"runtimes": [2]}, "invalidity": "correct"}], "metadata": {"timeunit": "s"}})"));
  EXPECT_THAT(Outcomes(trials), ElementsAre("a=1 ok 2000"));
}

TEST(RecordingTest, ATablePastALimitNamesIt) {
  std::string header;
  for (int i = 0; i < 250; ++i) absl::StrAppend(&header, "p", i, ",");
  std::string rows;
  for (int i = 0; i <= 200'000; ++i) rows += "1\n";
  EXPECT_THAT(Recorded(header + "time_ms\n" + rows),
              FailsWith("limit of 200000 for 250 parameters"));
  EXPECT_THAT(Recorded(std::string(2000, ',') + "time_ms\n"),
              FailsWith(":1: more columns than the limit"));
  EXPECT_THAT(Recorded(std::string(300, 'a') + ",time_ms\n"), FailsWith("limit of 256 bytes"));
}

TEST(JsonTest, ItemsThatASinkTakesStayOutOfTheTree) {
  std::string offered;
  const JsonDocument document =
      ParseJson(R"({"a": [1, [2]], "b": {"c": 3, "d": 4}})",
                [&](const Json& root, std::string_view key, const Json& item) {
                  absl::StrAppend(&offered, root.members().back().key, key,
                                  item.As<Value>()->ToString(), " ");
                  return key != "d";
                });
  EXPECT_EQ(offered, "a1 a[2] bc3 bd4 ");
  EXPECT_TRUE(document.root["a"].items().empty());
  ASSERT_EQ(document.root["b"].members().size(), 1);
  EXPECT_EQ(document.root["b"]["d"].number(), 4);
}

TEST(JsonTest, DeepNestingIsRefusedAndStringsKeepTheirNaN) {
  EXPECT_THAT(ParseJson(std::string(100'000, '[')).status, FailsWith("limit of 64"));
  EXPECT_EQ(ParseJson(R"({"a": NaN, "b": "\" NaN"})").root["b"].text(), "\" NaN");
  EXPECT_EQ(ParseJson("/* 5\" */ {\"a\": NaN, // \"\n \"b\": \"NaN\"}").root["b"].text(), "NaN");
}

hone::Run AwkwardRun() {
  return {
      {"p", "Acme", {{"n", 8}}},
      {{.config = {{"a", -1}, {"b", "=1+1"}}, .time_ms = 0.1, .margin_ms = 0.01, .elapsed_s = 2},
       {.config = {{"a", 2}, {"b", "x;\"y\", z"}},
        .status = TrialStatus::kOutOfBounds,
        .reason = "@line 1\nline 2",
        .compile_ms = 4,
        .elapsed_s = 3}}};
}

TEST(ExportTest, T4ReadsBackWithHonesOwnStatuses) {
  RecordingDetails details;
  ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials, Recorded(T4Text(AwkwardRun()), &details));
  EXPECT_EQ(trials, AwkwardRun().trials);
  EXPECT_EQ(details.shape, AwkwardRun().details.shape);
  const Json failure = ParseJson(T4Text(AwkwardRun())).root["results"].items().at(1);
  EXPECT_EQ(failure["invalidity"].text(), "correctness");
  EXPECT_EQ(failure["correctness"].number(), 0);
  EXPECT_EQ(failure["times"]["compilation_time"].number(), 4);
}

TEST(ExportTest, T4HasEveryMemberThatKttRequires) {
  hone::Run run = AwkwardRun();
  run.trials[0].measurements = {{"energy_j", 2}};
  run.trials[1].status = TrialStatus::kTimedOut;
  const Json file = ParseJson(T4Text(run)).root;
  for (const char* name : {"compute_api", "platform", "device", "timestamp", "timeunit"}) {
    EXPECT_NE(file["metadata"][name].get_if<std::string>(), nullptr) << name;
  }
  for (const Json& result : file["results"].items()) {
    EXPECT_NE(result["timestamp"].get_if<std::string>(), nullptr);
    EXPECT_TRUE(result["times"]["runtimes"].items().at(0).number());
    for (const char* name : {"compilation", "compilation_time", "framework", "validation"}) {
      EXPECT_TRUE(result["times"][name].number()) << name;
    }
  }
  EXPECT_EQ(file["results"].items().at(0)["measurements"].items().at(1)["type"].text(), "Double");
  EXPECT_EQ(file["results"].items().at(1)["invalidity"].text(), "runtime");
  EXPECT_EQ(Recorded(T4Text(run)).value(), run.trials);
}

TEST(ExportTest, CsvKeepsFormulasAsTextAndReadsBack) {
  const std::string text = CsvText(AwkwardRun());
  EXPECT_EQ(text,
            "a,b,time_ms,status,margin_ms,samples,compile_ms,bench_ms,elapsed_s,reason\n"
            "-1,'=1+1,0.1,ok,0.01,0,0.0,0.0,2.0,\n"
            "2,\"x;\"\"y\"\", z\",,out_of_bounds,,,4.0,0.0,3.0,\"'@line 1\nline 2\"\n");
  ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials, Recorded(text));
  EXPECT_EQ(trials, AwkwardRun().trials);
  EXPECT_EQ(Recorded(absl::StrReplaceAll(text, {{"reason", "Reason,note,"}})).value(), trials);
}

}  // namespace
}  // namespace hone
