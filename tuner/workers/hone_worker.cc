// hone-worker: the worker for programs that cannot run themselves again, such as Python.

#include <iostream>
#include <string_view>

#include "hone/backends/linked/all_backends.h"
#include "hone/tuner/workers/messages.h"
#include "hone/tuner/workers/worker_main.h"

int main(int argc, char** argv) {
  hone::ServeIfWorker(argc, argv, hone::AllBackends());
  if (argc == 2 && std::string_view(argv[1]) == "--version") {
    std::cout << hone::message::Handshake() << "\n";
    return 0;
  }
  std::cerr << "hone starts this program itself, to compile and run kernels in a process of their "
               "own.\nhone-worker --version prints the protocol that it speaks.\n";
  return 2;
}
