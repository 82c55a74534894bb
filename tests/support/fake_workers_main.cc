// The main() of tests that start workers on the fake backend.

#include "gtest/gtest.h"
#include "hone/tests/support/fake_device.h"
#include "hone/tuner/workers/worker_main.h"

int main(int argc, char** argv) {
  hone::ServeIfWorker(argc, argv, {&hone::FakeBackend()});
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
