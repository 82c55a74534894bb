#include "hone/runtime/dispatcher.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "hone/problem/validate.h"
#include "hone/runtime/dispatch/router.h"
#include "hone/tuner/pipeline/tuning_pipeline.h"
#include "hone/tuner/workers/worker_program.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr absl::Duration kDefaultTuningTime = absl::Seconds(10);
constexpr size_t kMostShapesKept = size_t{1} << 24;

// Room for values that are constructed as they are needed: clearing it would cost more than the
// rest of a call.
template <typename T>
union Room {
  Room() {}  // NOLINT(*-member-init,*-use-equals-default)
  std::array<T, kMostArguments> values;
};

// Out of line, which keeps the path of buffers and scalars short.
[[gnu::noinline]] bool BindImageOrSampler(const Feed& feed, uint64_t extent,
                                          const KernelArgument* given, KernelArgument* bound) {
  std::construct_at(bound, feed.kind == Feed::Kind::kSampler ? Sampler() : given[feed.place]);
  return feed.kind == Feed::Kind::kCallersImage ? AsImage(*bound, extent) != nullptr
                                                : std::holds_alternative<Sampler>(*bound);
}

// False if an argument that is given does not fit. `scratch` is by position among the problem's.
[[gnu::always_inline]] inline bool Bind(std::span<const Feed> feeds, const auto& row,
                                        const KernelArgument* given, const BufferView* scratch,
                                        KernelArgument* bound) {
  for (const Feed& feed : feeds) {
    const uint64_t word = Row::Argument(row, feed.position);
    if (feed.kind == Feed::Kind::kCallersBuffer) [[likely]] {
      const BufferView* view = AsBuffer(given[feed.place], word);
      if (view == nullptr) [[unlikely]]
        return false;
      // A shader may ask for a buffer's length, which must be the one that it was tuned with.
      std::construct_at(bound, view->Slice(0, word));
    } else if (feed.kind == Feed::Kind::kScalar) {
      std::construct_at(bound, Scalar{word, feed.size});
    } else if (feed.kind == Feed::Kind::kCallersScalar) {
      const Scalar* scalar = AsScalar(given[feed.place], feed.size, feed.family);
      if (scalar == nullptr) [[unlikely]]
        return false;
      std::construct_at(bound, Scalar{scalar->bits, feed.size});
    } else if (feed.kind == Feed::Kind::kLocalMemory) {
      std::construct_at(bound, LocalMemory{word});
    } else if (feed.kind == Feed::Kind::kEmpty) {
      const BufferView* view = AsBuffer(given[feed.place], 1);
      if (view == nullptr) [[unlikely]]
        return false;
      std::construct_at(bound, BufferView{view->handle});
    } else if (feed.kind == Feed::Kind::kScratch) {
      std::construct_at(bound, scratch[feed.position]);
    } else if (!BindImageOrSampler(feed, word, given, bound)) {
      return false;
    }
    ++bound;
  }
  return true;
}

absl::Status CheckSize(const Problem& problem) {
  const auto too_long = [&](const LaunchSpec& launch) {
    if (!launch.arguments) return false;
    size_t count = 0;
    for (const std::string& name : *launch.arguments)
      count += std::max<size_t>(1, problem.PositionsOf(name).size());
    return count > kMostArguments;
  };
  if (!problem.launches.empty() && problem.launches.size() <= kMostLaunches &&
      problem.arguments.size() <= kMostArguments &&
      std::ranges::none_of(problem.launches, too_long)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat("a dispatcher takes 1 to ", kMostLaunches,
                                                 " launches and up to ", kMostArguments,
                                                 " arguments"));
}

