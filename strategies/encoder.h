#ifndef HONE_STRATEGIES_ENCODER_H_
#define HONE_STRATEGIES_ENCODER_H_

#include <cstddef>
#include <vector>

#include "hone/space/navigator.h"
#include "hone/space/space.h"
#include "hone/strategies/gaussian_process.h"

namespace hone {

// Describes configurations to the model by their values and the space's quantities. It never looks
// at a name.
class Encoder {
 public:
  // `sample` shows the quantities' ranges. `navigator` must outlive the encoder.
  Encoder(Navigator& navigator, const std::vector<Config>& sample);

  const std::vector<float>& typical_weights() const { return typical_weights_; }
  size_t trend_count() const { return 2 + trends_.size() + 2 * scales_.size(); }

  Point Encode(const Config& config) const;

 private:
  // A number that follows from one axis's position.
  struct Column {
    size_t axis;
    std::vector<float> by_position;
  };

  // Maps a quantity's logarithm to 0..1.
  struct Scale {
    size_t quantity;
    float lowest;
    float range;
  };

  void AddAxis(size_t axis, const std::vector<Value>& values);
  void AddFeature(size_t axis, std::vector<float> by_position, float weight);
  void AddAlignment(size_t axis, const std::vector<double>& numbers);
  void ChooseQuantities(const std::vector<Config>& sample);
  // The product of all sizes, then the space's own quantities.
  std::vector<float> LogQuantities(const Config& config) const;

  Navigator& navigator_;
  std::vector<float> typical_weights_;
  std::vector<Column> features_;
  std::vector<Column> trends_;
  std::vector<Column> expectations_;
  std::vector<Column> sizes_;  // The logarithms of the axes that look like sizes.
  std::vector<Scale> scales_;
};

}  // namespace hone

#endif  // HONE_STRATEGIES_ENCODER_H_
