#include "hone/bench/header/choice_function.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/keys/api.h"
#include "hone/space/c/c_text.h"
#include "hone/space/c/translation.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// Follows what the dispatcher does: CheckConfig, then Lower, then the device's limits.
class Writer {
 public:
  Writer(const Choice& choice, const Rules& rules, const std::vector<KeyField>& fields,
         const Bindings& timed_shape, const std::string& prefix)
      : choice_(choice), rules_(rules), prefix_(prefix), function_(prefix) {
    variables_.known = choice.config;
    variables_.known.insert(timed_shape.begin(), timed_shape.end());
    variables_.known.insert(rules.device.begin(), rules.device.end());
    for (size_t index = 0; index < fields.size(); ++index) {
      if (!fields[index].bucketed) continue;
      variables_.unknown[fields[index].name] =
          function_.Integer(absl::StrCat("shape[", index, "]"));
    }
  }

  absl::StatusOr<ChoiceFunction> Write() && {
    HONE_RETURN_IF_ERROR(CheckSpace());
    for (const LaunchRule& launch : rules_.launches) HONE_RETURN_IF_ERROR(AddLaunch(launch));
    for (const auto& [name, length] : rules_.lengths) {
      HONE_ASSIGN_OR_RETURN(const std::string term, Use(length.ToString()));
      Require("  ", "add_scratch", {"choice", CString(name), term});
    }
    return ChoiceFunction{
        absl::StrCat("  const unsigned limits[] = {", Limits(), "};\n", function_.Declarations(),
                     "  (void)shape;\n  (void)limits;\n", statements_,
                     "  return choice->launch_count > 0;\n"),
        most_definitions_, function_.uses_math_library()};
  }

 private:
  absl::StatusOr<std::string> Use(const std::string& text) {
    HONE_ASSIGN_OR_RETURN(const CTerm term, TranslateToC(text, variables_, function_));
    return function_.Use(term);
  }

  void Require(std::string_view indent, std::string_view helper,
               const std::vector<std::string>& arguments) {
    absl::StrAppend(&statements_, indent, "if (!", prefix_, "_", helper, "_(",
                    absl::StrJoin(arguments, ", "), ")) return 0;\n");
  }

  void Require(const CTerm& condition) {
    if (!condition.known || !IsTrue(*condition.known)) {
      Require("  ", "holds", {function_.Use(condition)});
    }
  }

  absl::Status CheckSpace() {
    if (Names(choice_.config) != Names(rules_.parameters)) {
      return absl::FailedPreconditionError("it has other parameters than the problem");
    }
    CVariables in_constraints = variables_;
    for (const auto& [name, text] : rules_.parameters) {
      const Expression values(text.ToString(), "parameter " + name);
      HONE_ASSIGN_OR_RETURN(
          const CTerm is_a_value,
          TranslateMembershipToC(choice_.config.at(name), values, variables_, function_));
      Require(is_a_value);
      // Where the values follow the shape, min(P) and max(P) stay errors, and rule the choice out.
      const bool follows_shape = std::ranges::any_of(values.names(), [&](const std::string& read) {
        return variables_.unknown.contains(read);
      });
      const absl::StatusOr<Value> all = values.Evaluate(variables_.known);
      if (follows_shape || !all.ok()) continue;
      in_constraints.all_values[name] =
          all->get_if<Value::List>() != nullptr ? *all : Value::List{*all};
    }
    for (const std::string& text : rules_.constraints) {
      HONE_ASSIGN_OR_RETURN(const CTerm holds,
                            TranslateToC({text, "constraint"}, in_constraints, function_));
      Require(holds);
    }
    return absl::OkStatus();
  }

  // Null if the API has specialization constants, and the launch's are not known.
  const Bindings* IdsOf(const LaunchRule& launch) const {
    static const auto* const none = new Bindings();
    const auto found =
        std::ranges::find(choice_.specialization_ids, launch.source, &SpecializationIds::source);
    if (found != choice_.specialization_ids.end()) return &found->ids;
    const std::optional<Api> api =
        rules_.device.contains("api") ? ApiNamed(rules_.device.at("api").ToString()) : std::nullopt;
    return api && TraitsOf(*api).specializes ? nullptr : none;
  }

