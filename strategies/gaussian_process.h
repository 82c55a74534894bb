#ifndef HONE_STRATEGIES_GAUSSIAN_PROCESS_H_
#define HONE_STRATEGIES_GAUSSIAN_PROCESS_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace hone {

// What the model knows of a configuration.
struct Point {
  // Two points covary by exp(-sum of weight * distance), with each distance cut off at 1.
  std::vector<float> features;
  // Each adds to the target with a coefficient that is standard normal until the data say more.
  std::vector<float> trends;
  // The target that is expected of it before any data. The process models the difference.
  float expectation = 0;
};

// A Gaussian process that keeps its predictions for a pool of candidates current as points come in.
// Adding a point costs points * pool size, and replacing a candidate costs points squared.
class GaussianProcess {
 public:
  struct Prediction {
    float mean;
    float deviation;
  };

  // `typical_weights` are the medians of the features' log-normal priors.
  GaussianProcess(const std::vector<float>& typical_weights, size_t trend_count, size_t max_points,
                  size_t pool_size);
  GaussianProcess(GaussianProcess&&) noexcept;
  ~GaussianProcess();

  size_t size() const;

  // Moves the weights, the amplitude and the noise towards those most probable for these data.
  // Reset must follow.
  void Fit(std::span<const Point> points, std::span<const float> targets, int steps);
  // Starts over with these points. SetTargets must follow this and Add.
  void Reset(std::span<const Point> points);
  // Requires size() < max_points.
  void Add(const Point& point);
  // One for each point. A point without one is taken to turn out as those before it predict.
  void SetTargets(std::span<const std::optional<float>> targets);

  void SetCandidates(std::span<const size_t> slots, std::span<const Point> points);
  Prediction PredictCandidate(size_t slot) const;
  float PredictMean(const Point& point) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hone

#endif  // HONE_STRATEGIES_GAUSSIAN_PROCESS_H_
