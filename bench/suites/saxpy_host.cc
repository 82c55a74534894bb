#include "hone/bench/suites/saxpy_host.h"

#include <vulkan/vulkan_core.h>

#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "hone/backends/cuda/compiler.h"
#include "hone/backends/cuda/context.h"
#include "hone/backends/cuda/cuda_backend.h"
#include "hone/backends/linked/all_backends.h"
#include "hone/backends/opencl/describe.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/opencl/opencl_backend.h"
#include "hone/backends/select.h"
#include "hone/backends/vulkan/sample/vulkan_application.h"
#include "hone/backends/vulkan/vulkan_backend.h"
#include "shaderc/shaderc.h"

namespace hone {
namespace {

constexpr uint32_t kGroup = 64;
constexpr uint64_t kBytes = SaxpyHost::kLength * sizeof(float);

constexpr char kOpenClSource[] = R"(
__kernel void saxpy(uint count, float a, __global const float* x, __global float* y) {
  const uint i = get_global_id(0);
  if (i < count) y[i] += a * x[i];
})";

constexpr char kGlslSource[] = R"(#version 450
layout(local_size_x_id = 0) in;
layout(push_constant) uniform Scalars { uint count; float a; };
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < count) y[i] += a * x[i];
})";

constexpr char kCudaSource[] = R"(
extern "C" __global__ void saxpy(unsigned count, float a, const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += a * x[i];
})";

class CudaHost final : public SaxpyHost {
 public:
  explicit CudaHost(const DeviceInfo& info) {
    driver_.cuDevicePrimaryCtxRetain(&context_, info.index);
    driver_.cuCtxPushCurrent(context_);
    driver_.cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING);
    const std::string image =
        cuda::Compile(info, {.code = Share(kCudaSource), .entry = "saxpy"}).value().image;
    CUmodule module = nullptr;
    CHECK_EQ(driver_.cuModuleLoadDataEx(&module, image.data(), 0, nullptr, nullptr), CUDA_SUCCESS);
    driver_.cuModuleGetFunction(&function_, module, "saxpy");
    for (BufferView* view : {&x, &y}) {
      CUdeviceptr address = 0;
      CHECK_EQ(driver_.cuMemAlloc(&address, kBytes), CUDA_SUCCESS);
      *view = {cuda::AsPointer(address), 0, kBytes};
    }
  }

  std::unique_ptr<Device> Adopt() override { return AdoptCudaDevice(context_, stream_).value(); }

  void* Begin() override { return stream_; }

  void LaunchByHand(void* stream, uint32_t count, float a) override {
    std::array<void*, 4> parameters = {&count, &a, static_cast<void*>(&x.handle),
                                       static_cast<void*>(&y.handle)};
    CHECK_EQ(driver_.cuLaunchKernel(function_, (count + kGroup - 1) / kGroup, 1, 1, kGroup, 1, 1, 0,
                                    static_cast<CUstream>(stream), parameters.data(), nullptr),
             CUDA_SUCCESS);
  }

  void Finish() override { CHECK_EQ(driver_.cuStreamSynchronize(stream_), CUDA_SUCCESS); }

 private:
  const cuda::Driver& driver_ = *cuda::Driver::Load().value();
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  CUfunction function_ = nullptr;
};

class OpenClHost final : public SaxpyHost {
 public:
  explicit OpenClHost(cl_device_id device)
      : context_(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr)),
        queue_(clCreateCommandQueue(context_.get(), device, 0, nullptr)) {
    const char* source = kOpenClSource;
    program_.reset(clCreateProgramWithSource(context_.get(), 1, &source, nullptr, nullptr));
    CHECK_EQ(clBuildProgram(program_.get(), 1, &device, "", nullptr, nullptr), CL_SUCCESS);
    kernel_.reset(clCreateKernel(program_.get(), "saxpy", nullptr));
    std::vector<float> ones(kLength, 1);
    for (BufferView* view : {&x, &y}) {
      buffers_.emplace_back(
          clCreateBuffer(context_.get(), CL_MEM_COPY_HOST_PTR, kBytes, ones.data(), nullptr));
      *view = {buffers_.back().get(), 0, kBytes};
    }
  }

  std::unique_ptr<Device> Adopt() override {
    return AdoptOpenClDevice(context_.get(), queue_.get()).value();
  }

  void* Begin() override { return queue_.get(); }

  void LaunchByHand(void* stream, uint32_t count, float a) override {
    clSetKernelArg(kernel_.get(), 0, sizeof(count), &count);
    clSetKernelArg(kernel_.get(), 1, sizeof(a), &a);
    clSetKernelArg(kernel_.get(), 2, sizeof(cl_mem), static_cast<void*>(&x.handle));
    clSetKernelArg(kernel_.get(), 3, sizeof(cl_mem), static_cast<void*>(&y.handle));
    const size_t local = kGroup;
    const size_t global = (count + local - 1) / local * local;
    CHECK_EQ(clEnqueueNDRangeKernel(static_cast<cl_command_queue>(stream), kernel_.get(), 1,
                                    nullptr, &global, &local, 0, nullptr, nullptr),
             CL_SUCCESS);
  }

  void Finish() override { CHECK_EQ(clFinish(queue_.get()), CL_SUCCESS); }

 private:
  opencl::OwnedContext context_;
  opencl::OwnedQueue queue_;
  opencl::OwnedProgram program_;
  opencl::OwnedKernel kernel_;
  std::vector<opencl::OwnedMemory> buffers_;
};

