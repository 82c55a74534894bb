#ifndef HONE_TUNER_VERIFY_POISON_H_
#define HONE_TUNER_VERIFY_POISON_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hone/problem/element_type.h"
#include "hone/tuner/verify/comparison.h"

namespace hone {

// What an output holds before a launch: a NaN in every float type, and a rare integer.
inline constexpr uint32_t kPoison = 0x7FF57FF5;

// Whether each element still has the bits of a buffer filled with `pattern`. Empty if none has.
std::vector<bool> FindPattern(ElementType type, Bytes elements, uint32_t pattern);

// Where kPoison would pass for the expected value, an unwritten element would go unseen. If there
// is such a place, returns contents for the whole buffer that pass nowhere.
std::optional<std::vector<std::byte>> SpecialPoison(const Expectation& expectation);

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_POISON_H_
