#ifndef HONE_STRATEGIES_RANKING_H_
#define HONE_STRATEGIES_RANKING_H_

#include <cstddef>
#include <vector>

namespace hone {

// The positions of `costs`, lowest cost first. Equal costs keep their order.
std::vector<size_t> BestFirst(const std::vector<double>& costs);

// Up to `count` positions that stand for all of `costs`, best first: the best count / 2, and the
// others evenly by rank.
std::vector<size_t> Representatives(const std::vector<double>& costs, size_t count);

// Each cost's rank as a quantile of the normal distribution, which no outlier or unit can upset.
// Equal costs share one. The worse half is squeezed, since its order matters less.
std::vector<float> NormalScores(const std::vector<double>& costs);

}  // namespace hone

#endif  // HONE_STRATEGIES_RANKING_H_