// Brings in the environment and the defaults.
absl::Status CompleteOptions(const Device& device, DispatchOptions& options) {
  AutoTuningConfig& tuning = options.tuning;
  HONE_ASSIGN_OR_RETURN(options.policy, ChoosePolicy(options.policy));
  HONE_ASSIGN_OR_RETURN(tuning.cache_dir, ChooseCacheRoot(tuning.cache_dir));
  if (!tuning.enabled && Tunes(options.policy)) options.policy = Policy::kCacheOnly;
  if (!tuning.max_tuning_time && !tuning.max_trials) {
    tuning.max_tuning_time = kDefaultTuningTime;
    tuning.until_converged =
        tuning.until_converged.value_or(!std::holds_alternative<Exhaustive>(tuning.strategy));
  }
  options.shapes_kept = std::min(options.shapes_kept, kMostShapesKept);
  if (!tuning.filter.empty() || !tuning.shapes.empty() || !tuning.inputs.empty() ||
      tuning.interrupt != nullptr || !tuning.store_decision) {
    return absl::InvalidArgumentError(
        "a dispatcher's tuning takes no filter, shapes, inputs, interrupt or store_decision; "
        "Autotune does");
  }
  if (options.use_workers) {
    HONE_RETURN_IF_ERROR(At("use_workers", FindWorkerProgram(tuning.worker_program).status()));
  }
  if (options.policy == Policy::kTuneInBackground && !options.use_workers) {
    return At("tuning in the background", device.CheckBackgroundUse());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Dispatcher>> Dispatcher::Create(Problem problem, Device& device,
                                                               DispatchOptions options) {
  if (options.tuning.search_space) problem.space = *options.tuning.search_space;
  HONE_RETURN_IF_ERROR(Validate(problem));
  HONE_RETURN_IF_ERROR(At(problem.name, CheckSize(problem)));
  HONE_RETURN_IF_ERROR(RequireSource(problem, device.info().adapter.api));
  HONE_RETURN_IF_ERROR(At(problem.name, CompleteOptions(device, options)));
  // Finds bad limits now, where a search would only leave a line in the log.
  HONE_RETURN_IF_ERROR(CheckTunable(problem, options.tuning));
  auto owned = std::make_unique<const Problem>(std::move(problem));
  HONE_ASSIGN_OR_RETURN(CallForm form, CallForm::Create(*owned, options.shape, options.arguments));
  std::unique_ptr<Dispatcher> dispatcher(
      new Dispatcher(std::move(owned), device, std::move(form), std::move(options)));
  HONE_RETURN_IF_ERROR(dispatcher->router_->LoadDecisions());
  return dispatcher;
}

Dispatcher::Dispatcher(std::unique_ptr<const Problem> problem, Device& device, CallForm form,
                       DispatchOptions options)
    : has_null_stream_(TraitsOf(device.info().adapter.api).has_null_stream),
      rank_(form.rank()),
      argument_count_(problem->arguments.size()),
      row_words_(Row::Words(argument_count_, problem->launches.size())),
      table_(rank_, row_words_, options.shapes_kept),
      form_(std::move(form)),
      problem_(std::move(problem)),
      device_(device),
      router_(std::make_unique<Router>(*problem_, device, form_, std::move(options), table_)) {}

Dispatcher::~Dispatcher() = default;

absl::Status Dispatcher::Launch(Stream stream, absl::Span<const int64_t> shape,
                                absl::Span<const KernelArgument> arguments) {
  if (shape.size() != rank_ || arguments.size() != form_.argument_count() || !CanEnqueueOn(stream))
      [[unlikely]] {
    return LaunchSteps(stream, shape, arguments);
  }
  // The plain case checks and binds in one pass, straight from the table.
  const Route* route = nullptr;
  Dimensions groups{};
  Room<KernelArgument> bound;
  const bool is_plain = table_.Visit(shape, [&](WordTable::Words row) {
    route = PointerIn<const Route>(row[0]);
    if (route == nullptr || route->only_kernel == nullptr) [[unlikely]]
      return false;
    groups = Row::Groups(row, argument_count_, 0);
    return Bind(route->only_feeds, row, arguments.data(), /*scratch=*/nullptr, bound.values.data());
  });
  if (!is_plain) [[unlikely]]
    return LaunchSteps(stream, shape, arguments);
  return route->only_kernel->Enqueue(stream.handle, groups,
                                     {bound.values.data(), route->only_feeds.size()});
}

absl::Status Dispatcher::LaunchSteps(Stream stream, absl::Span<const int64_t> shape,
                                     absl::Span<const KernelArgument> arguments) {
  if (!CanEnqueueOn(stream) && !stream.is_blocking()) {
    return absl::InvalidArgumentError(
        absl::StrCat(problem_->name, ": the stream is null; pass a queue or a command buffer, or ",
                     "Stream::Blocking() to run the call and wait for it"));
  }
  Row row;
  if (shape.size() != rank_ || !table_.Find(shape, {row.words(), row_words_})) {
    const bool is_capturing = !stream.is_blocking() && device_.IsCapturing(stream.handle);
    HONE_RETURN_IF_ERROR(router_->Resolve(shape, arguments, is_capturing, row));
  }
  HONE_RETURN_IF_ERROR(form_.Check(arguments, row.arguments()));
  const Route& route = row.route();
  Room<BufferView> scratch;
  std::unique_lock<std::mutex> lock;
  if (!route.scratch.empty()) {
    HONE_ASSIGN_OR_RETURN(ScratchLane * lane, scratch_.LaneOf(stream.lane));
    lock = std::unique_lock(lane->mutex());
    for (const uint8_t position : route.scratch) {
      HONE_ASSIGN_OR_RETURN(scratch.values[position],
                            lane->Reserve(device_, position, row.arguments()[position]));
    }
  }
  std::vector<Command> blocking;
  for (size_t index = 0; index < route.steps.size(); ++index) {
    const Step& step = route.steps[index];
    const Dimensions groups = Row::Groups(row, argument_count_, index);
    Room<KernelArgument> room;
    Bind(step.feeds, row, arguments.data(), scratch.values.data(), room.values.data());
    const std::span bound(room.values.data(), step.feeds.size());
    if (stream.is_blocking()) {
      blocking.emplace_back(LaunchCommand{step.kernel, groups, {bound.begin(), bound.end()}});
      continue;
    }
    // The lane's last call may still be reading the scratch that the first step writes.
    if (index > 0 || lock) HONE_RETURN_IF_ERROR(device_.EnqueueBarrier(stream.handle));
    HONE_RETURN_IF_ERROR(step.kernel->Enqueue(stream.handle, groups, bound));
  }
  return blocking.empty() ? absl::OkStatus() : device_.Run(blocking, absl::Hours(24)).status();
}

absl::StatusOr<Bindings> Dispatcher::Prepare(absl::Span<const int64_t> shape) {
  if (const Bindings* config = Find(shape)) return *config;
  Row row;
  HONE_RETURN_IF_ERROR(router_->Resolve(shape, std::nullopt, /*is_capturing=*/false, row));
  return row.route().config;
}

void Dispatcher::WaitForTuning() { router_->WaitForTuning(); }

void Dispatcher::ReleaseKernels() { router_->ReleaseKernels(); }

Counters Dispatcher::counters() const { return router_->counters(); }

}  // namespace hone
