#pragma once

#include "cuda/runtime.hpp"

namespace lapwing::cuda {

/// `info` and `properties` must outlive the device.
device::OpenDevice open_device(int ordinal, const device::DeviceInfo& info, const cudaDeviceProp& properties,
                               cudaStream_t callers_stream);

}  // namespace lapwing::cuda
