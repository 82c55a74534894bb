#include <string>
#include <vector>

#include "hone/bench/cluster/mpi_world.h"
#include "hone/bench/cluster/simulate_command.h"
#include "hone/bench/commands/commands.h"
#include "hone/bench/start_up.h"
#include "hone/tuner/cluster/cluster.h"

int main(int argc, char** argv) {
  hone::StartUp(argc, argv);
  const auto coordinate = [&](const std::vector<hone::Link*>& links) {
    hone::Cluster cluster(links);
    const hone::Tuner tuner = [&](const hone::Problem& problem, const std::string& selector,
                                  const hone::AutoTuningConfig& config) {
      return links.empty() ? hone::AutotuneOnDevices(problem, selector, config)
                           : cluster.Autotune(problem, selector, config);
    };
    const hone::Subcommand root = {
        .name = "mpi",
        .summary = "hone over MPI. Rank 0 searches, and each other rank measures on one device.",
        .example = "mpirun -n 5 --bind-to none mpi tune gemm --strategy exhaustive",
        .children = {hone::TuneCommand(tuner), hone::SimulateCommand(links)}};
    return hone::RunCommandLine(root, argc, argv);
  };
  return hone::RunOnRanks(coordinate, hone::ServeDeviceOrSimulation);
}
