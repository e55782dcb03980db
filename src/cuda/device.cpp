#include "cuda/device.hpp"

#include <nvtx3/nvToolsExt.h>

#include "cuda/math_overrides.hpp"
#include "cuda/staging_buffer.hpp"
#include "cuda/stream.hpp"

namespace lapwing::cuda {
namespace {

using device::LeafKind;

int stream_priority(bool high) {
  int lowest = 0;
  int highest = 0;
  check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "cudaDeviceGetStreamPriorityRange");
  return high ? highest : lowest;
}

/// Everything that a reset of the device destroys.
struct Queues {
  explicit Queues(const cudaDeviceProp& properties)
      : leaves(properties),
        main(stream_priority(false), properties.multiProcessorCount, leaves),
        side(stream_priority(true), properties.multiProcessorCount, leaves) {}

  Epoch epoch;
  LeafLauncher leaves;
  Stream main;
  Stream side;
  Owned<void*, cudaFreeHost> flag;
};

class CudaDevice final : public device::Device, public device::Interop {
 public:
  /// The device must be current.
  CudaDevice(int ordinal, const device::DeviceInfo& info, const cudaDeviceProp& properties,
             cudaStream_t callers_stream)
      : ordinal_(ordinal),
        info_(info),
        properties_(properties),
        callers_stream_(callers_stream),
        queues_(std::make_unique<Queues>(properties)) {}

  const device::DeviceInfo& info() const override { return info_; }

  void enter(const std::function<void()>& on_reset) override {
    overrides_ = MathOverrides::read();
    try {
      current_.emplace(ordinal_).require();
      if (Epoch().id() == epoch()) return;
      auto renewed = std::make_unique<Queues>(properties_);
      on_reset();
      queues_ = std::move(renewed);
    } catch (...) {
      leave();
      throw;
    }
  }
  void leave() noexcept override { current_.reset(); }
  std::uint64_t epoch() const override { return queues_->epoch.id(); }

  std::uint64_t capture_id() override {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    unsigned long long capture = 0;
    const cudaError_t code = cudaStreamGetCaptureInfo(callers_stream_, &status, &capture);
    if (code == cudaErrorStreamCaptureImplicit) {
      throw Error(LAPWING_UNSUPPORTED,
                  "a graph is being captured on a stream that the default stream waits for. Give the context "
                  "a stream of its own, with lapwing_cuda_create");
    }
    check(code, "cudaStreamGetCaptureInfo");
    return status == cudaStreamCaptureStatusNone ? 0 : capture + 1;
  }
  void follow_caller(bool /*is_blocking*/) override { queues_->main.follow(callers_stream_); }
  void lead_caller() override { queues_->main.lead(callers_stream_); }

  device::Queue& main_queue() override { return queues_->main; }
  device::Queue& side_queue() override { return queues_->side; }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    const cudaError_t code = cudaMalloc(&memory, bytes);
    if (code == cudaErrorMemoryAllocation) return nullptr;
    check(code, "cudaMalloc");
    return memory;
  }

  void release(void* memory) noexcept override {
    queues_->epoch.release(memory, [](void* block) { cudaFree(block); });
  }

  bool can_address(const void* memory, std::size_t bytes) override {
    return reaches(memory) && reaches(static_cast<const std::byte*>(memory) + bytes - 1);
  }

  device::HostMemory kind_of(const void* memory, std::size_t bytes) override {
    const cudaMemoryType type = attributes(memory).type;
    if (type == cudaMemoryTypeManaged && properties_.concurrentManagedAccess == 0)
      return device::HostMemory::driver_only;  // as under WSL2, and on Jetson
    const bool is_pinned = type == cudaMemoryTypeHost &&
                           attributes(static_cast<const std::byte*>(memory) + bytes - 1).type == type;
    return is_pinned ? device::HostMemory::pinned : device::HostMemory::pageable;
  }
  int* shared_flag() override {
    if (!queues_->flag) {
      void* memory = nullptr;
      check(cudaMallocHost(&memory, sizeof(int)), "cudaMallocHost");
      queues_->flag.reset(memory);
    }
    return static_cast<int*>(queues_->flag.get());
  }
  std::unique_ptr<device::StagingBuffer> open_staging_buffer(std::size_t bytes) override {
    return cuda::open_staging_buffer(ordinal_, bytes);
  }

