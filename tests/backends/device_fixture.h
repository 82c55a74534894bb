#ifndef HONE_TESTS_BACKENDS_DEVICE_FIXTURE_H_
#define HONE_TESTS_BACKENDS_DEVICE_FIXTURE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "gtest/gtest.h"
#include "hone/backends/device.h"
#include "hone/backends/kernel_source.h"
#include "hone/keys/api.h"
#include "hone/tests/backends/application.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"

namespace hone {

inline constexpr absl::Duration kPatience = absl::Minutes(1);

inline KernelSource SourceOf(std::string code, std::vector<Definition> definitions = {},
                             Dimensions local = {1, 1, 1}) {
  return {.name = "test.kernel",
          .code = std::make_shared<const std::string>(std::move(code)),
          .definitions = std::move(definitions),
          .local = local};
}

MATCHER_P2(FailsAs, code, text, "") {
  return testing::ExplainMatchResult(FailsWith(text), arg, result_listener) &&
         StatusOf(arg).code() == code;
}

// A device, and buffers of 32-bit words on it.
class DeviceFixture : public testing::Test {
 protected:
  using Words = std::vector<uint32_t>;

  void Open(Api api, bool adopted = false) {
    HONE_REQUIRE_DRIVER(api);
    if (adopted) {
      application_ = Application::Start(api);
      ASSERT_OK_AND_ASSIGN(device_, application_->Adopt());
    } else {
      device_ = OpenTestDevice(api);
      ASSERT_NE(device_, nullptr);
    }
  }

  BufferView Upload(const Words& words) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(words));
    buffers_.push_back(device_->Allocate(bytes.size()).value());
    EXPECT_OK(device_->Write(bytes, buffers_.back()->view()));
    return buffers_.back()->view();
  }

  Words Download(const BufferView& view) {
    Words words(view.size / sizeof(uint32_t));
    EXPECT_OK(device_->Read(view, std::as_writable_bytes(std::span(words))));
    return words;
  }

  absl::Status Run(const std::vector<Command>& commands) {
    return device_->Run(commands, kPatience).status();
  }

  absl::Status CompileAndRun(const KernelSource& source, std::vector<KernelArgument> arguments,
                             Dimensions groups = {1, 1, 1}) {
    HONE_ASSIGN_OR_RETURN(const std::unique_ptr<Kernel> kernel, device_->Compile(source));
    return Run({LaunchCommand{kernel.get(), groups, std::move(arguments)}});
  }

  std::unique_ptr<Application> application_;
  std::unique_ptr<Device> device_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
};

}  // namespace hone

#endif  // HONE_TESTS_BACKENDS_DEVICE_FIXTURE_H_
