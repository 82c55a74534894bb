// Devices, their buffers, and the dispatcher.

#include <nanobind/ndarray.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "hone/backends/linked/all_backends.h"
#include "hone/backends/select.h"
#include "hone/python/core/adopt_opencl.h"
#include "hone/python/core/bindings.h"
#include "hone/python/core/conversions.h"
#include "hone/runtime/dispatcher.h"
#include "hone/util/errors.h"

namespace hone::python {
namespace {

using HostBytes = nb::ndarray<uint8_t, nb::c_contig, nb::device::cpu>;
using ConstHostBytes = nb::ndarray<const uint8_t, nb::c_contig, nb::device::cpu>;

// A buffer and a dispatcher share their device, since Python drops objects in any order.
struct SharedDevice {
  std::shared_ptr<Device> device;
};

struct DeviceBuffer {
  std::shared_ptr<Device> device;
  std::shared_ptr<Buffer> buffer;
};

Policy PolicyNamed(const std::string& name) {
  const std::vector<std::string> names = {"tune", "background", "cache_only", "frozen"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    Check(
        absl::InvalidArgumentError(absl::StrCat("unknown policy ", name, Suggestion(name, names))));
  }
  return static_cast<Policy>(found - names.begin());
}

// A scalar's bytes, or a buffer's (handle, offset, size).
KernelArgument ArgumentOf(nb::handle argument) {
  if (nb::isinstance<nb::bytes>(argument)) {
    const auto bytes = nb::borrow<nb::bytes>(argument);
    Scalar scalar = {.size = static_cast<uint32_t>(std::min(bytes.size(), sizeof(uint64_t)))};
    std::memcpy(&scalar.bits, bytes.c_str(), scalar.size);
    return scalar;
  }
  return BufferView{std::bit_cast<void*>(nb::cast<uintptr_t>(argument[0])),
                    nb::cast<uint64_t>(argument[1]), nb::cast<uint64_t>(argument[2])};
}

class SharedDispatcher {
 public:
  SharedDispatcher(const Problem& problem, const SharedDevice& device,
                   std::vector<std::string> shape, std::vector<std::string> arguments,
                   const std::string& policy, nb::handle settings)
      : device_(device.device) {
    const DispatchOptions options = {.shape = std::move(shape),
                                     .arguments = std::move(arguments),
                                     .policy = PolicyNamed(policy),
                                     .tuning = ConfigOf(settings),
                                     .use_workers = true,
                                     .log = [this](std::string_view line) { Keep(line); }};
    dispatcher_ = WithoutGil([&] { return Take(Dispatcher::Create(problem, *device_, options)); });
  }

  // A search in the background may be waiting for the GIL, to call the reference.
  ~SharedDispatcher() {
    WithoutGil([&] { dispatcher_.reset(); });
  }

  // Stream 0 stands for Stream::Blocking().
  void Launch(uintptr_t stream, const std::vector<int64_t>& shape, const nb::list& given) {
    std::vector<KernelArgument> arguments;
    arguments.reserve(given.size());
    for (const nb::handle argument : given) arguments.push_back(ArgumentOf(argument));
    const Stream to = stream == 0 ? Stream::Blocking() : Stream(std::bit_cast<void*>(stream));
    WithoutGil([&] { Check(dispatcher_->Launch(to, shape, arguments)); });
  }

  nb::object Prepare(const std::vector<int64_t>& shape) {
    return ToPython(WithoutGil([&] { return Take(dispatcher_->Prepare(shape)); }));
  }

  nb::object TakeLog() {
    const std::scoped_lock lock(mutex_);
    return ToPython(std::exchange(log_, {}));
  }

 private:
  // Lines come from threads that hold the dispatcher's locks, and so must not wait for the GIL.
  void Keep(std::string_view line) {
    const std::scoped_lock lock(mutex_);
    log_.emplace_back(line);
  }

  std::mutex mutex_;
  std::vector<std::string> log_;
  const std::shared_ptr<Device> device_;
  std::unique_ptr<Dispatcher> dispatcher_;
};

SharedDevice Open(const std::string& selector, const Problem* problem) {
  std::vector<const Backend*> backends = AllBackends();
  if (problem != nullptr && selector.empty()) {
    std::erase_if(backends, [apis = problem->Apis()](const Backend* backend) {
      return std::ranges::count(apis, backend->api()) == 0;
    });
  }
  return {Take(OpenDevice(backends, selector))};
}

nb::object ListDevices() {
  return ToPython(WithoutGil([] {
    std::vector<DeviceInfo> all;
    for (const Backend* backend : AllBackends()) {
      for (DeviceInfo& device : Take(backend->ListDevices())) all.push_back(std::move(device));
    }
    return all;
  }));
}

nb::tuple DescribeTensor(const nb::ndarray<nb::ro>& tensor) {
  bool is_contiguous = true;
  int64_t stride = 1;
  for (size_t axis = tensor.ndim(); axis-- > 0;) {
    is_contiguous &= tensor.shape(axis) == 1 || tensor.stride(axis) == stride;
    stride *= static_cast<int64_t>(tensor.shape(axis));
  }
  return nb::make_tuple(std::bit_cast<uintptr_t>(tensor.data()), tensor.nbytes(),
                        is_contiguous || tensor.size() == 0);
}

}  // namespace

void BindDispatch(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  module.def("devices", ListDevices);
  module.def("describe_tensor", DescribeTensor);

  nb::class_<SharedDevice>(module, "Device")
      .def_static("open", Open, nb::arg("selector"), nb::arg("problem").none(), without_gil)
      .def_static("adopt_opencl",
                  [](uintptr_t context, uintptr_t queue) {
                    return SharedDevice{Take(AdoptOpenClHandles(context, queue))};
                  })
      .def_prop_ro("info", [](const SharedDevice& self) { return ToPython(self.device->info()); })
      .def(
          "upload",
          [](const SharedDevice& self, const ConstHostBytes& from) {
            // No API has empty buffers.
            const uint64_t bytes = std::max<uint64_t>(from.size(), 4);
            DeviceBuffer made = {self.device, Take(self.device->Allocate(bytes))};
            if (from.size() == 0) return made;
            Check(self.device->Write(std::as_bytes(std::span(from.data(), from.size())),
                                     made.buffer->view().Slice(0, from.size())));
            return made;
          },
          without_gil);

  nb::class_<DeviceBuffer>(module, "Buffer")
      .def_prop_ro("place",
                   [](const DeviceBuffer& self) {
                     const BufferView view = self.buffer->view();
                     return nb::make_tuple(std::bit_cast<uintptr_t>(view.handle), view.offset);
                   })
      .def(
          "download",
          [](const DeviceBuffer& self, const HostBytes& to) {
            if (to.size() == 0) return;
            Check(self.device->Read(self.buffer->view().Slice(0, to.size()),
                                    std::as_writable_bytes(std::span(to.data(), to.size()))));
          },
          without_gil);

  nb::class_<SharedDispatcher>(module, "Dispatcher")
      .def(nb::init<const Problem&, const SharedDevice&, std::vector<std::string>,
                    std::vector<std::string>, const std::string&, nb::handle>())
      .def("launch", &SharedDispatcher::Launch)
      .def("prepare", &SharedDispatcher::Prepare)
      .def("take_log", &SharedDispatcher::TakeLog);
}

}  // namespace hone::python
