#ifndef HONE_TUNER_WORKERS_WORKER_MAIN_H_
#define HONE_TUNER_WORKERS_WORKER_MAIN_H_

#include <vector>

#include "hone/backends/device.h"

namespace hone {

// A program that tunes in worker processes calls this first in main(), since workers are that
// program run again. In a worker it never returns. `backends` are in order of preference.
void ServeIfWorker(int argc, char** argv, const std::vector<const Backend*>& backends);

// Whether this process has made that call. Without it, a worker would run the program itself.
bool CanStartWorkers();

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_WORKER_MAIN_H_
