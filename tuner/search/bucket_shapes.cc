#include "hone/tuner/search/bucket_shapes.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "hone/keys/shape_key.h"
#include "hone/problem/problem_keys.h"
#include "hone/space/space.h"

namespace hone {
namespace {

// So a constraint such as n % 500 == 0 is met, but not one with a larger odd factor.
constexpr int64_t kTriesForEachStep = 512;
constexpr int64_t kLongestLength = int64_t{1} << 60;

// Where the search for a length begins.
struct Start {
  int64_t length;
  int64_t direction;
  int64_t step;  // Odd multiples of this come first, then those of twice as much, and so on.
};

enum class Edge : uint8_t { kBottom, kRagged, kAligned, kTop };

// `stagger` makes lengths unequal, which exposes a kernel that mixes two of them up.
Start StartOf(Edge edge, int64_t top, int64_t stagger) {
  const int64_t bottom = top / 2 + 1;
  if (top < 64) stagger = 0;
  switch (edge) {
    case Edge::kBottom:
      return {bottom + 2 * stagger, 1, 1};
    case Edge::kRagged:
      // The longest tail that a vector of eight can leave.
      return {std::min(top - 1, (bottom + (top - bottom) / 10 * 7) | 7) - 2 * stagger, -1, 1};
    case Edge::kAligned:
      // This gets past a test of the vector width, and still fills no large tile.
      return {bottom + (top < 256 ? 0 : 16 * stagger), 1, 8};
    case Edge::kTop:
      break;
  }
  return {top, -1, 1};
}

// The problem's whole numbers whose bucket holds others too.
std::vector<std::string> VaryingNames(const Problem& problem) {
  std::vector<std::string> names;
  for (const KeyField& field : BucketKey(problem, problem.shape).Fields()) {
    if (!field.bucketed) continue;
    const int64_t length = *problem.shape.at(field.name).get_if<int64_t>();
    if (length > 2 && length <= kLongestLength) names.push_back(field.name);
  }
  return names;
}

class ShapeFinder {
 public:
  ShapeFinder(const Problem& problem, const DeviceFacts& device, const Bindings& config)
      : problem_(problem), device_(device), config_(config) {}

  Bindings Find(Edge edge) const {
    Bindings shape = problem_.shape;
    std::map<int64_t, std::vector<std::string>> stuck;  // By their length.
    int64_t stagger = 0;
    for (const std::string& name : VaryingNames(problem_)) {
      if (!Move({name}, edge, stagger++, shape))
        stuck[*shape.at(name).get_if<int64_t>()].push_back(name);
    }
    // Equal lengths may have to stay equal.
    for (const auto& [length, names] : stuck) {
      if (names.size() > 1) Move(names, edge, 0, shape);
    }
    return shape;
  }

 private:
  // Gives `names` one new length in `shape`, if any other than their own is admitted.
  bool Move(const std::vector<std::string>& names, Edge edge, int64_t stagger,
            Bindings& shape) const {
    const int64_t own = *shape.at(names.front()).get_if<int64_t>();
    const int64_t top = Bucket(own);
    if (edge == Edge::kTop && own == top) return true;
    std::vector<Expression> constraints = problem_.space.constraints;
    std::erase_if(constraints, [&](const Expression& constraint) {
      return std::ranges::find_first_of(constraint.names(), names) == constraint.names().end();
    });
    Bindings variables = Constants(shape, device_);
    variables.insert(config_.begin(), config_.end());
    const auto take = [&](int64_t length) {
      for (const std::string& name : names) variables[name] = length;
      const auto holds = [&](const Expression& constraint) {
        return constraint.EvaluateCondition(variables).value_or(false);
      };
      if (length == own || !std::ranges::all_of(constraints, holds)) return false;
      Bindings moved = shape;
      for (const std::string& name : names) moved[name] = length;
      // A parameter's values may read the shape too.
      if (!Admits(problem_, device_, moved, config_)) return false;
      shape = std::move(moved);
      return true;
    };

    if (edge == Edge::kTop && take(top)) return true;
    const Start start = StartOf(edge, top, stagger);
    for (int64_t step = start.step; step <= top; step *= 2) {
      int64_t length = (start.length / step | 1) * step;
      if ((length - start.length) * start.direction < 0) length += 2 * step * start.direction;
      for (int64_t tries = 0; tries < kTriesForEachStep && Bucket(length) == top; ++tries) {
        if (take(length)) return true;
        length += 2 * step * start.direction;
      }
    }
    return false;
  }

  const Problem& problem_;
  const DeviceFacts& device_;
  const Bindings& config_;
};

}  // namespace

bool BucketHasOtherShapes(const Problem& problem) { return !VaryingNames(problem).empty(); }

bool Admits(const Problem& problem, const DeviceFacts& device, const Bindings& shape,
            const Bindings& config) {
  return CheckConfig(problem.space, Constants(shape, device), config).ok();
}

std::vector<Bindings> BucketShapes(const Problem& problem, const DeviceFacts& device,
                                   const Bindings& config) {
  const ShapeFinder finder(problem, device, config);
  std::vector<Bindings> shapes;
  for (const Edge edge : {Edge::kBottom, Edge::kRagged, Edge::kAligned, Edge::kTop}) {
    Bindings shape = finder.Find(edge);
    if (shape != problem.shape && std::ranges::find(shapes, shape) == shapes.end()) {
      shapes.push_back(std::move(shape));
    }
  }
  return shapes;
}

}  // namespace hone
