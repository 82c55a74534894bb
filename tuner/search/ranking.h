#ifndef HONE_TUNER_SEARCH_RANKING_H_
#define HONE_TUNER_SEARCH_RANKING_H_

#include <optional>
#include <string>
#include <vector>

#include "hone/cache/journal_contents.h"
#include "hone/tuner/search/trial_log.h"

namespace hone {

// Orders the finalists' new trials into `ranking`, and counts its ties. Among ties a stored winner
// goes first, and then the default.
void RankFinalists(const std::vector<Trial>& trials, const TrialLog& log,
                   const std::vector<Bindings>& incumbents, FinalRanking& ranking);

// A note, if the intervals are too wide to tell the winner from one that may be clearly faster.
std::optional<std::string> NoiseNote(const std::vector<Trial>& ranking);

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_RANKING_H_
