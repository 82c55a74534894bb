#include "hone/problem/t1/kernel.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "hone/problem/inputs.h"
#include "hone/problem/plan.h"
#include "re2/re2.h"

namespace hone {
namespace {

constexpr std::string_view kAxes = "XYZ";

std::string AlongAxis(std::string_view stem, size_t axis) {
  return absl::StrCat(stem, kAxes.substr(axis, 1));
}

std::vector<Expression> ReadSizes(const T1Field& sizes) {
  sizes.AllowKeys({"X", "Y", "Z"});
  if (sizes) sizes.Required("X");
  std::vector<Expression> expressions;
  for (size_t axis = 0; axis < kAxes.size(); ++axis) {
    const T1Field size = sizes[AlongAxis("", axis)];
    expressions.push_back(size ? size.Formula() : Expression("1"));
  }
  return expressions;
}

// Kernel Tuner's files must have a GlobalSize too, but it never reads it.
bool SizesFollowKernelTuner(const T1Field& kernel) {
  if (!kernel["ProblemSize"]) return false;
  if (kernel["GridDivX"] || kernel["GridDivY"] || kernel["GridDivZ"]) return true;
  if (!kernel["GlobalSize"]) return true;
  return kernel.reading().values.contains("block_size_x") &&
         !absl::StrContains(kernel["GlobalSize"]["X"].json().text(), "ProblemSize");
}

Expression RoundedUpQuotient(std::string_view size, std::string_view divisor, const T1Field& from) {
  return {absl::StrCat("ceil((", size, ") / (", divisor, "))"), from.Origin()};
}

void UseKernelTunerSizes(const T1Field& kernel, LaunchSpec& launch) {
  const std::vector<std::string>& sizes = kernel.reading().problem_size;
  for (size_t axis = 0; axis < kAxes.size(); ++axis) {
    const T1Field divisors = kernel[AlongAxis("GridDiv", axis)];
    std::string product;
    for (const T1Field& divisor : divisors.Items()) {
      absl::StrAppend(&product, product.empty() ? "" : " * ", "int(", divisor.Formula().text(),
                      ")");
    }
    launch.groups[axis] =
        RoundedUpQuotient(axis < sizes.size() ? sizes[axis] : "1",
                          product.empty() ? launch.local[axis].text() : product, divisors);
  }
}

// Kernels that were written for it may count on these.
void DefineKernelTunerMacros(const T1Reading& reading, const Source& source, LaunchSpec& launch) {
  const auto define = [&](const std::string& name, const Expression& value) {
    const bool is_used =
        absl::StrContains(*source.code, name) || absl::StrContains(launch.entry, name);
    if (is_used && !reading.values.contains(name)) launch.defines.emplace(name, value);
  };
  define("kernel_tuner", "1");
  for (size_t axis = 0; axis < kAxes.size(); ++axis) {
    define(absl::AsciiStrToLower(AlongAxis("block_size_", axis)), launch.local[axis]);
    define(absl::AsciiStrToLower(AlongAxis("grid_size_", axis)), launch.groups[axis]);
  }
}

absl::StatusOr<Source> ReadKernelFile(const T1Field& kernel, std::optional<Api> api) {
  std::vector<std::string> options;
  for (const T1Field& option : kernel["CompilerOptions"].Items()) options.push_back(option.Text());
  const T1Reading& reading = kernel.reading();
  const std::filesystem::path folder = reading.path.parent_path();
  const std::string name = kernel.Required("KernelFile").Text();
  absl::StatusOr<Source> source = ReadSource(folder, name, options, reading.read, api);
  if (!absl::IsNotFound(source.status())) return source;
  // Kernel Tuner looks one folder up too, and published problems rely on it.
  absl::StatusOr<Source> above = ReadSource(folder / "..", name, options, reading.read, api);
  return above.ok() ? above : source;
}

std::optional<Api> ReadLanguage(const T1Field& field) {
  const std::string language = field.Choice(
      {"OpenCL", "Vulkan", "CUDA", "HIP", "CuPy", "NVCUDA", "C", "Julia", "Hypertuner"});
  // These are Kernel Tuner's other ways to run CUDA.
  if (language == "CuPy" || language == "NVCUDA") return Api::kCuda;
  const auto traits = std::ranges::find(AllApis(), language, &ApiTraits::title);
  if (traits != AllApis().end()) return traits->api;
  field.CannotRun(absl::StrCat("the language ", language,
                               " is not supported; hone tunes kernels for ",
                               absl::StrJoin(ApiNames(), ", "), ", and can only count this one"));
  return std::nullopt;
}

// Kernel Tuner writes a template's arguments into the name, and KTT lists them apart.
std::string ReadEntry(const T1Field& kernel, std::optional<Api> api) {
  std::string name = kernel.Required("KernelName").Text();
  const T1Field list = kernel["KernelTypeNames"];
  std::vector<std::string> types;
  for (const T1Field& type : list.Items()) types.push_back(type.Text());
  if (types.empty()) return name;
  if (api != Api::kCuda) list.CannotRun("only CUDA has templates; remove the key");
  return absl::StrCat(name, "<", absl::StrJoin(types, ", "), ">");
}

LaunchSpec ReadLaunch(const T1Field& kernel, std::optional<Api> api) {
  LaunchSpec launch = {.entry = ReadEntry(kernel, api),
                       .local = ReadSizes(kernel.Required("LocalSize")),
                       .groups = ReadSizes(kernel["GlobalSize"]),
                       .origin = kernel.Origin()};
  const std::string size_type = kernel["GlobalSizeType"].Choice({"OpenCL", "CUDA", "Vulkan"});
  if (SizesFollowKernelTuner(kernel)) {
    UseKernelTunerSizes(kernel, launch);
  } else if (kernel["GridDivX"] || kernel["GridDivY"] || kernel["GridDivZ"]) {
    kernel.CannotRun("GridDivX, GridDivY and GridDivZ need a ProblemSize to divide");
  } else if (kernel.Required("GlobalSize") &&
             (size_type.empty() ? api == Api::kOpenCl : size_type == "OpenCL")) {
    for (size_t axis = 0; axis < kAxes.size(); ++axis) {
      launch.groups[axis] = RoundedUpQuotient(launch.groups[axis].text(), launch.local[axis].text(),
                                              kernel["GlobalSize"][AlongAxis("", axis)]);
    }
  }
  if (const absl::StatusOr<Source> source = ReadKernelFile(kernel, api); source.ok()) {
    if (api) launch.sources[*api] = *source;
    if (kernel["ProblemSize"]) DefineKernelTunerMacros(kernel.reading(), *source, launch);
  } else {
    kernel["KernelFile"].CannotRun(source.status().message());
  }
  return launch;
}

// Sets the type of one lane, and returns the number of lanes: 4 for float4.
int ReadType(const T1Field& field, Argument& argument) {
  static constexpr LazyRE2 kVector = {"(half|float|double)(2|4|8|16)"};
  const T1Field type = field.Required("Type");
  std::string name = absl::AsciiStrToLower(type.Text());
  int lanes = 1;
  // In T1, float16 is sixteen floats.
  if (RE2::FullMatch(name, *kVector)) {
    const size_t digits = name.find_first_of("1248");
    lanes = std::stoi(name.substr(digits));
    name.resize(digits);
  }
  if (name == "custom") {
    type.CannotRun("custom types are not supported; give the bytes as uint8");
  } else if (const auto named = TypeNamed(name == "bool" ? "uint8" : name); named.ok()) {
    argument.type = *named;
  } else {
    type.Fail(named.status().message());
  }
  const auto bytes = static_cast<double>(lanes * SizeOf(argument.type));
  if (field["TypeSize"].Number().value_or(bytes) != bytes) {
    field["TypeSize"].Note(
        absl::StrCat("is for custom types; a ", type.Text(), " has ", bytes, " bytes"));
  }
  return lanes;
}

void ReadFill(const T1Field& field, Argument& buffer) {
  const T1Field type = field["FillType"];
  const std::string fill =
      type.Choice({"Constant", "Random", "Generator", "Script", "BinaryRaw", "BinaryHDF"});
  if (fill == "Random") {
    const double bound = field["FillValue"].Number().value_or(0);
    if (bound != 0) buffer.random = {std::min(0.0, bound), std::max(0.0, bound)};
    if (field["RandomSeed"]) buffer.seed = field["RandomSeed"].Literal().AsInteger();
    if (field["RandomSeed"] && !buffer.seed) field["RandomSeed"].Fail("must be a whole number");
  } else if (fill == "Generator") {
    buffer.value = field.Required("DataSource").Formula();
  } else if (fill == "BinaryRaw") {
    const T1Field name = field.Required("DataSource");
    const T1Reading& reading = field.reading();
    absl::StatusOr<std::string> bytes =
        reading.read(reading.path.parent_path() / name.Text(), kMaxDataBytes);
    if (!bytes.ok()) return name.CannotRun(bytes.status().message());
    buffer.data = Share(*std::move(bytes));
  } else if (fill.empty() || fill == "Constant") {
    if (field["DataSource"]) field["DataSource"].CannotRun("needs the FillType that reads it");
    buffer.value = field["FillValue"].Formula();
  } else {
    type.CannotRun(absl::StrCat(fill, " is not supported; use Generator or BinaryRaw"));
  }
}

// Whether it fills a variable. KTT's word for that is Symbol, and Kernel Tuner's is Constant.
bool IsSymbol(const T1Field& field, std::string_view memory, std::optional<Api> api) {
  const bool is_constant = field["MemType"].Choice({"Constant", "Global"}) == "Constant";
  if (api != Api::kCuda) {
    if (memory == "Symbol") field["MemoryType"].CannotRun("only CUDA has symbols; use Vector");
    return false;  // The kernel's signature says what is constant.
  }
  if (memory != "Symbol" && !is_constant) return false;
  if (!field["Name"]) field.CannotRun("a symbol needs the Name of its variable");
  return true;
}

// As KTT does, and unlike Kernel Tuner, which ignores the key.
void ReadSharedMemory(const T1Field& bytes, std::optional<Api> api, Problem& problem) {
  if (!bytes || bytes.json().number() == 0) return;
  if (api != Api::kCuda) {
    return bytes.CannotRun("only CUDA has it; use an argument of the MemoryType Local");
  }
  problem.arguments.push_back({.name = "SharedMemory",
                               .type = ElementType::kBytes,
                               .access = Access::kLocal,
                               .length = bytes.Formula(),
                               .origin = bytes.Origin()});
}

Argument ReadArgument(const T1Field& field, size_t position, std::optional<Api> api) {
  field.AllowKeys({"Name", "Type", "TypeSize", "Size", "MemoryType", "AccessType", "FillType",
                   "FillValue", "DataSource", "RandomSeed", "Output", "MemType"});
  Argument argument = {
      .name = field["Name"] ? field["Name"].Text() : absl::StrCat("argument", position),
      .origin = field.Origin()};
  const int lanes = ReadType(field, argument);
  const std::string memory =
      field.Required("MemoryType").Choice({"Scalar", "Vector", "Local", "Symbol"});
  const std::string access = field["AccessType"].Choice({"ReadOnly", "WriteOnly", "ReadWrite"});
  argument.binding.is_symbol = IsSymbol(field, memory, api);
  if (memory == "Scalar" || (memory == "Symbol" && !field["Size"] && !field["DataSource"])) {
    if (lanes > 1) field["Type"].CannotRun("a scalar of a vector type is not supported");
    ReadFill(field, argument);
    if (!field["FillValue"] || !argument.value) {
      field.CannotRun("a scalar needs a FillValue, and no FillType but Constant");
    }
    return argument;
  }

  const bool is_read_only = access.empty() ? argument.binding.is_symbol : access == "ReadOnly";
  const bool is_output = field["Output"].Literal() != 0 || !is_read_only;
  if (is_output && argument.binding.is_symbol) {
    field.CannotRun(
        "a symbol can only be an input; give it the AccessType ReadOnly, and no Output");
  }
  if (memory == "Local") {
    argument.access = Access::kLocal;
  } else if (access == "WriteOnly" && !field["FillType"] && !field["FillValue"]) {
    argument.access = Access::kWrite;
  } else {
    // A filled output keeps its fill wherever the kernel does not write.
    argument.access = is_output ? Access::kReadWrite : Access::kRead;
    ReadFill(field, argument);
  }
  if (field["Size"]) {
    const std::string size = field["Size"].Formula().text();
    argument.length = {lanes == 1 ? size : absl::StrCat(lanes, " * (", size, ")"),
                       field["Size"].Origin()};
  } else if (argument.data) {
    argument.length = Expression::Literal(argument.data->size() / SizeOf(argument.type));
  } else {
    field.CannotRun("a buffer needs a Size");
  }
  return argument;
}

// KTT's methods, which it applies to floats only.
Tolerance ReadTolerance(const T1Field& field, const Argument& output) {
  constexpr double kKttThreshold = 1e-4;
  const std::string method = field["ValidationMethod"].Choice(
      {"AbsoluteDifference", "SideBySideComparison", "SideBySideRelativeComparison"});
  const std::optional<double> given = field["ValidationThreshold"].Number();
  if (!IsFloat(output.type) || (method.empty() && !given)) return {};
  const double threshold = given.value_or(kKttThreshold);
  if (method == "SideBySideRelativeComparison") return {threshold, kKttThreshold};
  if (method != "AbsoluteDifference" || !output.expected) return {0, threshold};
  field.Note(
      "AbsoluteDifference bounds the sum of all errors; hone is stricter, and gives each "
      "element an equal share of the threshold");
  return {0, threshold / std::max<size_t>(1, output.expected->size() / SizeOf(output.type))};
}

// The elements that `contents` describes.
SharedBytes Elements(const T1Field& field, const Argument& contents, const Problem& problem) {
  if (contents.data || !field.reading().cannot_run.ok() || !field.reading().malformed.ok()) {
    return contents.data;
  }
  const Bindings constants = Constants(problem.shape, {});
  const absl::StatusOr<uint64_t> size = BufferBytes(contents, constants);
  absl::Status status = size.status();
  if (size.value_or(0) > kMaxDataBytes) {
    status = field.Error(absl::StrCat("the limit for a reference is ", kMaxDataBytes, " bytes"));
  }
  std::string bytes(status.ok() ? *size : 0, '\0');
  if (status.ok())
    status = FillInput(contents, constants, std::as_writable_bytes(std::span(bytes)));
  field.reading().cannot_run.Update(status);
  return Share(std::move(bytes));
}

void ReadReference(const T1Field& field, Problem& problem) {
  field.AllowKeys({"Name", "TargetName", "FillType", "FillValue", "DataSource", "RandomSeed",
                   "ValidationMethod", "ValidationThreshold"});
  const std::string name = field.Required("TargetName").Text();
  const auto output = std::ranges::find(problem.arguments, name, &Argument::name);
  if (output == problem.arguments.end()) {
    std::vector<std::string> known;
    for (const Argument& argument : problem.arguments) known.push_back(argument.name);
    return field["TargetName"].CannotRun(
        absl::StrCat("unknown argument ", name, Suggestion(name, known)));
  }
  if (!output->is_output()) return field.CannotRun(absl::StrCat(name, " is not an output"));
  if (output->expected) return field.CannotRun(absl::StrCat(name, " has a reference already"));
  Argument contents = {
      .name = field["Name"].Text(), .type = output->type, .length = output->length};
  field.Required("FillType");
  ReadFill(field, contents);
  output->expected = Elements(field, contents, problem);
  output->tolerance = ReadTolerance(field, *output);
}

// hone wants expected elements for all outputs or for none, so the others get some that any
// finite value matches.
void ExcuseOutputsWithoutReference(const T1Field& references, Problem& problem) {
  for (Argument& output : problem.arguments) {
    if (!output.is_output() || output.expected) continue;
    references.Note(absl::StrCat(output.name, " has no reference, so it need only be finite"));
    output.access = Access::kReadWrite;
    output.expected =
        Elements(references, {.type = output.type, .length = output.length, .value = "0"}, problem);
    output.tolerance = {0, std::numeric_limits<double>::max()};
  }
}

}  // namespace

void ReadT1Kernel(const T1Field& kernel, Problem& problem) {
  const std::optional<Api> api = ReadLanguage(kernel.Required("Language"));
  problem.launches.push_back(ReadLaunch(kernel, api));
  if (kernel["Stream"]) kernel["Stream"].Note("hone launches on a queue of its own");
  if (kernel["SimulationInput"]) {
    kernel["SimulationInput"].CannotRun("tuning measures; give that file to `bench replay`");
  }
  if (kernel["Profiling"].Literal() != 0) kernel["Profiling"].Note("hone collects no counters");
  for (const T1Field& field : kernel["Arguments"].Items()) {
    problem.arguments.push_back(ReadArgument(field, problem.arguments.size(), api));
  }
  ReadSharedMemory(kernel["SharedMemory"], api, problem);
  const std::vector<T1Field> references = kernel["ReferenceArguments"].Items();
  for (const T1Field& field : references) ReadReference(field, problem);
  if (!references.empty()) ExcuseOutputsWithoutReference(kernel["ReferenceArguments"], problem);
}

}  // namespace hone
