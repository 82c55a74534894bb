#ifndef HONE_SPACE_RNG_H_
#define HONE_SPACE_RNG_H_

#include <cstddef>
#include <cstdint>
#include <random>

namespace hone {

// Random numbers that a seed reproduces with every standard library, which the standard's
// distributions do not promise.
class Rng {
 public:
  explicit Rng(uint64_t seed) : engine_(seed) {}

  // From 0 to bound - 1.
  size_t Below(size_t bound) { return engine_() % bound; }
  // From 0 to just below 1.
  double Uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace hone

#endif  // HONE_SPACE_RNG_H_
