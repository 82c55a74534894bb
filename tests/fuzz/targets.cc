#include "tests/fuzz/targets.h"

#include <sys/mman.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <span>

#include "absl/log/globals.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "hone/backends/source_text.h"
#include "hone/backends/vulkan/glsl_outline.h"
#include "hone/backends/vulkan/kernel_binary.h"
#include "hone/backends/vulkan/shader_compiler.h"
#include "hone/bench/output/result_formats.h"
#include "hone/cache/journal/journal_line.h"
#include "hone/cache/recording.h"
#include "hone/cache/tuner_cache.h"
#include "hone/keys/fingerprint.h"
#include "hone/keys/quoting.h"
#include "hone/keys/reduce_key.h"
#include "hone/problem/inputs.h"
#include "hone/problem/npy.h"
#include "hone/problem/npy_header.h"
#include "hone/problem/outline/outline_reader.h"
#include "hone/problem/outline/starter_file.h"
#include "hone/problem/plan.h"
#include "hone/problem/png_file.h"
#include "hone/problem/preprocessor/preprocessor.h"
#include "hone/problem/problem_file.h"
#include "hone/problem/problem_keys.h"
#include "hone/problem/t1_file.h"
#include "hone/space/navigator.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "hone/util/toml.h"
#include "spirv-tools/libspirv.hpp"
#include "xxhash.h"

#define PROMISE(...) HONE_RETURN_IF_ERROR(Promise(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__))