  absl::Status AddLaunch(const LaunchRule& launch) {
    HONE_ASSIGN_OR_RETURN(
        const CTerm wanted,
        TranslateToC(launch.when.empty() ? "True" : launch.when, variables_, function_));
    if (wanted.known && !IsTrue(*wanted.known)) return absl::OkStatus();
    const Bindings* ids = IdsOf(launch);
    if (ids == nullptr) {
      Require(function_.Not(wanted));
      if (!wanted.known) return absl::OkStatus();
      return absl::FailedPreconditionError("its specialization constants' IDs were not recorded");
    }
    const auto id = [&](std::string_view name) {
      return absl::StrCat(ids->contains(name) ? ids->at(name).AsInteger().value_or(-1) : -1);
    };
    Require(function_.Or(wanted, function_.Constant(1)));
    absl::StrAppend(
        &statements_,
        wanted.known ? "  {"
                     : absl::StrCat("  if (", prefix_, "_holds_(", function_.Use(wanted), ")) {"),
        "\n    ", prefix_, "_launch* launch = ", prefix_, "_begin_(choice, ",
        CString(launch.source), ", ", CString(launch.entry), ", ", id("local_size_x"), ", ",
        id("local_size_y"), ", ", id("local_size_z"), ");\n    (void)launch;\n");
    HONE_RETURN_IF_ERROR(AddSizes(launch));
    Bindings definitions = launch.defines;
    for (const auto& [name, value] : choice_.config) {
      definitions.emplace(name, Expression::Literal(value).text());
    }
    most_definitions_ = std::max(most_definitions_, definitions.size());
    for (const auto& [name, text] : definitions) {
      HONE_ASSIGN_OR_RETURN(const std::string term, Use(text.ToString()));
      Require("    ", "define", {"launch", CString(name), id(name), term});
    }
    Require("    ", "end", {"choice", "limits"});
    statements_ += "  }\n";
    return absl::OkStatus();
  }

  absl::Status AddSizes(const LaunchRule& launch) {
    const auto add = [&](const std::string& text, const char* lowest, const std::string& field) {
      HONE_ASSIGN_OR_RETURN(const std::string term, Use(text));
      Require("    ", "size", {term, lowest, "&launch->" + field});
      return absl::OkStatus();
    };
    if (launch.local.size() > 3 || launch.groups.size() > 3) {
      return absl::FailedPreconditionError("a launch has more than three axes");
    }
    for (size_t axis = 0; axis < launch.local.size(); ++axis) {
      HONE_RETURN_IF_ERROR(add(launch.local[axis], "1", absl::StrCat("local[", axis, "]")));
    }
    for (size_t axis = 0; axis < launch.groups.size(); ++axis) {
      HONE_RETURN_IF_ERROR(add(launch.groups[axis], "0", absl::StrCat("groups[", axis, "]")));
    }
    return launch.subgroup_size.empty() ? absl::OkStatus()
                                        : add(launch.subgroup_size, "0", "subgroup_size");
  }

  std::string Limits() const {
    constexpr int64_t kAny = std::numeric_limits<uint32_t>::max();
    const auto group = rules_.device.find("max_group_size");
    std::vector<int64_t> limits = {
        group == rules_.device.end() ? 0 : group->second.AsInteger().value_or(0)};
    limits.insert(limits.end(), rules_.max_local.begin(), rules_.max_local.end());
    limits.insert(limits.end(), rules_.max_groups.begin(), rules_.max_groups.end());
    return absl::StrJoin(limits, ", ", [&](std::string* out, int64_t limit) {
      absl::StrAppend(out, limit > 0 ? std::min(limit, kAny) : kAny, "U");
    });
  }

  const Choice& choice_;
  const Rules& rules_;
  const std::string& prefix_;
  CFunction function_;
  CVariables variables_;
  std::string statements_;
  size_t most_definitions_ = 0;
};

}  // namespace

absl::StatusOr<ChoiceFunction> FunctionOf(const Choice& choice, const Rules& rules,
                                          const std::vector<KeyField>& fields,
                                          const Bindings& timed_shape, const std::string& prefix) {
  return Writer(choice, rules, fields, timed_shape, prefix).Write();
}

}  // namespace hone
