#include "hone/problem/outline/parameter_guesses.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/source_text.h"
#include "re2/re2.h"

namespace hone {
namespace {

using Knob = KernelOutline::Knob;
using Origin = Knob::Origin;

bool IsInteger(const Knob& knob) { return !knob.value || knob.value->get_if<int64_t>() != nullptr; }

bool HasNameOfSize(const Knob& knob) {
  static constexpr LazyRE2 kName = {
      R"((?i)(\w*_)?(UNROLL|TILE|TS|BLOCK|CHUNK|ITEMS|PER|WPT|VW.?|VEC|VECTOR|.?WG.?|(WORK)?GROUP|THREADS)([_\d]\w*)?)"};
  return RE2::FullMatch(knob.name, *kName) && !absl::StrContainsIgnoreCase(knob.name, "flag");
}

bool IsInWorkgroup(const Knob& knob, const KernelOutline& outline) {
  return std::ranges::any_of(outline.local, [&](const std::string& size) {
    return Identifiers(size).contains(knob.name);
  });
}

size_t AxesInUse(const KernelOutline& outline) {
  size_t axes = outline.axes;
  for (size_t axis = 0; axis < outline.local.size(); ++axis) {
    if (outline.local[axis] != "1") axes = std::max(axes, axis + 1);
  }
  return axes;
}

// One with a name like GROUP, BLOCK_SIZE_Y or block_size_x.
const Knob* UsualKnob(const KernelOutline& outline, std::string_view suffix) {
  const RE2 usual(
      absl::StrCat("(?i)((WORK_?)?GROUP|BLOCK|LOCAL|WG|THREADS)(_?(SIZE|DIM))?", suffix));
  const auto knob = std::ranges::find_if(outline.knobs, [&](const Knob& each) {
    return IsInteger(each) && each.origin != Origin::kTested && RE2::FullMatch(each.name, usual);
  });
  return knob == outline.knobs.end() ? nullptr : &*knob;
}

}  // namespace

void ChooseWorkgroup(KernelOutline& outline) {
  std::vector<std::string>& local = outline.local;
  local.resize(AxesInUse(outline));
  const auto is_number = [](const std::string& size) {
    return !size.empty() && Identifiers(size).empty();
  };
  outline.can_override_local &= std::ranges::all_of(local, is_number);
  for (size_t axis = 0; axis < local.size(); ++axis) {
    if (!local[axis].empty() && !outline.can_override_local) continue;
    const std::string suffix = std::string("_") + "XYZ"[axis];
    const Knob* usual = UsualKnob(outline, suffix);
    if (usual == nullptr) usual = UsualKnob(outline, "");
    if (usual != nullptr && !outline.can_override_local) {
      local[axis] = usual->name;
      continue;
    }
    Knob knob = {.name = absl::StrCat("GROUP", local.size() == 1 ? "" : suffix),
                 .origin = Origin::kFallback};
    while (std::ranges::count(outline.knobs, knob.name, &Knob::name) > 0) knob.name += '_';
    if (int size = 0; absl::SimpleAtoi(local[axis], &size) && size > 1) knob.value = size;
    if (int most = 0;
        WorkgroupFactors(outline).size() == 1 && absl::SimpleAtoi(outline.most_threads, &most)) {
      knob.value = most;
    }
    local[axis] = knob.name;
    outline.knobs.push_back(std::move(knob));
  }
}

std::vector<std::string> WorkgroupFactors(const KernelOutline& outline) {
  std::vector<std::string> factors = outline.local;
  std::erase(factors, "1");
  for (std::string& factor : factors) {
    if (absl::StrContains(factor, ' ')) factor = absl::StrCat("(", factor, ")");
  }
  return factors;
}

bool IsNeeded(const Knob& knob, const KernelOutline& outline) {
  return knob.origin == Origin::kUndefined || knob.origin == Origin::kTemplate ||
         IsInWorkgroup(knob, outline);
}

bool IsLikely(const Knob& knob) {
  if (knob.origin == Origin::kTested) return knob.is_in_code;
  // A size of 0 is a way to say that there is none.
  return knob.origin != Origin::kFixed && IsInteger(knob) && knob.value != Value(0) &&
         HasNameOfSize(knob);
}

Value::List LikelyValues(const Knob& knob, const KernelOutline& outline) {
  if (knob.value && knob.value->get_if<bool>() != nullptr) return {false, true};
  if (!IsInteger(knob)) return {*knob.value};
  const int64_t own = knob.value ? *knob.value->AsInteger() : 1;
  std::set<int64_t> values = {own};
  if (IsInWorkgroup(knob, outline)) {
    const auto axes = std::ranges::count_if(
        outline.local, [](const std::string& size) { return !size.empty() && size != "1"; });
    values = axes <= 1   ? std::set<int64_t>{32, 64, 128, 256}
             : axes == 2 ? std::set<int64_t>{4, 8, 16, 32}
                         : std::set<int64_t>{2, 4, 8};
    if (knob.value && own > 0) values.insert(own);
  } else if (knob.origin == Origin::kTested && !knob.compared_with.empty()) {
    values.insert(knob.compared_with.begin(), knob.compared_with.end());
    if (values.size() == 1) values.insert(1);
  } else if (knob.origin == Origin::kTested || absl::StartsWithIgnoreCase(knob.name, "use_")) {
    values.insert({0, 1});
  } else if (HasNameOfSize(knob) && own >= 8 && own < int64_t{1} << 32) {
    values.insert({own / 2, own * 2, own * 4});
  } else if (HasNameOfSize(knob)) {
    values.insert({1, 2, 4, 8});
  }
  return {values.begin(), values.end()};
}

}  // namespace hone