namespace hone {
namespace {

absl::Status Promise(bool kept, std::string_view text) {
  return kept ? absl::OkStatus() : absl::InternalError(absl::StrCat("broken: ", text));
}

// A file that holds the bytes until the next call.
std::string FileWith(std::string_view bytes) {
  static const FileDescriptor file(memfd_create("input", MFD_CLOEXEC));
  if (ftruncate(file.get(), 0) != 0 || pwrite(file.get(), bytes.data(), bytes.size(), 0) < 0)
    std::abort();
  return absl::StrCat("/proc/self/fd/", file.get());
}

// The bytes are the file "main", and then further files, each after a line "@@ NAME".
FileReader FilesIn(std::string_view bytes) {
  return [all = absl::StrCat("main\n", bytes)](const std::filesystem::path& path,
                                               size_t) -> absl::StatusOr<std::string> {
    for (std::string_view file : absl::StrSplit(all, "\n@@ ")) {
      if (absl::ConsumePrefix(&file, path.string() + "\n")) return std::string(file);
    }
    return absl::NotFoundError(path.string());
  };
}

// Tells 1 from 1.0 and true, as a macro does.
std::string Spelled(const Bindings& config) { return JournalLine(Trial{.config = config}); }

// Against trying every combination, which only a small space allows.
absl::Status CheckSpace(const SearchSpace& definition, const Bindings& constants,
                        std::vector<Bindings>& valid) {
  constexpr size_t kMostCombinations = 200;
  size_t combinations = 1;
  for (const Parameter& parameter : definition.parameters) {
    HONE_ASSIGN_OR_RETURN(const Value values, parameter.values.Evaluate(constants));
    if (const auto* list = values.get_if<Value::List>()) combinations *= list->size();
    if (combinations > kMostCombinations) return absl::InvalidArgumentError("too large to check");
  }
  HONE_ASSIGN_OR_RETURN(const Space space, Space::Create(definition, {constants}));
  for (size_t number = 0; number < static_cast<size_t>(space.cartesian_size()); ++number) {
    Config config(space.axes().size());
    for (size_t axis = config.size(), rest = number; axis-- > 0;) {
      config[axis] = rest % space.axes()[axis].values.size();
      rest /= space.axes()[axis].values.size();
    }
    const bool met = CheckConfig(definition, constants, space.Bind(config)).ok();
    PROMISE(space.Find(space.Bind(config)).has_value() == met);
    if (!met) continue;
    PROMISE(space[valid.size()] == config);
    valid.push_back(space.Bind(config));
  }
  PROMISE(space.size() == valid.size() && space.WhyEmpty().has_value() == valid.empty());
  if (!valid.empty()) Navigator(space).Quantities(space[0]);
  return absl::OkStatus();
}

absl::Status FuzzExpression(std::string_view bytes) {
  const Expression expression{std::string(bytes)};
  const Bindings constants = {{"x", 2.5}, {"s", "row"}, {"v", Value::List{4, 1, 8}}};
  std::vector<Bindings> valid;
  const absl::Status space =
      CheckSpace({{{"a", "[7, 0, 2**62]"}, {"b", "[-3, 0.5]"}}, {expression, "a != 0 or b < 0"}},
                 constants, valid);
  PROMISE(space.ok() || IsBadInput(space));
  Bindings variables = constants;
  variables.insert({{"a", 7}, {"b", -3}});
  HONE_ASSIGN_OR_RETURN(const Value value, expression.Evaluate(variables));
  const Expression literal = Expression::Literal(value);
  const absl::StatusOr<Value> again = literal.Evaluate({});
  PROMISE(again.ok() ? Spelled({{"", *again}}) == Spelled({{"", value}})
                     : absl::StrContains(again.status().message(), "the limit of"));
  return absl::OkStatus();
}

template <typename Key>
absl::Status CheckKey(std::string_view text, bool& parsed) {
  const absl::StatusOr<Key> key = Key::Parse(text);
  parsed |= key.ok();
  if (!key.ok()) return IsBadInput(key.status()) ? absl::OkStatus() : key.status();
  const absl::StatusOr<Key> again = Key::Parse(key->ToString());
  PROMISE(again.ok() && *again == *key);
  return absl::OkStatus();
}

absl::Status FuzzKey(std::string_view bytes) {
  const std::string quoted = Quoted(bytes);
  std::string_view rest = quoted;
  PROMISE(ConsumeQuoted(rest) == bytes && rest.empty() && !absl::StrContains(quoted, '\n'));
  const ShapeKey any = ShapeKey().AddExact(std::string(bytes), std::string(bytes));
  PROMISE(ShapeKey::Parse(any.ToString()).value_or(ShapeKey()) == any);
  bool parsed = false;
  HONE_RETURN_IF_ERROR(CheckKey<ShapeKey>(bytes, parsed));
  HONE_RETURN_IF_ERROR(CheckKey<AdapterKey>(bytes, parsed));
  HONE_RETURN_IF_ERROR(CheckKey<ReduceAutotuneKey>(bytes, parsed));
  HONE_RETURN_IF_ERROR(CheckKey<ReduceDimAutotuneKey>(bytes, parsed));
  return parsed ? absl::OkStatus() : absl::InvalidArgumentError("no key");
}

// All that tuning does with a problem before it needs a device.
absl::Status CheckProblem(const Problem& problem) {
  const Bindings constants = Constants(problem.shape, {});
  HONE_RETURN_IF_ERROR(CheckShape(problem, constants));
  for (const Argument& input : problem.arguments) {
    std::array<std::byte, 16> bytes;
    if (input.is_input() && !input.data) HONE_RETURN_IF_ERROR(FillInput(input, constants, bytes));
  }
  std::vector<Bindings> valid;
  HONE_RETURN_IF_ERROR(CheckSpace(problem.space, constants, valid));
  for (const Api api : problem.Apis()) {
    PROMISE(ProgramKey(problem, api).fingerprint() != ReferenceFingerprint(problem, api));
    HONE_RETURN_IF_ERROR(LowerReference(problem, api, constants).status());
    for (const Bindings& config : valid) {
      HONE_ASSIGN_OR_RETURN(const Plan plan, Lower(problem, api, constants, config));
      for (const PlannedLaunch& launch : plan.launches) {
        PROMISE(std::ranges::min(launch.local) > 0 && std::ranges::min(launch.groups) > 0);
        for (const size_t position : launch.arguments) PROMISE(position < problem.arguments.size());
      }
    }
  }
  return absl::OkStatus();
}

absl::Status FuzzProblem(std::string_view bytes) {
  HONE_ASSIGN_OR_RETURN(const Problem problem, ReadProblem("main", FilesIn(bytes)));
  return CheckProblem(problem);
}

absl::Status FuzzT1(std::string_view bytes) {
  HONE_ASSIGN_OR_RETURN(const Problem space, ReadT1Space("main", {}, FilesIn(bytes)));
  std::vector<Bindings> valid;
  HONE_RETURN_IF_ERROR(CheckSpace(space.space, Constants(space.shape, {}), valid));
  HONE_ASSIGN_OR_RETURN(const T1Problem file, ReadT1Problem("main", {}, FilesIn(bytes)));
  PROMISE(std::ranges::any_of(valid,
                              [&](const Bindings& config) {
                                return PlanFilter(file.problem.defaults).Admits(config);
                              }) ||
          valid.empty());
  return CheckProblem(file.problem);
}

absl::Status FuzzNpy(std::string_view bytes) {
  const RecordType record = {{{"d", ElementType::kFloat32}, {"qs", ElementType::kInt16, 3, 4}}, 12};
  const absl::StatusOr<std::string> field = ParseNpy(bytes, record, record.fields[1]);
  PROMISE(field.ok() ? field->size() % (3 * sizeof(int16_t)) == 0 : IsBadInput(field.status()));
  HONE_ASSIGN_OR_RETURN(const NpyArray array, NpyArray::Parse(bytes));
  if (array.is_structured()) return absl::OkStatus();
  HONE_ASSIGN_OR_RETURN(const std::string reals, ParseNpy(bytes, ElementType::kFloat64));
  for (const ElementType type :
       {ElementType::kInt8, ElementType::kUint16, ElementType::kInt32, ElementType::kFloat16}) {
    const absl::StatusOr<std::string> elements = ParseNpy(bytes, type);
    if (IsBadInput(elements.status())) continue;
    PROMISE(elements.ok() && elements->size() / SizeOf(type) == reals.size() / sizeof(double));
    for (size_t i = 0; i < reals.size() / sizeof(double) && !IsFloat(type); ++i) {
      PROMISE(LoadElement(type, &(*elements)[i * SizeOf(type)]) ==
              LoadElement(ElementType::kFloat64, &reals[i * sizeof(double)]));
    }
  }
  return absl::OkStatus();
}

absl::Status FuzzPng(std::string_view bytes) {
  HONE_ASSIGN_OR_RETURN(const Picture coarse, ParsePng(bytes, {ChannelType::kUnorm8, 4}));
  const absl::StatusOr<Picture> fine = ParsePng(bytes, {ChannelType::kFloat32, 2});
  PROMISE(coarse.channels.size() == size_t{4} * coarse.width * coarse.height);
  PROMISE(fine.ok() && fine->channels.size() == 2 * coarse.channels.size());
  return absl::OkStatus();
}

std::string JournalText(const JournalContents& contents) {
  std::string text = JournalLine(contents.header);
  for (const Trial& trial : contents.trials) text += JournalLine(trial);
  for (const FinalRanking& verdict : contents.finals) text += JournalLine(verdict);
  return text;
}

absl::Status CheckTrials(const std::vector<Trial>& trials) {
  HONE_ASSIGN_OR_RETURN(const Space space, SpaceOfTrials(trials));
  PROMISE(space.size() <= trials.size());
  for (const Trial& trial : trials) PROMISE(space.Find(trial.config).has_value());
  return absl::OkStatus();
}

// A line that ends in $ gets its checksum there.
absl::Status FuzzJournal(std::string_view bytes) {
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kError);
  std::string text;
  for (std::string_view line : absl::StrSplit(bytes, '\n')) {
    const bool checked = absl::ConsumeSuffix(&line, "$");
    const auto check = static_cast<uint32_t>(XXH3_64bits(line.data(), line.size()));
    text += line;
    if (checked)
      absl::StrAppend(&text, R"(,"check":")", absl::Hex(check, absl::kZeroPad8), R"("})");
    text += '\n';
  }
  const absl::StatusOr<JournalContents> journal = Journal::Read(FileWith(text));
  if (absl::IsFailedPrecondition(journal.status())) return absl::InvalidArgumentError("newer");
  HONE_RETURN_IF_ERROR(journal.status());
  const std::string written = JournalText(*journal);
  const absl::StatusOr<JournalContents> again = Journal::Read(FileWith(written));
  PROMISE(again.ok() && JournalText(*again) == written);
  HONE_ASSIGN_OR_RETURN(const std::vector<Trial> trials, ReadRecording(FileWith(written)));
  return CheckTrials(trials);
}

// As an edited file, and then under a checksum, which has it read another way.
absl::Status FuzzDecisions(std::string_view bytes) {
  const std::string empty = TunerCache().ToString();
  const std::string seal = Fingerprinter().Add(absl::StrCat(kDecisionFormat)).Add(bytes).Finish();
  const absl::StatusOr<TunerCache> sealed = TunerCache::Parse(
      absl::StrCat(empty.substr(0, empty.find('\n') - seal.size()), seal, "\n", bytes));
  if (sealed.ok()) {
    for (const TunerProgramKey& program : sealed->Programs()) {
      PROMISE(sealed->Get(program) || !sealed->GetBareSize(program.fingerprint()));
    }
  }
  const absl::StatusOr<TunerCache> cache = TunerCache::Parse(bytes);
  if (absl::IsFailedPrecondition(cache.status())) return absl::InvalidArgumentError("newer");
  HONE_RETURN_IF_ERROR(cache.status());
  for (const TunerProgramKey& program : cache->Programs()) {
    for (const std::string& variant : cache->VariantIds(program)) {
      for (const ShapeKey& shape : cache->Shapes(program, variant)) {
        PROMISE(cache->GetDecision(program, shape, variant));
      }
    }
  }
  for (const std::string& text : {cache->ToString(), cache->ToString() + "# edited"}) {
    const absl::StatusOr<TunerCache> again = TunerCache::Parse(text);
    PROMISE(again.ok() && *again == *cache && again->adapter() == cache->adapter());
  }
  return absl::OkStatus();
}

absl::Status FuzzRecording(std::string_view bytes) {
  HONE_ASSIGN_OR_RETURN(const std::vector<Trial> trials, ReadRecording(FileWith(bytes)));
  for (const Trial& trial : trials) PROMISE(trial.ok() == (trial.time_ms > 0));
  // JSON cannot hold bytes that are not UTF-8, nor a table a list or a carriage return.
  const bool exportable = std::ranges::all_of(trials, [](const Trial& trial) {
    const std::string text = ToString(trial.config) + trial.reason;
    return trial.time_ms < 1e20 &&
           std::ranges::all_of(text, [](char c) { return c > 0 && c != '\r' && c != '['; });
  });
  if (exportable) HONE_RETURN_IF_ERROR(CheckExports(trials));
  return CheckTrials(trials);
}

// As assembly text, since almost no change to a binary gets past the validator.
absl::Status FuzzSpirv(std::string_view bytes) {
  static const spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_1);
  vulkan::SpirvWords words;
  if (!tools.Assemble(std::string(bytes), &words)) return absl::InvalidArgumentError("no assembly");
  const absl::StatusOr<vulkan::SpecializedShader> shader =
      vulkan::ShaderCompiler(VK_API_VERSION_1_3)
          .Compile({.code = Share({reinterpret_cast<const char*>(words.data()),
                                   std::span(words).size_bytes()}),
                    .entry = "main",
                    .definitions = {{"LENGTH", "10", true}, {"CONSTANT_ID_4", "1", true}},
                    .local = {64, 1, 1}});
  // The push constants are more than any device takes.
  if (absl::IsFailedPrecondition(shader.status())) return absl::InvalidArgumentError("too large");
  HONE_RETURN_IF_ERROR(shader.status());
  const vulkan::ShaderInterface& interface = shader->interface;
  PROMISE(std::ranges::is_sorted(interface.bindings, {}, [](const vulkan::Binding& binding) {
    return std::pair(binding.set, binding.index);
  }));
  for (const vulkan::PushConstant& constant : interface.push_constants) {
    PROMISE(constant.offset + constant.size() <= interface.push_bytes);
  }
  const std::string binary = vulkan::KernelBinary{*shader, std::string(bytes)}.Format(1);
  const absl::StatusOr<vulkan::KernelBinary> again = vulkan::KernelBinary::Parse(binary, 1);
  PROMISE(again.ok() && again->Format(1) == binary);
  PROMISE(again->shader.interface.local == interface.local &&
          again->shader.interface.shared_bytes == interface.shared_bytes);
  PROMISE(vulkan::FingerprintOf(shader->words).size() == 32);
  return absl::OkStatus();
}

