#ifndef HONE_TUNER_CLUSTER_DEVICE_SERVER_H_
#define HONE_TUNER_CLUSTER_DEVICE_SERVER_H_

#include "hone/tuner/cluster/link.h"

namespace hone {

// A server's place among those of its machine.
struct Seat {
  int index = 0;  // Which of the selected devices it takes, counting round.
  int count = 1;
  int compilers = 1;  // For its share of the cores.
};

// Runs what comes over `link` on one device, in worker processes, until it is told to quit. It
// reads and writes no file. The program must have called ServeIfWorker.
void ServeDevice(Link& link, Seat seat);

}  // namespace hone

#endif  // HONE_TUNER_CLUSTER_DEVICE_SERVER_H_
