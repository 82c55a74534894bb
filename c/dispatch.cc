// Dispatchers and their launches.

#include <array>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/backends/vulkan/vulkan_backend.h"
#include "hone/c/boundary.h"
#include "hone/c/objects.h"
#include "hone/keys/api.h"
#include "hone/runtime/dispatch/route.h"
#include "hone/runtime/dispatcher.h"
#include "hone/util/product.h"
#include "hone/util/status_macros.h"

namespace {

using hone::KernelArgument;
using hone::c::Clear;
using hone::c::Guard;
using hone::c::Require;

static_assert(HONE_POLICY_TUNE == static_cast<int>(hone::Policy::kTuneOnFirstUse) &&
              HONE_POLICY_BACKGROUND == static_cast<int>(hone::Policy::kTuneInBackground) &&
              HONE_POLICY_CACHE_ONLY == static_cast<int>(hone::Policy::kCacheOnly) &&
              HONE_POLICY_FROZEN == static_cast<int>(hone::Policy::kFrozen));

std::vector<std::string> NamesIn(const char* const* list) {
  std::vector<std::string> names;
  for (; list != nullptr && *list != nullptr; ++list) names.emplace_back(*list);
  return names;
}

void LogToStandardError(void* /*data*/, const char* line) {
  std::fputs(absl::StrCat("hone: ", line, "\n").c_str(), stderr);
}

absl::StatusOr<hone::DispatchOptions> OptionsFrom(const hone_dispatch_options& given) {
  if (given.policy < HONE_POLICY_TUNE || given.policy > HONE_POLICY_FROZEN) {
    return absl::InvalidArgumentError(absl::StrCat("policy ", given.policy, " is no hone_policy"));
  }
  hone::DispatchOptions options = {.shape = NamesIn(given.shape),
                                   .arguments = NamesIn(given.arguments)};
  HONE_ASSIGN_OR_RETURN(options.policy, ChoosePolicy(static_cast<hone::Policy>(given.policy)));
  HONE_ASSIGN_OR_RETURN(options.tuning, hone::c::ConfigFrom(given.tuning));
  // A program that never tunes need not ship the worker.
  options.use_workers = given.tuning.in_process == 0 && Tunes(options.policy);
  options.log = [log = given.log != nullptr ? given.log : LogToStandardError,
                 data = given.log_data](std::string_view line) {
    log(data, hone::RenameCommand(line, hone::kInstalledCommand).c_str());
  };
  return options;
}

// Left uninitialized, since clearing it would cost more than the launch.
union Arguments {
  Arguments() {}  // NOLINT(*-member-init,*-use-equals-default)
  std::array<KernelArgument, hone::kMostArguments> values;
};

// False if `from` is of no known kind. Out of line, or the common kinds would go through a table of
// jumps, which costs more than all the rest.
[[gnu::noinline]] bool ConvertRareKind(const hone_argument& from, KernelArgument* to) {
  if (from.kind == HONE_ARGUMENT_IMAGE) {
    const auto& [handle, extent, layout] = from.as.image;
    std::construct_at(to, hone::ImageView{handle, std::to_array(extent), layout});
  } else if (from.kind == HONE_ARGUMENT_SAMPLER) {
    std::construct_at(to, hone::Sampler{from.as.sampler});
  } else if (from.kind == HONE_ARGUMENT_BITS) {
    std::construct_at(to, hone::Scalar{from.as.scalar.bits, from.as.scalar.size});
  } else {
    return false;
  }
  return true;
}

[[gnu::always_inline]] inline bool Convert(const hone_argument& from, KernelArgument* to) {
  using enum hone::Scalar::Family;
  if (from.kind == HONE_ARGUMENT_BUFFER) [[likely]] {
    const auto& [handle, offset, size] = from.as.buffer;
    std::construct_at(to, hone::BufferView{handle, offset, size});
  } else if (from.kind == HONE_ARGUMENT_INTEGER || from.kind == HONE_ARGUMENT_FLOAT) {
    std::construct_at(to, hone::Scalar{from.as.scalar.bits, from.as.scalar.size,
                                       from.kind == HONE_ARGUMENT_FLOAT ? kFloat : kInteger});
  } else {
    return ConvertRareKind(from, to);
  }
  return true;
}

[[gnu::cold]] absl::Status BadLaunch(const hone_dispatcher* dispatcher, size_t argument_count) {
  HONE_RETURN_IF_ERROR(Require({{"dispatcher", dispatcher}}));
  return absl::InvalidArgumentError(
      argument_count > hone::kMostArguments
          ? absl::StrCat("a launch takes up to ", hone::kMostArguments, " arguments")
          : "shape or arguments is NULL, though its count is not 0");
}

[[gnu::cold]] absl::Status BadKind(size_t index) {
  return absl::InvalidArgumentError(
      absl::StrCat("arguments[", index, "].kind is no hone_argument_kind"));
}

[[gnu::always_inline]] inline hone_status Launch(hone_dispatcher* dispatcher, hone::Stream stream,
                                                 const int64_t* shape, size_t shape_count,
                                                 const hone_argument* arguments, size_t count) {
  return Guard([&]() __attribute__((always_inline)) {
    if (dispatcher == nullptr || count > hone::kMostArguments ||
        (shape == nullptr && shape_count != 0) || (arguments == nullptr && count != 0))
        [[unlikely]] {
      return BadLaunch(dispatcher, count);
    }
    Arguments converted;
    for (size_t index = 0; index < count; ++index) {
      if (!Convert(arguments[index], &converted.values[index])) [[unlikely]]
        return BadKind(index);
    }
    return dispatcher->dispatcher->Launch(stream, {shape, shape_count},
                                          {converted.values.data(), count});
  });
}

hone_status With(hone_dispatcher* dispatcher, const auto& use) {
  return Guard([&]() -> absl::Status {
    HONE_RETURN_IF_ERROR(Require({{"dispatcher", dispatcher}}));
    use(*dispatcher->dispatcher);
    return absl::OkStatus();
  });
}

}  // namespace

