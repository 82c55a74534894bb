#include "hone/strategies/gaussian_process.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace hone {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

// Keeps the factorisation stable in single precision.
constexpr float kMinNoise = 2e-3F;
constexpr float kTypicalNoise = 0.03F;
// Of the normal priors on the settings' logarithms.
constexpr float kWeightPrecision = 0.8F;
constexpr float kAmplitudePrecision = 4;

Eigen::Map<const VectorXf> AsVector(std::span<const float> values) {
  return {values.data(), std::ssize(values)};
}

// A point in each row.
struct PointTable {
  PointTable(Index rows, Index feature_count, Index trend_count)
      : features(MatrixXf::Zero(rows, feature_count)), trends(MatrixXf::Zero(rows, trend_count)) {}

  void Set(Index row, const Point& point) {
    features.row(row) = AsVector(point.features);
    trends.row(row) = AsVector(point.trends);
  }

  // From each of the first `rows` points.
  auto Distances(Index rows, Index feature, const Point& to) const {
    return (features.col(feature).head(rows).array() - to.features[feature]).abs().min(1.0F);
  }

  MatrixXf features;
  MatrixXf trends;
};

}  // namespace

struct GaussianProcess::State {
  Index feature_count() const { return points.features.cols(); }
  float amplitude() const { return settings[feature_count()]; }
  float noise() const { return settings[feature_count() + 1] + kMinNoise; }

  VectorXf Similarities(const PointTable& table, Index rows, const Point& to) const {
    ArrayXf distance = ArrayXf::Zero(rows);
    for (Index f = 0; f < feature_count(); ++f)
      distance += settings[f] * table.Distances(rows, f, to);
    // The cut-off keeps products clear of subnormal numbers, which are slow.
    return amplitude() * (-distance.min(20.0F)).exp();
  }

  VectorXf Covariances(const PointTable& table, Index rows, const Point& to) const {
    return Similarities(table, rows, to) + table.trends.topRows(rows) * AsVector(to.trends);
  }

  // Takes these points, and gives the upper triangle of their similarities.
  MatrixXf Factorise(std::span<const Point> given) {
    size = std::ssize(given);
    MatrixXf similarities = MatrixXf::Zero(size, size);
    for (Index i = 0; i < size; ++i) {
      points.Set(i, given[i]);
      similarities.col(i).head(i + 1) = Similarities(points, i + 1, given[i]);
    }
    MatrixXf covariances = points.trends.topRows(size) * points.trends.topRows(size).transpose();
    covariances += similarities.transpose();
    covariances.diagonal().array() += noise();
    factor.topLeftCorner(size, size) = covariances.llt().matrixL();
    return similarities;
  }

  auto Lower() const { return factor.topLeftCorner(size, size).triangularView<Eigen::Lower>(); }

  // Of the log likelihood, by the settings' logarithms.
  ArrayXf Gradient(std::span<const Point> given, std::span<const float> targets) {
    const MatrixXf similarities = Factorise(given);
    MatrixXf root = MatrixXf::Identity(size, size);
    Lower().solveInPlace(root);
    const MatrixXf inverse = root.transpose() * root;
    const VectorXf alpha = inverse * AsVector(targets);
    ArrayXf gradient = ArrayXf::Zero(settings.size());
    for (Index i = 0; i < size; ++i) {
      const ArrayXf pull = (alpha.head(i) * alpha[i] - inverse.col(i).head(i)).array() *
                           similarities.col(i).head(i).array();
      for (Index f = 0; f < feature_count(); ++f) {
        gradient[f] -= settings[f] * (pull * points.Distances(i, f, given[i])).sum();
      }
      gradient[feature_count()] += pull.sum();
    }
    const float diagonal = (alpha.squaredNorm() - inverse.trace()) / 2;
    gradient[feature_count()] += diagonal * amplitude();
    gradient[feature_count() + 1] = diagonal * (noise() - kMinNoise);
    return gradient;
  }

  // Rows of `covariances` with the points become rows of projections.
  void Project(MatrixXf& covariances) const {
    factor.topLeftCorner(size, size)
        .transpose()
        .triangularView<Eigen::Upper>()
        .solveInPlace<Eigen::OnTheRight>(covariances);
  }

  // The weights, then the amplitude, then the noise.
  ArrayXf typical_settings;
  ArrayXf settings;

  PointTable points;
  Index size = 0;
  MatrixXf factor;        // Cholesky's, of the points' covariances.
  VectorXf whitened;      // The targets, solved against the factor.
  VectorXf coefficients;  // The targets, solved against the covariances.

  PointTable pool;
  MatrixXf projections;  // For each candidate, its covariances solved against the factor.
  VectorXf means;
  VectorXf explained;  // The part of each candidate's variance that the points account for.
};

