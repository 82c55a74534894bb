#ifndef HONE_CACHE_RECORDING_DETAILS_H_
#define HONE_CACHE_RECORDING_DETAILS_H_

#include <string>
#include <vector>

#include "hone/cache/journal_contents.h"
#include "hone/space/value.h"

namespace hone {

// What a recording says besides its trials. Any part may be empty.
struct RecordingDetails {
  std::string problem;
  std::string device;
  Bindings shape;
  std::vector<FinalRanking> finals;
  std::string api;  // Such as "OpenCL".
};

}  // namespace hone

#endif  // HONE_CACHE_RECORDING_DETAILS_H_