hone_status hone_dispatcher_create(const hone_problem* problem, hone_device* device,
                                   const hone_dispatch_options* options,
                                   hone_dispatcher** dispatcher) {
  Clear(dispatcher);
  return Guard([&]() -> absl::Status {
    HONE_RETURN_IF_ERROR(
        Require({{"problem", problem}, {"device", device}, {"dispatcher", dispatcher}}));
    HONE_ASSIGN_OR_RETURN(hone::DispatchOptions converted,
                          OptionsFrom(options != nullptr ? *options : hone_dispatch_options{}));
    HONE_ASSIGN_OR_RETURN(
        std::unique_ptr<hone::Dispatcher> made,
        hone::Dispatcher::Create(problem->problem, *device->device, std::move(converted)));
    *dispatcher = new hone_dispatcher{device->device.get(), std::move(made)};
    return absl::OkStatus();
  });
}

hone_status hone_launch(hone_dispatcher* dispatcher, void* stream, const int64_t* shape,
                        size_t shape_count, const hone_argument* arguments, size_t argument_count) {
  if (stream == nullptr && dispatcher != nullptr &&
      !TraitsOf(dispatcher->device->info().adapter.api).has_null_stream) [[unlikely]] {
    return Guard([] {
      return absl::InvalidArgumentError(
          "the stream is NULL; pass a queue or a command buffer, or call hone_launch_blocking");
    });
  }
  return Launch(dispatcher, stream, shape, shape_count, arguments, argument_count);
}

hone_status hone_launch_blocking(hone_dispatcher* dispatcher, const int64_t* shape,
                                 size_t shape_count, const hone_argument* arguments,
                                 size_t argument_count) {
  return Launch(dispatcher, hone::Stream::Blocking(), shape, shape_count, arguments,
                argument_count);
}

hone_status hone_dispatcher_prepare(hone_dispatcher* dispatcher, const int64_t* shape,
                                    size_t shape_count, hone_config** config) {
  Clear(config);
  return Guard([&]() -> absl::Status {
    HONE_RETURN_IF_ERROR(Require({{"dispatcher", dispatcher}}));
    if (shape_count != 0) HONE_RETURN_IF_ERROR(Require({{"shape", shape}}));
    HONE_ASSIGN_OR_RETURN(hone::Bindings ready,
                          dispatcher->dispatcher->Prepare({shape, shape_count}));
    if (config != nullptr) *config = new hone_config(std::move(ready));
    return absl::OkStatus();
  });
}

hone_status hone_dispatcher_wait(hone_dispatcher* dispatcher) {
  return With(dispatcher, [](hone::Dispatcher& inner) { inner.WaitForTuning(); });
}

hone_status hone_dispatcher_release_stream(hone_dispatcher* dispatcher, void* stream) {
  return With(dispatcher, [&](hone::Dispatcher& inner) {
    inner.ReleaseScratch(stream);
    hone::ReleaseDescriptorSets(*dispatcher->device, static_cast<VkCommandBuffer>(stream));
  });
}

hone_status hone_dispatcher_release_kernels(hone_dispatcher* dispatcher) {
  return With(dispatcher, [](hone::Dispatcher& inner) { inner.ReleaseKernels(); });
}

void hone_dispatcher_free(hone_dispatcher* dispatcher) { delete dispatcher; }
