#include "cuda/device.hpp"
#include "cuda/math_overrides.hpp"
#include "cuda/vendor.hpp"
#include "device/backend/speed.hpp"

namespace lapwing::cuda {
namespace {

std::string driver_version() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version == 0 ? "" : text(version / 1000, ".", version % 1000 / 10);
}

std::string why_no_device(cudaError_t code) {
  const std::string wanted = text("CUDA ", CUDART_VERSION / 1000);
  if (driver_version().empty() || code == cudaErrorStubLibrary) {
    return text("no NVIDIA driver is loaded. If this machine has an NVIDIA GPU, install a driver for ",
                wanted);
  }
  if (code == cudaErrorInsufficientDriver) {
    return text("the NVIDIA driver is for CUDA ", driver_version(), " and this build needs ", wanted,
                ". Update the driver, or build Lapwing with an older toolkit");
  }
  if (code == cudaErrorInitializationError) {
    return "cudaGetDeviceCount failed with cudaErrorInitializationError, as it does in a child of fork whose "
           "parent used CUDA. Start the child by exec, or check nvidia-smi";
  }
  return text("cudaGetDeviceCount failed with ", cudaGetErrorName(code),
              ". Check nvidia-smi and CUDA_VISIBLE_DEVICES");
}

device::DeviceInfo describe(int ordinal, const cudaDeviceProp& found) {
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, ordinal), "cudaDeviceGetAttribute");
    return value;
  };
  // A choice that was tuned without cuBLAS must not be used with it. The cache is keyed by the driver's
  // description, so that description names the overrides.
  const MathOverrides overrides = MathOverrides::read();
  const std::string driver =
      text("compute capability ", found.major, ".", found.minor, ", driver for CUDA ", driver_version(),
           overrides.affect(Precision::s) ? ", no cuBLAS in single precision" : "",
           overrides.affect(Precision::d) ? ", no cuBLAS in double precision" : "");
  device::DeviceInfo info{.id = text("cuda:", ordinal),
                          .name = found.name,
                          .driver = driver,
                          .memory = found.totalGlobalMem,
                          .largest_buffer = found.totalGlobalMem,
                          .units = found.multiProcessorCount,
                          .clock_mhz = attribute(cudaDevAttrClockRate) / 1000,
                          .group_size = group_size,
                          .local_memory = static_cast<Index>(found.sharedMemPerBlockOptin),
                          .is_gpu = true,
                          .is_integrated = found.integrated != 0,
                          .has_watchdog = attribute(cudaDevAttrKernelExecTimeout) != 0,
                          .has_double = true,
                          .has_grid_sync = found.cooperativeLaunch != 0,
                          .has_tensor_cores = found.major == 9 && d_kernels().are_built_for_hopper,
                          .has_bf16_gemm = found.major == 9 && found.minor == 0,
                          .step_seconds = found.clusterLaunch != 0 ? 1.3e-6 : 3e-6};
  device::UnitSpeed unit = device::nvidia_unit_speed(found.major, found.minor);
  unit.double_slowdown = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio);
  device::estimate_rates(info, unit, device::share_of_peak_with_cublas);
  return info;
}

class CudaBackend final : public device::Backend {
 public:
  std::string libraries() override { return vendor_versions() + MathOverrides::read().describe(); }

  const std::vector<device::DeviceInfo>& devices(bool /*allows_large_groups*/) override {
    int count = 0;
    const cudaError_t code = cudaGetDeviceCount(&count);
    if (code != cudaSuccess || count == 0)
      throw Error(LAPWING_NO_DEVICE, why_no_device(code == cudaSuccess ? cudaErrorNoDevice : code));
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      cudaDeviceProp& found = properties_.emplace_back();
      check(cudaGetDeviceProperties(&found, ordinal), "cudaGetDeviceProperties");
      devices_.push_back(describe(ordinal, found));
    }
    return devices_;
  }

  device::OpenDevice open(std::optional<std::size_t> index, void* callers_queue) override {
    const std::size_t ordinal = index.value_or(0);
    return open_device(static_cast<int>(ordinal), devices_.at(ordinal), properties_.at(ordinal),
                       static_cast<cudaStream_t>(callers_queue));
  }

 private:
  std::vector<device::DeviceInfo> devices_;
  std::vector<cudaDeviceProp> properties_;
};

}  // namespace
}  // namespace lapwing::cuda

lapwing::device::Backend* lapwing_backend() { return new lapwing::cuda::CudaBackend; }
