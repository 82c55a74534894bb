#include "space/solver.h"

#include <algorithm>
#include <numeric>

namespace hone {
namespace {

constexpr size_t kMaxRememberedVerdicts = size_t{1} << 22;  // Over all constraints.
// Up to here the author's order of axes is quick enough, and it saves sorting the result.
constexpr double kMaxSizeInAuthorsOrder = 8e6;
constexpr int kUniformAttempts = 256;
constexpr int64_t kFirstWalkWork = 1000;

}  // namespace

Solver::Solver(const SpaceData& space) : space_(space) {
  size_t room = kMaxRememberedVerdicts;
  for (const Expression& expression : space.constraints) {
    Constraint& constraint = constraints_.emplace_back(Constraint{AxisFunction(space, expression)});
    size_t combinations = 1;
    const std::vector<size_t>& axes = constraint.function.axes();
    for (size_t i = axes.size(); i-- > 0 && combinations <= room;) {
      constraint.strides.emplace_back(axes[i], combinations);
      combinations *= space.axes[axes[i]].values.size();
    }
    if (combinations <= room / 2) {
      constraint.verdicts.resize(combinations);
      room -= combinations;
    }
  }
  OrderAxes();
  cursor_ = BeginWalk();
}

void Solver::OrderAxes() {
  std::vector<int> level_of(space_.axes.size(), -1);
  const auto place = [&](size_t axis) {
    const auto length = static_cast<uint32_t>(space_.axes[axis].values.size());
    if (level_of[axis] >= 0 || length == 1) return;
    level_of[axis] = static_cast<int>(levels_.size());
    levels_.push_back({axis, length});
  };
  const auto unplaced_size = [&](const std::vector<size_t>& axes) {
    double size = 1;
    for (const size_t axis : axes) {
      if (level_of[axis] < 0) size *= static_cast<double>(space_.axes[axis].values.size());
    }
    return size;
  };

  std::vector<size_t> all_axes(space_.axes.size());
  std::iota(all_axes.begin(), all_axes.end(), 0);
  // Always complete the constraint that is cheapest to complete, so as to prune early.
  while (unplaced_size(all_axes) > (levels_.empty() ? kMaxSizeInAuthorsOrder : 1)) {
    const std::vector<size_t>* cheapest = &all_axes;
    double least = unplaced_size(all_axes);
    for (const Constraint& constraint : constraints_) {
      const double size = unplaced_size(constraint.function.axes());
      if (size > 1 && size < least) {
        least = size;
        cheapest = &constraint.function.axes();
      }
    }
    std::ranges::for_each(*cheapest, place);
  }
  std::ranges::for_each(all_axes, place);
  if (levels_.empty()) levels_.push_back({0, 1});

  for (size_t index = 0; index < constraints_.size(); ++index) {
    int last = 0;
    int last_but_one = 0;
    for (const size_t axis : constraints_[index].function.axes()) {
      last_but_one = std::max(last_but_one, std::min(last, level_of[axis]));
      last = std::max(last, level_of[axis]);
    }
    levels_[last].constraints.push_back(index);
    if (!constraints_[index].verdicts.empty() && last_but_one + 1 < last) {
      levels_[last_but_one].look_aheads.push_back({index, levels_[last].axis});
    }
  }
}

Solver::Walk Solver::BeginWalk() const {
  // With no axes, the one level still needs a place to write.
  return {Config(std::max<size_t>(space_.axes.size(), 1)), std::vector<Walk::Step>(levels_.size())};
}

inline Solver::ConstraintState Solver::Test(size_t index, const Config& config) {
  Constraint& constraint = constraints_[index];
  ConstraintState unremembered = ConstraintState::kUnknown;
  ConstraintState* verdict = &unremembered;
  if (!constraint.verdicts.empty()) {
    verdict = constraint.verdicts.data();
    for (const auto& [axis, stride] : constraint.strides) verdict += config[axis] * stride;
  }
  if (*verdict == ConstraintState::kUnknown) {
    const Cell result = constraint.function.Evaluate(config);
    work_ += constraint.function.work();
    *verdict = ConstraintState::kFaulty;
    if (!result.is_error())
      *verdict = result.truth() ? ConstraintState::kMet : ConstraintState::kBroken;
  }
  ++work_;
  ++constraint.asked;
  constraint.passed += *verdict != ConstraintState::kBroken ? 1 : 0;
  return *verdict;
}

bool Solver::CanBeMet(const LookAhead& look_ahead, Config& config) {
  const size_t length = space_.axes[look_ahead.axis].values.size();
  for (uint32_t& position = config[look_ahead.axis] = 0; position < length; ++position) {
    if (Test(look_ahead.constraint, config) != ConstraintState::kBroken) return true;
  }
  config[look_ahead.axis] = 0;
  return false;
}

template <typename Visit>
void Solver::Continue(Walk& walk, int64_t limit, Visit visit) {
  const int last = static_cast<int>(levels_.size()) - 1;
  const bool packs = space_.codec.fits() && !space_.axes.empty();
  const Walk::Step top;
  while (walk.depth >= 0 && ++work_ < limit) {
    const Level& level = levels_[walk.depth];
    Walk::Step& step = walk.steps[walk.depth];
    if (step.tried == level.length) {
      step.tried = 0;
      --walk.depth;
      continue;
    }
    uint32_t position = step.start + step.tried++;
    if (position >= level.length) position -= level.length;
    walk.config[level.axis] = position;

    const Walk::Step& above = walk.depth == 0 ? top : walk.steps[walk.depth - 1];
    step.faulty = above.faulty;
    ConstraintState verdict = ConstraintState::kMet;
    for (const size_t constraint : level.constraints) {
      verdict = Test(constraint, walk.config);
      if (verdict == ConstraintState::kBroken) break;
      step.faulty |= verdict == ConstraintState::kFaulty;
    }
    const auto can_be_met = [&](const LookAhead& ahead) { return CanBeMet(ahead, walk.config); };
    if (verdict == ConstraintState::kBroken || !std::ranges::all_of(level.look_aheads, can_be_met))
      continue;
    if (packs) step.row = above.row | space_.codec.Field(level.axis, position);
    if (walk.depth < last) {
      ++walk.depth;
    } else if (step.faulty) {
      NoteFault(walk.config);
    } else if (!visit(step.row)) {
      return;
    }
  }
}

void Solver::NoteFault(const Config& config) {
  for (size_t index = 0; index < constraints_.size() && !fault_.has_value(); ++index) {
    if (Test(index, config) == ConstraintState::kFaulty) fault_ = {index, config};
  }
}

std::optional<std::vector<RowCodec::Row>> Solver::List(size_t max_rows, int64_t max_work) {
  if (!space_.codec.fits()) return {};
  std::vector<RowCodec::Row> rows;
  // Pages that are never written cost nothing, whereas growing copies them.
  size_t most = 1;
  for (const Level& level : levels_) most = std::min(most * level.length, max_rows + 1);
  rows.reserve(most);
  Walk walk = BeginWalk();
  Continue(walk, work_ + max_work, [&](RowCodec::Row row) {
    rows.push_back(row);
    return rows.size() <= max_rows;
  });
  if (walk.depth >= 0 || fault_.has_value()) return {};
  if (!std::is_sorted(rows.begin(), rows.end())) std::sort(rows.begin(), rows.end());
  return rows;
}

std::optional<Config> Solver::Sample(Rng& rng, int64_t max_work) {
  const int64_t limit = work_ + max_work;
  Config config(space_.axes.size());
  for (int attempt = 0; attempt < kUniformAttempts && work_ < limit; ++attempt) {
    for (const Level& level : levels_) config[level.axis] = rng.Below(level.length);
    if (IsValid(config)) return config;
  }
  // Restarts get a walk out of a barren corner, and their growing length out of a barren space.
  for (int64_t work = kFirstWalkWork; work_ < limit; work += work / 8) {
    Walk walk = BeginWalk();
    for (size_t i = 0; i < levels_.size(); ++i) walk.steps[i].start = rng.Below(levels_[i].length);
    bool found = false;
    Continue(walk, std::min(limit, work_ + work), [&](RowCodec::Row) { return !(found = true); });
    if (found) return std::move(walk.config);
    if (walk.depth < 0) break;
  }
  return {};
}

std::optional<Config> Solver::Next(int64_t max_work) {
  std::optional<Config> found;
  Continue(cursor_, work_ + max_work, [&](RowCodec::Row) {
    found = cursor_.config;
    return false;
  });
  return found;
}

bool Solver::IsValid(const Config& config) {
  for (size_t index = 0; index < constraints_.size(); ++index) {
    if (Test(index, config) != ConstraintState::kMet) return false;
  }
  return true;
}

size_t Solver::Strictest() const {
  const auto share_passed = [](const Constraint& constraint) {
    if (constraint.asked == 0) return 2.0;
    return static_cast<double>(constraint.passed) / static_cast<double>(constraint.asked);
  };
  return std::ranges::min_element(constraints_, {}, share_passed) - constraints_.begin();
}

}  // namespace hone
