#include "hone/tests/kernels/guarded_array.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include "absl/time/time.h"
#include "gtest/gtest.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

constexpr size_t kGuardBytes = 4 * kViewAlignment;
constexpr uint32_t kNan = 0x7F7F7F7F | 0x00800080;  // As one float32, and as two float16.

std::vector<std::byte> NanBytes(size_t count) {
  const std::vector<uint32_t> words((count + 3) / 4, kNan);
  const std::span bytes = std::as_bytes(std::span(words));
  return {bytes.begin(), bytes.end()};
}

}  // namespace

GuardedArray::GuardedArray(Device& device, size_t length, ElementType type)
    : device_(device), type_(type), bytes_(length * SizeOf(type)) {
  const std::vector<std::byte> contents = NanBytes(bytes_ + (2 * kGuardBytes));
  memory_ = device.Allocate(contents.size()).value();
  EXPECT_OK(device.Write(contents, memory_->view()));
}

GuardedArray::GuardedArray(Device& device, const Numbers& elements, ElementType type)
    : GuardedArray(device, elements.size(), type) {
  VisitType(type, [&]<typename T>(T) {
    const std::vector<T> typed(elements.begin(), elements.end());
    EXPECT_OK(device.Write(std::as_bytes(std::span(typed)), view()));
  });
}

BufferView GuardedArray::view() const {
  BufferView view = memory_->view().Slice(kGuardBytes, bytes_);
  view.slack = kGuardBytes;
  return view;
}

Numbers GuardedArray::Read() const {
  std::vector<std::byte> guards = NanBytes(bytes_ + (2 * kGuardBytes));
  std::vector<std::byte> contents(guards.size());
  EXPECT_OK(device_.Read(memory_->view(), contents));
  std::memcpy(&guards[kGuardBytes], &contents[kGuardBytes], bytes_);
  EXPECT_EQ(std::memcmp(guards.data(), contents.data(), guards.size()), 0) << "a stray write";
  return VisitType(type_, [&]<typename T>(T) {
    std::vector<T> typed(bytes_ / sizeof(T));
    std::copy_n(&contents[kGuardBytes], bytes_, std::as_writable_bytes(std::span(typed)).data());
    return Numbers(typed.begin(), typed.end());
  });
}

std::map<std::string, Numbers> RunGuarded(Device& device, const Problem& problem,
                                          const Executable& executable,
                                          const std::map<std::string, Numbers>& inputs) {
  std::map<size_t, GuardedArray> arrays;
  const std::vector<LaunchCommand> launches = executable.Bind([&](size_t position) {
    const Argument& argument = problem.arguments[position];
    const size_t length = executable.plan.arguments[position] / SizeOf(argument.type);
    const auto [array, added] =
        argument.is_input()
            ? arrays.try_emplace(position, device, inputs.at(argument.name), argument.type)
            : arrays.try_emplace(position, device, length, argument.type);
    return array->second.view();
  });
  EXPECT_OK(device.Run(std::vector<Command>(launches.begin(), launches.end()), absl::Minutes(1)));
  std::map<std::string, Numbers> outputs;
  for (const auto& [position, array] : arrays) {
    if (problem.arguments[position].is_input()) continue;
    outputs[problem.arguments[position].name] = array.Read();
  }
  return outputs;
}

std::mt19937 SeededRandom(int stream) {
  const int run = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  return std::mt19937((2 * run) + stream);
}

Numbers RandomFloats(size_t length, std::mt19937& random) {
  Numbers numbers(length);
  for (double& number : numbers) number = std::uniform_real_distribution<float>(-1, 1)(random);
  return numbers;
}

}  // namespace hone
