// Turns a GEMM's arguments into those of the kernel for the BF16 tensor cores.
#pragma once

#include "cuda/runtime.hpp"

namespace lapwing::cuda {

/// The device has `units` multiprocessors.
void multiply_in_bf16(const device::GemmArguments& p, Index units, cudaStream_t stream);

}  // namespace lapwing::cuda
