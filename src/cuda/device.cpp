#include "cuda/device.hpp"

#include <nvtx3/nvToolsExt.h>

#include "cuda/port.hpp"
#include "cuda/stream.hpp"

namespace lapwing::cuda {
namespace {

using device::LeafKind;

class CudaDevice final : public device::Device, public device::Interop {
 public:
  /// The device must be current.
  CudaDevice(int ordinal, const device::DeviceInfo& info, const cudaDeviceProp& properties,
             cudaStream_t callers_stream)
      : ordinal_(ordinal),
        info_(info),
        major_(properties.major),
        callers_stream_(callers_stream),
        leaves_(properties) {
    int lowest = 0;
    int highest = 0;
    check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "cudaDeviceGetStreamPriorityRange");
    main_ = std::make_unique<Stream>(lowest, leaves_);
    side_ = std::make_unique<Stream>(highest, leaves_);
  }
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;
  ~CudaDevice() override {
    const CurrentDevice current(ordinal_);
    side_.reset();
    main_.reset();
  }

  const device::DeviceInfo& info() const override { return info_; }

  void enter() override {
    try {
      current_.emplace(ordinal_).require();
      main_->follow(callers_stream_);
    } catch (...) {
      leave();
      throw;
    }
  }
  void leave() noexcept override { current_.reset(); }

  device::Queue& main_queue() override { return *main_; }
  device::Queue& side_queue() override { return *side_; }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    const cudaError_t code = cudaMalloc(&memory, bytes);
    if (code == cudaErrorMemoryAllocation) return nullptr;
    check(code, "cudaMalloc");
    return memory;
  }

  void release(void* memory) noexcept override {
    const CurrentDevice current(ordinal_);
    cudaFree(memory);
  }

  bool can_address(const void* memory, std::size_t bytes) override {
    return reaches(memory) && reaches(static_cast<const std::byte*>(memory) + bytes - 1);
  }

  bool is_pinned(const void* memory, std::size_t bytes) override {
    return attributes(memory).type == cudaMemoryTypeHost &&
           attributes(static_cast<const std::byte*>(memory) + bytes - 1).type == cudaMemoryTypeHost;
  }
  std::unique_ptr<device::Port> open_port(std::size_t bytes) override {
    return cuda::open_port(ordinal_, bytes);
  }

  std::size_t product_scratch(Precision /*precision*/, Index /*m*/, Index /*n*/, Index /*k*/) override {
    main_->vendor().blas();
    side_->vendor().blas();
    return std::size_t{major_ >= 9 ? 32U : 4U} << 20;  // as the cuBLAS manual recommends
  }
  bool can_multiply(const device::Product& product) override {
    constexpr std::size_t least_scratch = 32 << 10;  // with less than half of this, cuBLAS may refuse
    // Beyond this, the pieces that 32-bit offsets allow would be narrower than cuBLAS's tiles.
    constexpr Index largest_ld = INT32_MAX / 128;
    return product.scratch.size() >= least_scratch &&
           std::max({product.a.ld, product.b.ld, product.c.ld}) <= largest_ld;
  }
  bool serves_thin_products() const override { return true; }
  /// cuBLAS loads two doubles at a time, or else takes a quarter longer.
  bool uses_tensor_cores_well(const device::Product& product) const override {
    const auto in_pairs = [](const auto& A) { return is_aligned(A.data, 16) && A.ld % 2 == 0; };
    return in_pairs(product.a) && in_pairs(product.b) && in_pairs(product.c);
  }

  void begin_step(const char* name) noexcept override { nvtxRangePushA(name); }
  void end_step() noexcept override { nvtxRangePop(); }

  Index leaf_width(LeafKind kind, Precision precision, Index rows) override {
    if (kind != LeafKind::vendor) return leaves_.width(kind, precision, rows);
    return INT32_MAX / 4 / rows;  // cuSOLVER counts its scratch, about one more leaf, in an int
  }
  std::size_t vendor_leaf_scratch(Precision precision, Index rows, Index cols, Index ld) override {
    return side_->vendor().getrf_scratch(precision, rows, cols, ld);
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
  int major_;
  cudaStream_t callers_stream_;
  LeafLauncher leaves_;
  std::unique_ptr<Stream> main_;
  std::unique_ptr<Stream> side_;
  std::optional<CurrentDevice> current_;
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
    throw Error(LAPWING_NO_DEVICE,
                text("this build's kernels do not load on ", info.id, " (", cudaGetErrorName(code),
                     "). Build with -DCMAKE_CUDA_ARCHITECTURES=", properties.major, properties.minor));
  }
  auto opened = std::make_unique<CudaDevice>(ordinal, info, properties, callers_stream);
  device::Interop* interop = opened.get();
  return {std::move(opened), interop};
}

}  // namespace lapwing::cuda
