#ifndef HONE_TUNER_SEARCH_PRIORS_H_
#define HONE_TUNER_SEARCH_PRIORS_H_

#include <vector>

#include "hone/cache/trial.h"
#include "hone/space/space.h"
#include "hone/strategies/strategy.h"

namespace hone {

// The times and failures of those trials that lie in `space`. A failure that was not the
// configuration's fault is left out.
Prior PriorOfTrials(const std::vector<Trial>& trials, const Space& space);

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_PRIORS_H_
