#include "hone/kernels/kernels.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "hone/kernels/builtin.h"
#include "hone/keys/api.h"
#include "hone/problem/problem.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// Enough for a good part of a reduction's small space, unless each candidate needs a compile.
constexpr absl::Duration kQuickReductionSearch = absl::Seconds(1);

// The shape that a reduction's dispatcher sees. Decisions are kept by the buckets of its values,
// which are those of Reduction::Key(): all the vectors lie either before the axis or after it. The
// kernels get the true `outer` and `inner` as arguments.
class KeyedShape {
 public:
  explicit KeyedShape(const Reduction& reduction)
      : values_{1, reduction.shape.length, 1, reduction.k},
        rank_(reduction.op == ReduceOp::kTopK ? 4 : 3) {
    values_[reduction.shape.inner == 1 ? 0 : 2] = reduction.shape.vectors();
  }

  absl::Span<const int64_t> values() const { return {values_.data(), rank_}; }

 private:
  std::array<int64_t, 4> values_;
  size_t rank_;
};

// A kernel needs a buffer even for an argument that has no elements.
BufferView OrNoneOf(BufferView other, BufferView view) {
  return view.handle == nullptr && view.size == 0 ? other.Slice(0, 0) : view;
}

}  // namespace

absl::Status Kernels::Reduce(Stream stream, const Reduction& reduction, BufferView elements,
                             BufferView values, BufferView indices) {
  HONE_RETURN_IF_ERROR(reduction.Check());
  if (!reduction.with_indices && indices.handle != nullptr) {
    return absl::InvalidArgumentError(absl::StrCat(
        OpName(reduction.op), ": there is a buffer for indices, but with_indices is not set"));
  }
  const AxisShape& shape = reduction.shape;
  if (shape.vectors() == 0) return absl::OkStatus();
  HONE_ASSIGN_OR_RETURN(Dispatcher* const dispatcher, Reducer(reduction));
  return dispatcher->Launch(
      stream, KeyedShape(reduction).values(),
      {Scalar::Of(static_cast<int32_t>(shape.outer)), Scalar::Of(static_cast<int32_t>(shape.inner)),
       OrNoneOf(values, elements), values, OrNoneOf(values, indices)});
}

absl::Status Kernels::Gemm(Stream stream, GemmShape shape, BufferView a, BufferView b,
                           BufferView c) {
  HONE_ASSIGN_OR_RETURN(Dispatcher* const dispatcher, Multiplier());
  return dispatcher->Launch(stream, {shape.m, shape.n, shape.k},
                            {OrNoneOf(c, a), OrNoneOf(c, b), c});
}

absl::Status Kernels::Convolve(Stream stream, ConvolutionShape shape, BufferView image,
                               BufferView weights, BufferView result) {
  HONE_ASSIGN_OR_RETURN(Dispatcher* const dispatcher, Convolver());
  return dispatcher->Launch(stream, {shape.height, shape.width, shape.size},
                            {OrNoneOf(result, image), weights, result});
}

absl::StatusOr<Bindings> Kernels::Prepare(const Reduction& reduction) {
  HONE_RETURN_IF_ERROR(reduction.Check());
  HONE_ASSIGN_OR_RETURN(Dispatcher* const dispatcher, Reducer(reduction));
  return dispatcher->Prepare(KeyedShape(reduction).values());
}

absl::StatusOr<Bindings> Kernels::Prepare(GemmShape shape) {
  HONE_ASSIGN_OR_RETURN(Dispatcher* const dispatcher, Multiplier());
  return dispatcher->Prepare({shape.m, shape.n, shape.k});
}

absl::StatusOr<Bindings> Kernels::Prepare(ConvolutionShape shape) {
  HONE_ASSIGN_OR_RETURN(Dispatcher* const dispatcher, Convolver());
  return dispatcher->Prepare({shape.height, shape.width, shape.size});
}

void Kernels::WaitForTuning() {
  for (Dispatcher* dispatcher : Created()) dispatcher->WaitForTuning();
}

void Kernels::ReleaseScratch(Stream stream) {
  for (Dispatcher* dispatcher : Created()) dispatcher->ReleaseScratch(stream);
}

void Kernels::ReleaseKernels() {
  for (Dispatcher* dispatcher : Created()) dispatcher->ReleaseKernels();
}

const absl::StatusOr<Dispatcher*>& Kernels::Reducer(const Reduction& reduction) {
  Slot& slot = reducers_[static_cast<size_t>(reduction.op)][static_cast<size_t>(reduction.type)]
                        [reduction.with_indices ? 1 : 0];
  std::call_once(slot.once, [&] {
    DispatchOptions options = options_;
    options.shape = {"outer", "length", "inner"};
    options.arguments = {"outer", "inner", "elements", "values", "indices"};
    AutoTuningConfig& tuning = options.tuning;
    if (TraitsOf(device_.info().adapter.api).specializes && !tuning.max_tuning_time &&
        !tuning.max_trials) {
      tuning.max_tuning_time = kQuickReductionSearch;
    }
    Bindings fixed = {{"type", std::string(TypeName(reduction.type))},
                      {"with_indices", reduction.with_indices}};
    const bool is_top_k = reduction.op == ReduceOp::kTopK;
    if (is_top_k) {
      options.shape.emplace_back("k");
    } else {
      fixed["op"] = std::string(OpName(reduction.op));
    }
    slot.dispatcher = Create(is_top_k ? "topk" : "reduce", fixed, std::move(options));
  });
  return slot.dispatcher;
}

const absl::StatusOr<Dispatcher*>& Kernels::Multiplier() {
  std::call_once(multiplier_.once, [&] {
    DispatchOptions options = options_;
    options.shape = {"m", "n", "k"};
    options.arguments = {"a", "b", "c"};
    multiplier_.dispatcher = Create("gemm", {}, std::move(options));
  });
  return multiplier_.dispatcher;
}

const absl::StatusOr<Dispatcher*>& Kernels::Convolver() {
  std::call_once(convolver_.once, [&] {
    DispatchOptions options = options_;
    options.shape = {"height", "width", "size"};
    options.arguments = {"image", "weights", "result"};
    convolver_.dispatcher = Create("convolution", {}, std::move(options));
  });
  return convolver_.dispatcher;
}

absl::StatusOr<Dispatcher*> Kernels::Create(std::string_view name, const Bindings& fixed_shape,
                                            DispatchOptions options) {
  HONE_ASSIGN_OR_RETURN(Problem problem, BuiltinProblem(name, fixed_shape));
  HONE_ASSIGN_OR_RETURN(std::unique_ptr<Dispatcher> dispatcher,
                        Dispatcher::Create(std::move(problem), device_, std::move(options)));
  const std::scoped_lock lock(mutex_);
  return created_.emplace_back(std::move(dispatcher)).get();
}

std::vector<Dispatcher*> Kernels::Created() {
  const std::scoped_lock lock(mutex_);
  std::vector<Dispatcher*> dispatchers;
  dispatchers.reserve(created_.size());
  for (const auto& dispatcher : created_) dispatchers.push_back(dispatcher.get());
  return dispatchers;
}

}  // namespace hone
