#ifndef HONE_TUNER_WORKERS_WORKER_MAIN_H_
#define HONE_TUNER_WORKERS_WORKER_MAIN_H_

#include <vector>

#include "hone/backends/device.h"

namespace hone {

// Makes this program its own worker, so that it needs no hone-worker beside it, and its workers can
// have backends of its own. Call it first in main(). In a worker it never returns. `backends` are
// in order of preference.
void ServeIfWorker(int argc, char** argv, const std::vector<const Backend*>& backends);

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_WORKER_MAIN_H_
