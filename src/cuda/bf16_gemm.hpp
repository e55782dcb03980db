// GEMM in single precision on Hopper's BF16 tensor cores. This header is also compiled by nvcc, as C++17.
//
// Three BF16 parts hold all 24 bits of a float, and six of the nine products of parts matter. A first kernel
// writes the parts of Y to the workspace. The second kernel reads X as it is, and cuts it in registers.
// A complex product is a real one of twice the depth and twice the width, where each entry of Y is a 2 x 2
// block.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "device/backend/kernels/constants.h"

namespace lapwing::cuda {

/// A matrix of real or complex floats. The strides count floats, and one of them is the size of an entry.
template <class Float>
struct Strided {
  Float* data;
  std::int64_t row_stride;
  std::int64_t column_stride;
};

/// D = alpha X Y + beta D. D is not read if beta is 0.
struct Bf16Product {
  bool is_complex;
  bool conjugates_x;
  bool conjugates_y;
  // For complex matrices, `cols`, `depth` and `slice_depth` are doubled.
  int rows;
  int cols;
  int depth;
  int slice_depth;  // a multiple of BF16_STEP. The product of slice s goes to D + s * slice_stride.
  std::int64_t slice_stride;
  float2 alpha;
  float2 beta;
  Strided<const float> x;
  Strided<const float> y;
  Strided<float> d;
  /// Workspace: BF16_TILE_BYTES for each tile of Y with BF16_STEP rows and BF16_TILE columns.
  std::byte* parts_of_y;
  int tiles_per_block;
};

cudaError_t launch_bf16_gemm(const Bf16Product& product, cudaStream_t stream);

}  // namespace lapwing::cuda
