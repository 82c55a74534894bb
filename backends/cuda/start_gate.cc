#include "hone/backends/cuda/start_gate.h"

#include <array>
#include <utility>

#include "hone/util/status_macros.h"

namespace hone::cuda {
namespace {

// PTX, since the driver compiles that several times sooner than NVRTC would start.
constexpr const char* kWait = R"(.version 6.0
.target sm_52
.address_size 64
.visible .entry hone_wait(.param .u64 place, .param .u32 wanted) {
  .reg .u64 address, start, waited;
  .reg .u32 seen, value;
  .reg .pred test;
  ld.param.u64 address, [place];
  ld.param.u32 value, [wanted];
  mov.u64 start, %globaltimer;
again:
  ld.volatile.u32 seen, [address];
  setp.eq.u32 test, seen, value;
  @test ret;
  mov.u64 waited, %globaltimer;
  sub.u64 waited, waited, start;
  setp.lt.u64 test, waited, 2000000;
  @test bra again;
  ret;
}
)";

}  // namespace

absl::StatusOr<std::unique_ptr<StartGate>> StartGate::Create(const Context& context) {
  HONE_ASSIGN_OR_RETURN(std::unique_ptr<Module> module, Module::Load(context, kWait));
  HONE_ASSIGN_OR_RETURN(CUfunction wait, module->FindFunction("hone_wait"));
  void* opened = nullptr;
  HONE_RETURN_IF_ERROR(context.Note(
      context.driver.cuMemHostAlloc(&opened, sizeof(uint32_t), CU_MEMHOSTALLOC_DEVICEMAP),
      "allocating host memory"));
  std::unique_ptr<StartGate> gate(
      new StartGate(context, std::move(module), wait, static_cast<uint32_t*>(opened)));
  gate->Open();
  return gate;
}

StartGate::~StartGate() {
  if (!context_.health.hung()) context_.driver.cuMemFreeHost(opened_);
}

CUresult StartGate::Close(CUstream stream) {
  ++closed_;
  std::array<void*, 2> parameters = {static_cast<void*>(&opened_), &closed_};
  return context_.driver.cuLaunchKernel(wait_, 1, 1, 1, 1, 1, 1, 0, stream, parameters.data(),
                                        nullptr);
}

}  // namespace hone::cuda
