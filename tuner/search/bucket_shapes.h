#ifndef HONE_TUNER_SEARCH_BUCKET_SHAPES_H_
#define HONE_TUNER_SEARCH_BUCKET_SHAPES_H_

#include <vector>

#include "hone/problem/problem.h"
#include "hone/space/value.h"

namespace hone {

// Whether a decision for the problem's shape would serve any other.
bool BucketHasOtherShapes(const Problem& problem);

// Whether the constraints let `config` run at `shape`.
bool Admits(const Problem& problem, const DeviceFacts& device, const Bindings& shape,
            const Bindings& config);

// Other shapes of the problem's bucket that admit `config`, chosen to expose mistakes at the edges:
// the bottom, odd lengths, multiples of 8 and the top. For 1024 they are 513, 871 and 520. Where
// the constraints refuse a length, the nearest with the fewest factors of two takes its place. The
// smallest shape comes first.
std::vector<Bindings> BucketShapes(const Problem& problem, const DeviceFacts& device,
                                   const Bindings& config);

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_BUCKET_SHAPES_H_