  std::size_t gemm_workspace(Precision precision, Index m, Index n, Index /*k*/) override {
    queues_->main.vendor().blas();
    queues_->side.vendor().blas();
    // The BF16 parts of a factor and the slices of the result then rarely have to be cut.
    constexpr Index min_entries_for_more = Index{1} << 25;
    if (info_.has_bf16_gemm && !is_double(precision) && m * n >= min_entries_for_more)
      return std::size_t{96} << 20;
    return std::size_t{properties_.major >= 9 ? 32U : 4U} << 20;  // as the cuBLAS manual recommends
  }
  bool can_multiply(const device::GemmArguments& arguments) override {
    constexpr std::size_t min_workspace = 32 << 10;  // with less than half of this, cuBLAS may refuse
    // Beyond this, the pieces that 32-bit offsets allow would be narrower than cuBLAS's tiles.
    constexpr Index largest_ld = INT32_MAX / 128;
    return !overrides_.affect(arguments.precision) && arguments.workspace.size() >= min_workspace &&
           std::max({arguments.a.ld, arguments.b.ld, arguments.c.ld}) <= largest_ld;
  }
  bool serves_thin_gemm() const override { return true; }
  /// cuBLAS loads two doubles at a time, or else takes a quarter longer.
  bool uses_tensor_cores_well(const device::GemmArguments& arguments) const override {
    const auto in_pairs = [](const auto& A) { return is_aligned(A.data, 16) && A.ld % 2 == 0; };
    return in_pairs(arguments.a) && in_pairs(arguments.b) && in_pairs(arguments.c);
  }

  void begin_trace_range(const char* name) noexcept override { nvtxRangePushA(name); }
  void end_trace_range() noexcept override { nvtxRangePop(); }

  std::optional<device::KernelOverride> batch_lu(Precision precision, Index max_dimension) override {
    const auto* shape = std::ranges::find_if(
        batch_shapes, [&](const BatchShape& each) { return each.order() >= max_dimension; });
    if (shape == std::end(batch_shapes) || !shape->holds(element_size(precision))) return {};
    return device::KernelOverride{as_int(shape - batch_shapes), shape->threads(),
                                  shape->threads() / shape->lanes / shape->warps};
  }

  Index leaf_width(LeafKind kind, Precision precision, Index rows) override {
    return queues_->leaves.width(kind, precision, rows);
  }

  void* callers_queue() override { return callers_stream_; }
  void set_callers_queue(void* queue) override { callers_stream_ = static_cast<cudaStream_t>(queue); }

 private:
  static cudaPointerAttributes attributes(const void* address) {
    cudaPointerAttributes found{};
    check(cudaPointerGetAttributes(&found, address), "cudaPointerGetAttributes");
    return found;
  }
  static bool reaches(const void* address) {
    const cudaPointerAttributes found = attributes(address);
    return found.type != cudaMemoryTypeUnregistered && found.devicePointer == address;
  }

  int ordinal_;
  const device::DeviceInfo& info_;
  const cudaDeviceProp& properties_;
  cudaStream_t callers_stream_;
  std::unique_ptr<Queues> queues_;
  std::optional<CurrentDevice> current_;
  /// Read once per call, so that all steps of a call agree.
  MathOverrides overrides_ = MathOverrides::read();
};

}  // namespace

device::OpenDevice open_device(int ordinal, const device::DeviceInfo& info, const cudaDeviceProp& properties,
                               cudaStream_t callers_stream) {
  const CurrentDevice current(ordinal);
  try {
    current.require();
  } catch (const Error& error) {
    throw Error(LAPWING_NO_DEVICE,
                text(info.id, " cannot be opened: ", error.what(), ". See in nvidia-smi what holds it"));
  }
  cudaFuncAttributes compiled{};
  if (const cudaError_t code = cudaFuncGetAttributes(&compiled, s_kernels().portable.front());
      code != cudaSuccess) {
    if (code == cudaErrorMemoryAllocation) check(code, "loading the kernels");
    throw Error(LAPWING_NO_DEVICE,
                text("this build's kernels do not load on ", info.id, " (", cudaGetErrorName(code),
                     "). Build with -DCMAKE_CUDA_ARCHITECTURES=", properties.major, properties.minor));
  }
  auto opened = std::make_unique<CudaDevice>(ordinal, info, properties, callers_stream);
  device::Interop* interop = opened.get();
  return {std::move(opened), interop};
}

}  // namespace lapwing::cuda