GaussianProcess::GaussianProcess(const std::vector<float>& typical_weights, size_t trend_count,
                                 size_t max_points, size_t pool_size) {
  const Index features = std::ssize(typical_weights);
  const auto trends = static_cast<Index>(trend_count);
  const auto points = static_cast<Index>(max_points);
  const auto pool = static_cast<Index>(pool_size);
  ArrayXf settings(features + 2);
  settings << AsVector(typical_weights).array(), 1, kTypicalNoise;
  state_ = std::make_unique<State>(State{
      .typical_settings = settings,
      .settings = settings,
      .points = PointTable(points, features, trends),
      .factor = MatrixXf(points, points),
      .pool = PointTable(pool, features, trends),
      .projections = MatrixXf(pool, points),
      .means = VectorXf::Zero(pool),
      .explained = VectorXf::Zero(pool),
  });
}

GaussianProcess::GaussianProcess(GaussianProcess&&) noexcept = default;
GaussianProcess::~GaussianProcess() = default;

size_t GaussianProcess::size() const { return state_->size; }

// Resilient propagation: each setting has its own stride, which grows while its slope keeps its
// sign.
void GaussianProcess::Fit(std::span<const Point> points, std::span<const float> targets,
                          int steps) {
  State& s = *state_;
  ArrayXf strides = ArrayXf::Constant(s.settings.size(), 0.3F);
  ArrayXf previous = ArrayXf::Zero(s.settings.size());
  ArrayXf precision = ArrayXf::Constant(s.settings.size(), kWeightPrecision);
  precision[s.feature_count()] = kAmplitudePrecision;
  for (int step = 0; step < steps; ++step) {
    const ArrayXf gradient =
        s.Gradient(points, targets) - precision * (s.settings / s.typical_settings).log();
    if (!gradient.allFinite()) break;
    const ArrayXf direction = gradient.sign();
    strides *= (direction * previous < 0).select(0.5F, 1 + 0.2F * direction * previous);
    s.settings *= (strides * direction).exp();
    previous = direction;
  }
}

void GaussianProcess::Reset(std::span<const Point> points) {
  State& s = *state_;
  s.Factorise(points);
  MatrixXf covariances(s.means.size(), s.size);
  for (Index i = 0; i < s.size; ++i) {
    covariances.col(i) = s.Covariances(s.pool, s.means.size(), points[i]);
  }
  s.Project(covariances);
  s.projections.leftCols(s.size) = covariances;
  s.explained = covariances.rowwise().squaredNorm();
}

void GaussianProcess::Add(const Point& point) {
  State& s = *state_;
  const Index n = s.size;
  VectorXf row = s.Covariances(s.points, n, point);
  s.Lower().solveInPlace(row);
  const float variance = s.amplitude() + AsVector(point.trends).squaredNorm() - row.squaredNorm();
  const float pivot = std::sqrt(std::max(0.0F, variance) + s.noise());
  s.points.Set(n, point);
  s.factor.row(n).head(n) = row;
  s.factor(n, n) = pivot;
  s.projections.col(n) =
      (s.Covariances(s.pool, s.means.size(), point) - s.projections.leftCols(n) * row) / pivot;
  s.explained += s.projections.col(n).cwiseAbs2();
  ++s.size;
}

void GaussianProcess::SetTargets(std::span<const std::optional<float>> targets) {
  State& s = *state_;
  s.whitened = VectorXf::Zero(s.size);
  VectorXf predicted = VectorXf::Zero(s.size);
  for (Index i = 0; i < s.size; ++i) {
    const std::optional<float>& target = targets[i];
    if (target.has_value()) s.whitened[i] = (*target - predicted[i]) / s.factor(i, i);
    predicted.tail(s.size - i) += s.whitened[i] * s.factor.col(i).segment(i, s.size - i);
  }
  s.means = s.projections.leftCols(s.size) * s.whitened;
  s.coefficients = s.factor.topLeftCorner(s.size, s.size)
                       .transpose()
                       .triangularView<Eigen::Upper>()
                       .solve(s.whitened);
}

void GaussianProcess::SetCandidates(std::span<const size_t> slots, std::span<const Point> points) {
  State& s = *state_;
  MatrixXf covariances(std::ssize(points), s.size);
  for (Index i = 0; i < covariances.rows(); ++i) {
    covariances.row(i) = s.Covariances(s.points, s.size, points[i]);
  }
  s.Project(covariances);
  for (Index i = 0; i < covariances.rows(); ++i) {
    const auto slot = static_cast<Index>(slots[i]);
    const VectorXf projection = covariances.row(i);
    s.pool.Set(slot, points[i]);
    s.projections.row(slot).head(s.size) = projection;
    s.means[slot] = projection.dot(s.whitened);
    s.explained[slot] = projection.squaredNorm();
  }
}

GaussianProcess::Prediction GaussianProcess::PredictCandidate(size_t slot) const {
  const State& s = *state_;
  const auto i = static_cast<Index>(slot);
  const float variance = s.amplitude() + s.pool.trends.row(i).squaredNorm() - s.explained[i];
  return {s.means[i], std::sqrt(std::max(1e-6F, variance))};
}

float GaussianProcess::PredictMean(const Point& point) const {
  return state_->Covariances(state_->points, state_->size, point).dot(state_->coefficients);
}

}  // namespace hone