class VulkanHost final : public SaxpyHost {
 public:
  VulkanHost()
      : push_descriptors_(reinterpret_cast<PFN_vkCmdPushDescriptorSetKHR>(
            vkGetDeviceProcAddr(app_.device, "vkCmdPushDescriptorSetKHR"))) {
    for (BufferView* view : {&x, &y}) *view = {app_.NewBuffer(kLength, 1).buffer, 0, kBytes};
    CreateLayout();
    CreatePipeline();
  }

  ~VulkanHost() override {
    vkDestroyPipeline(app_.device, pipeline_, nullptr);
    vkDestroyPipelineLayout(app_.device, layout_, nullptr);
    vkDestroyDescriptorSetLayout(app_.device, set_layout_, nullptr);
  }

  std::unique_ptr<Device> Adopt() override {
    return AdoptVulkanDevice({app_.gpu, app_.device, app_.queue, app_.queue_family}).value();
  }

  void* Begin() override { return app_.Begin(); }

  void LaunchByHand(void* stream, uint32_t count, float a) override {
    auto* commands = static_cast<VkCommandBuffer>(stream);
    const std::array<VkDescriptorBufferInfo, 2> buffers = {
        {{static_cast<VkBuffer>(x.handle), 0, x.size},
         {static_cast<VkBuffer>(y.handle), 0, y.size}}};
    const auto write = [&](uint32_t binding) {
      return VkWriteDescriptorSet{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstBinding = binding,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo = &buffers[binding]};
    };
    const std::array writes = {write(0), write(1)};
    const std::array scalars = {count, std::bit_cast<uint32_t>(a)};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
    push_descriptors_(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 2, writes.data());
    vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, 8, scalars.data());
    vkCmdDispatch(commands, (count + kGroup - 1) / kGroup, 1, 1);
  }

  void Finish() override { app_.SubmitAndWait(); }

 private:
  void CreateLayout() {
    const std::array<VkDescriptorSetLayoutBinding, 2> bindings = {
        {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
         {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT}}};
    const VkDescriptorSetLayoutCreateInfo set{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
        .bindingCount = 2,
        .pBindings = bindings.data()};
    CHECK_EQ(vkCreateDescriptorSetLayout(app_.device, &set, nullptr, &set_layout_), VK_SUCCESS);
    const VkPushConstantRange scalars{VK_SHADER_STAGE_COMPUTE_BIT, 0, 8};
    const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = 1,
                                            .pSetLayouts = &set_layout_,
                                            .pushConstantRangeCount = 1,
                                            .pPushConstantRanges = &scalars};
    CHECK_EQ(vkCreatePipelineLayout(app_.device, &layout, nullptr, &layout_), VK_SUCCESS);
  }

  void CreatePipeline() {
    shaderc_compiler_t compiler = shaderc_compiler_initialize();
    shaderc_compilation_result_t spirv =
        shaderc_compile_into_spv(compiler, kGlslSource, std::strlen(kGlslSource),
                                 shaderc_compute_shader, "", "main", nullptr);
    const VkShaderModuleCreateInfo code{
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = shaderc_result_get_length(spirv),
        .pCode = reinterpret_cast<const uint32_t*>(shaderc_result_get_bytes(spirv))};
    VkShaderModule shader = VK_NULL_HANDLE;
    CHECK_EQ(vkCreateShaderModule(app_.device, &code, nullptr, &shader), VK_SUCCESS);
    shaderc_result_release(spirv);
    shaderc_compiler_release(compiler);
    const VkSpecializationMapEntry group{0, 0, sizeof(kGroup)};
    const VkSpecializationInfo constants{1, &group, sizeof(kGroup), &kGroup};
    const VkComputePipelineCreateInfo pipeline{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                  VK_SHADER_STAGE_COMPUTE_BIT, shader, "main", &constants},
        .layout = layout_};
    CHECK_EQ(vkCreateComputePipelines(app_.device, nullptr, 1, &pipeline, nullptr, &pipeline_),
             VK_SUCCESS);
    vkDestroyShaderModule(app_.device, shader, nullptr);
  }

  sample::VulkanApplication app_;
  PFN_vkCmdPushDescriptorSetKHR push_descriptors_;
  VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
};

}  // namespace

Problem SaxpyProblem() {
  return {.name = "saxpy",
          .shape = {{"n", SaxpyHost::kLength}},
          .space = SearchSpace().Add("GROUP", {kGroup, 2 * kGroup}),
          .defaults = {{"GROUP", kGroup}},
          .arguments = {{.name = "count", .type = ElementType::kUint32, .value = "n"},
                        {.name = "a", .value = "2.0"},
                        {.name = "x", .access = Access::kRead, .length = "n"},
                        {.name = "y", .access = Access::kReadWrite, .length = "n"}},
          .launches = {{.sources = {{Api::kOpenCl, {"saxpy.cl", Share(kOpenClSource)}},
                                    {Api::kVulkan, {"saxpy.comp", Share(kGlslSource)}},
                                    {Api::kCuda, {"saxpy.cu", Share(kCudaSource)}}},
                        .entry = "saxpy",
                        .local = {"GROUP"},
                        .groups = {"ceil_div(n, GROUP)"}}},
          .warm_cache = true};
}

std::unique_ptr<SaxpyHost> SaxpyHost::Start(Api api) {
  const absl::StatusOr<DeviceInfo> best = SelectDevice(AllBackends(), ApiName(api));
  if (!best.ok()) return nullptr;
  if (api == Api::kCuda) return std::make_unique<CudaHost>(*best);
  if (api == Api::kVulkan) return std::make_unique<VulkanHost>();
  return std::make_unique<OpenClHost>(opencl::AllDevices().value().at(best->index));
}

}  // namespace hone