absl::Status FuzzSource(std::string_view bytes) {
  const Api api = absl::StrContains(bytes, "__global__") ? Api::kCuda : Api::kOpenCl;
  HONE_ASSIGN_OR_RETURN(const Source source,
                        ReadSource("", "main", {"-Ilib"}, FilesIn(bytes), api));
  const std::string& code = *source.code;
  const std::string plain = WithoutComments(code);
  const bool mentioned =
      !vulkan::GlslOutline(code).Mentioned({.definitions = {{"GROUP", "1"}}}).empty();
  PROMISE(mentioned || !Identifiers(plain).contains("GROUP"));
  // As a shader it would reach glslang, which is not fuzzed.
  const absl::StatusOr<KernelOutline> outline = OutlineKernel(source, api, "");
  if (IsBadInput(outline.status())) return Preprocess(source.name, code, {}).status();
  PROMISE(outline.ok() && !outline->local.empty() && outline->local.size() <= 3);
  PROMISE(ParseToml(StarterFile(*outline, {"name", {"main"}}), "starter").ok());
  return absl::OkStatus();
}

}  // namespace

const std::map<std::string, FuzzTarget>& FuzzTargets() {
  static const std::map<std::string, FuzzTarget> kTargets = {{"decisions", FuzzDecisions},
                                                             {"expression", FuzzExpression},
                                                             {"journal", FuzzJournal},
                                                             {"key", FuzzKey},
                                                             {"npy", FuzzNpy},
                                                             {"png", FuzzPng},
                                                             {"problem", FuzzProblem},
                                                             {"recording", FuzzRecording},
                                                             {"source", FuzzSource},
                                                             {"spirv", FuzzSpirv},
                                                             {"t1", FuzzT1}};
  return kTargets;
}

absl::Status CheckExports(const std::vector<Trial>& trials) {
  // What both formats keep. T4's readers work out a missing elapsed_s.
  const auto kept = [](Trial trial) {
    if (!trial.ok()) trial.margin_ms = trial.samples = 0;
    trial.elapsed_s = 0;
    return JournalLine(trial);
  };
  const Run run = {.trials = trials};
  for (const std::string& text : {T4Text(run), CsvText(run)}) {
    const absl::StatusOr<std::vector<Trial>> again = ReadRecording(FileWith(text));
    if (again.ok() && std::ranges::equal(*again, trials, {}, kept, kept)) continue;
    return absl::InternalError(
        absl::StrCat("does not read back: ", again.status().message(), "\n", text));
  }
  return absl::OkStatus();
}

}  // namespace hone

#ifdef HONE_LIBFUZZER
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  static const hone::FuzzTarget target = hone::FuzzTargets().at(std::getenv("HONE_FUZZ_TARGET"));
  const absl::Status status = target({bytes, size});
  if (status.ok() || hone::IsBadInput(status)) return 0;
  std::cerr << status << "\n";
  std::abort();
}
#endif
