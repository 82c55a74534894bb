#include "hone/space/space.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/space/rng.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "space/axis_function.h"
#include "space/solver.h"
#include "space/space_data.h"
#include "space/syntax_tree.h"

namespace hone {
namespace {

constexpr size_t kMaxValues = 100'000;
constexpr size_t kMaxListedRows = 2'000'000;
constexpr int64_t kMaxListingWork = 100'000'000;
constexpr int64_t kMaxProbingWork = 20'000'000;

// The same text for values that are equal, as 1, 1.0 and true are.
std::string ValueKey(const Value& value) {
  if (const auto integer = value.AsInteger()) return absl::StrCat(*integer);
  if (const auto* text = value.get_if<std::string>()) return "'" + *text;
  return value.ToString();
}

std::string Listed(const std::vector<Value>& values) {
  constexpr size_t kMaxShown = 20;
  const auto end = values.begin() + static_cast<ptrdiff_t>(std::min(values.size(), kMaxShown));
  return absl::StrJoin(values.begin(), end, ", ", absl::StreamFormatter()) +
         (end == values.end() ? "" : ", ...");
}

std::vector<std::string> AxisNames(const SpaceData& space) {
  std::vector<std::string> names;
  names.reserve(space.axes.size());
  for (const Axis& axis : space.axes) names.push_back(axis.name);
  return names;
}

std::vector<std::string> KnownNames(const SpaceData& space) {
  std::vector<std::string> names = AxisNames(space);
  for (const auto& [name, value] : space.constants) names.push_back(name);
  return names;
}

// Drops values that repeat.
void AddAxis(SpaceData& space, std::string name, const std::vector<Value>& values) {
  Axis& axis = space.axes.emplace_back(Axis{std::move(name)});
  auto& positions = space.positions.emplace_back();
  for (const Value& value : values) {
    if (positions.try_emplace(ValueKey(value), axis.values.size()).second) {
      axis.values.push_back(value);
    }
  }
  const Cell list = space.store.Import(axis.values);
  space.named_cells[axis.name] = list;
  space.axis_cells.push_back(list.items());
}

absl::Status AddParameter(SpaceData& space, const Parameter& parameter, StepCount& count) {
  const auto& [name, expression] = parameter;
  if (!IsVariableName(name)) {
    return expression.Error(absl::StrCat(
        "\"", name, "\" cannot name a parameter: use letters, digits and _, and no keyword"));
  }
  if (space.constants.contains(name)) {
    return expression.Error(absl::StrCat(name, " already names a constant: rename one of them"));
  }
  if (std::ranges::count(space.axes, name, &Axis::name) > 0) {
    return expression.Error(absl::StrCat("there are two parameters named ", name));
  }
  if (space.axes.size() == kMaxParameters) {
    return expression.Error(absl::StrCat("more parameters than the limit of ", kMaxParameters));
  }
  HONE_ASSIGN_OR_RETURN(const Value value, expression.Evaluate(space.constants, &count));
  const auto* list = value.get_if<Value::List>();
  const Value::List values = list != nullptr ? *list : Value::List(1, value);
  size_t total = values.size();
  for (const Axis& axis : space.axes) total += axis.values.size();
  if (total > kMaxValues) {
    return expression.Error(
        absl::StrCat("the parameters have more values in all than the limit of ", kMaxValues));
  }
  if (std::ranges::any_of(values, &Value::get_if<Value::List>)) {
    return expression.Error("a parameter's value must be a number, a boolean or a string");
  }
  AddAxis(space, name, values);
  return absl::OkStatus();
}

// Everything but the pins and the rows.
absl::StatusOr<SpaceData> Define(const SearchSpace& definition, const Bindings& constants) {
  SpaceData space{.constants = constants, .constraints = definition.constraints};
  for (const auto& [name, value] : constants) space.named_cells[name] = space.store.Import(value);
  StepCount count;
  for (const Parameter& parameter : definition.parameters) {
    HONE_RETURN_IF_ERROR(AddParameter(space, parameter, count));
  }
  if (space.constraints.size() > kMaxConstraints) {
    return space.constraints.back().Error(
        absl::StrCat("more constraints than the limit of ", kMaxConstraints));
  }
  const std::vector<std::string> known = KnownNames(space);
  for (const Expression& constraint : space.constraints) {
    HONE_RETURN_IF_ERROR(constraint.Check(known));
  }
  return space;
}

// Leaves the named axis only `value`, or says why not.
std::optional<std::string> Pin(SpaceData& space, const std::string& name, const Value& value) {
  const auto axis = std::ranges::find(space.axes, name, &Axis::name);
  if (axis == space.axes.end()) {
    return absl::StrCat("there is no parameter ", name, Suggestion(name, AxisNames(space)));
  }
  const size_t index = axis - space.axes.begin();
  auto& positions = space.positions[index];
  auto found = positions.find(ValueKey(value));
  // On a command line, the string "4" cannot be told from the number.
  if (found == positions.end()) found = positions.find(ValueKey(value.ToString()));
  if (found == positions.end()) {
    return absl::StrCat(value.ToString(), " is not among the values of ", name, " (",
                        Listed(axis->values), ")");
  }
  axis->values = {axis->values[found->second]};
  space.axis_cells[index] = space.axis_cells[index].subspan(found->second, 1);
  positions = {{ValueKey(axis->values[0]), 0}};
  return {};
}

void AddHints(SpaceData& space, std::vector<Expression> hints) {
  const std::vector<std::string> known = KnownNames(space);
  std::erase_if(hints, [&](const Expression& hint) { return !hint.Check(known).ok(); });
  space.hints = std::move(hints);
}

std::optional<uint32_t> PositionOn(const SpaceData& space, size_t axis, const Value& value) {
  // Most axes are a few integers, which are quicker to scan than a key is to make.
  constexpr size_t kMostScanned = 32;
  const std::vector<Value>& values = space.axes[axis].values;
  if (const auto* wanted = value.get_if<int64_t>(); wanted && values.size() <= kMostScanned) {
    for (uint32_t position = 0; position < values.size(); ++position) {
      const auto* integer = values[position].get_if<int64_t>();
      if (integer != nullptr && *integer == *wanted) return position;
    }
  }
  const auto found = space.positions[axis].find(ValueKey(value));
  if (found == space.positions[axis].end()) return std::nullopt;
  return found->second;
}

Cell EvaluateAt(const SpaceData& space, const Expression& constraint, const Config& config) {
  return AxisFunction(space, constraint).Evaluate(config);
}

absl::Status FaultError(const SpaceData& space, const Solver::Fault& fault) {
  const Expression& constraint = space.constraints[fault.constraint];
  std::string cause(EvaluateAt(space, constraint, fault.config).text());
  std::string_view separator = ", with ";
  for (size_t i = 0; i < space.axes.size(); ++i) {
    const Axis& axis = space.axes[i];
    if (!std::ranges::binary_search(constraint.names(), axis.name)) continue;
    absl::StrAppend(&cause, std::exchange(separator, " "), axis.name, "=",
                    axis.values[fault.config[i]].ToString());
  }
  return constraint.Error(cause);
}

// Blames the strictest constraint, with the constants and pins that it reads.
absl::Status Blame(const SpaceData& space, const Solver& solver, const Bindings& pins,
                   std::string cause) {
  const Expression& constraint = space.constraints[solver.Strictest()];
  Bindings constants;
  for (const std::string& name : constraint.names()) {
    if (const auto found = space.constants.find(name); found != space.constants.end()) {
      constants.insert(*found);
    }
  }
  if (!constants.empty()) absl::StrAppend(&cause, ", with ", ToString(constants));
  if (!pins.empty()) absl::StrAppend(&cause, ", while pinning ", ToString(pins));
  return constraint.Error(cause);
}

absl::Status Solve(SpaceData& space, const Bindings& pins) {
  Solver solver(space);
  std::optional<std::vector<RowCodec::Row>> rows = solver.List(kMaxListedRows, kMaxListingWork);
  Rng rng(0);
  const bool usable =
      rows.has_value() || solver.fault().has_value() || solver.Sample(rng, kMaxProbingWork);
  if (const auto& fault = solver.fault()) return FaultError(space, *fault);
  if (!usable) {
    return Blame(
        space, solver, pins,
        absl::StrCat("the space is too large to list, and no valid configuration was found "
                     "within the limit of ",
                     kMaxListingWork + kMaxProbingWork,
                     " steps; this constraint ruled out the most"));
  }
  if (!rows.has_value()) return absl::OkStatus();
  space.listed = true;
  space.rows = *std::move(rows);
  if (space.rows.empty()) {
    space.why_empty = Blame(space, solver, pins,
                            solver.NeverMet(solver.Strictest())
                                ? "rules out every configuration that is left to it"
                                : "rules out the most, and the other constraints the rest")
                          .message();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Space> Space::Create(const SearchSpace& definition, const Options& options) {
  HONE_ASSIGN_OR_RETURN(SpaceData space, Define(definition, options.constants));
  for (const auto& [name, value] : options.filter.pins()) {
    if (const auto objection = Pin(space, name, value)) {
      return absl::InvalidArgumentError(
          absl::StrCat("pin ", name, "=", value.ToString(), ": ", *objection));
    }
  }
  AddHints(space, options.hints);
  space.codec = RowCodec(space.axes);
  for (size_t axis = 0; axis < space.axes.size() && !space.listed; ++axis) {
    if (!space.axes[axis].values.empty()) continue;
    space.listed = true;
    space.why_empty = definition.parameters[axis].values.Error("gives no values").message();
  }
  if (!space.listed) HONE_RETURN_IF_ERROR(Solve(space, options.filter.pins()));
  return Space(std::make_shared<const SpaceData>(std::move(space)));
}

absl::StatusOr<Space> Space::FromRows(std::vector<Axis> axes, const std::vector<Config>& rows,
                                      std::vector<Expression> hints) {
  SpaceData space{.codec = RowCodec(axes), .listed = true};
  if (!space.codec.fits()) {
    return absl::InvalidArgumentError(
        "the parameters' values have more combinations than the limit of 2^127");
  }
  for (Axis& axis : axes) {
    AddAxis(space, std::move(axis.name), axis.values);
    if (space.axes.back().values.size() != axis.values.size()) {
      return absl::InvalidArgumentError(absl::StrCat(space.axes.back().name, " repeats a value"));
    }
  }
  const auto within = [](uint32_t position, const Axis& axis) {
    return position < axis.values.size();
  };
  space.rows.reserve(rows.size());
  for (const Config& row : rows) {
    if (!std::ranges::equal(row, space.axes, within)) {
      return absl::InvalidArgumentError("a row does not have one position on each axis");
    }
    space.rows.push_back(space.codec.Pack(row));
  }
  std::sort(space.rows.begin(), space.rows.end());
  space.rows.erase(std::unique(space.rows.begin(), space.rows.end()), space.rows.end());
  if (rows.empty()) space.why_empty = "no configuration is listed";
  AddHints(space, std::move(hints));
  return Space(std::make_shared<const SpaceData>(std::move(space)));
}

const std::vector<Axis>& Space::axes() const { return data_->axes; }

double Space::cartesian_size() const {
  double size = 1;
  for (const Axis& axis : axes()) size *= static_cast<double>(axis.values.size());
  return size;
}

std::optional<size_t> Space::size() const {
  if (!data_->listed) return {};
  return data_->rows.size();
}

Config Space::operator[](size_t index) const { return data_->codec.Unpack(data_->rows[index]); }

std::optional<std::string> Space::WhyEmpty() const { return data_->why_empty; }

std::optional<Config> Space::Find(const Bindings& config) const {
  if (config.size() != axes().size()) return {};
  Config found(config.size());
  for (size_t axis = 0; axis < found.size(); ++axis) {
    const auto value = config.find(axes()[axis].name);
    if (value == config.end()) return {};
    const std::optional<uint32_t> position = PositionOn(*data_, axis, value->second);
    if (!position) return {};
    found[axis] = *position;
  }
  const auto met = [&](const Expression& constraint) {
    const Cell result = EvaluateAt(*data_, constraint, found);
    return !result.is_error() && result.truth();
  };
  if (data_->listed ? !data_->Lists(found) : !std::ranges::all_of(data_->constraints, met))
    return {};
  return found;
}

Bindings Space::Bind(const Config& config) const {
  Bindings bindings;
  bindings.reserve(config.size());
  for (size_t axis = 0; axis < config.size(); ++axis) {
    bindings.emplace(axes()[axis].name, axes()[axis].values[config[axis]]);
  }
  return bindings;
}

std::string Space::Signature() const {
  std::string text;
  for (const Axis& axis : axes()) {
    absl::StrAppend(&text, axis.name, "=", Expression::Literal(axis.values).text(), "\n");
  }
  if (data_->listed) {
    uint64_t checksum = 0;
    for (const RowCodec::Row row : data_->rows) {
      for (const uint64_t half : {absl::Uint128High64(row), absl::Uint128Low64(row)}) {
        checksum = (checksum ^ (checksum >> 29) ^ half) * 0x9E3779B97F4A7C15 + 1;
      }
    }
    return absl::StrCat(text, data_->rows.size(), " rows ", absl::Hex(checksum));
  }
  for (const Expression& constraint : data_->constraints) {
    absl::StrAppend(&text, constraint.text());
    for (const auto& [name, value] : data_->constants) {
      if (!std::ranges::binary_search(constraint.names(), name)) continue;
      absl::StrAppend(&text, " ", name, "=", value.ToString());
    }
    text += "\n";
  }
  return text;
}

absl::Status CheckConfig(const SearchSpace& definition, const Bindings& constants,
                         const Bindings& config) {
  HONE_ASSIGN_OR_RETURN(SpaceData space, Define(definition, constants));
  for (const auto& [name, value] : config) {
    if (const auto objection = Pin(space, name, value)) {
      return absl::FailedPreconditionError(*objection);
    }
  }
  for (const Axis& axis : space.axes) {
    if (!config.contains(axis.name)) {
      return absl::FailedPreconditionError(absl::StrCat("parameter ", axis.name, " has no value"));
    }
  }
  const Config only(space.axes.size());
  absl::Status fault;
  for (size_t index = 0; index < space.constraints.size(); ++index) {
    const Expression& constraint = space.constraints[index];
    const Cell result = EvaluateAt(space, constraint, only);
    if (result.is_error()) {
      fault.Update(absl::FailedPreconditionError(FaultError(space, {index, only}).message()));
    } else if (!result.truth()) {
      return absl::FailedPreconditionError(
          constraint.Error(absl::StrCat("is not met by ", ToString(config))).message());
    }
  }
  return fault;
}

}  // namespace hone
