// The compiled kernels of one precision. This header is also compiled by nvcc, as C++17.
#pragma once

#include <array>
#include <iterator>

#include "device/kernel_list.hpp"

namespace lapwing::cuda {

constexpr int group_size = 256;

constexpr int leaf_most_columns = 128;
constexpr int leaf_most_threads = 256;
constexpr int leaf_most_blocks = 16;

struct Kernels {
  std::array<const void*, std::size(device::kernel_names)> portable;
  /// For 1, 2, 4 and 8 rows a thread. Blocks have from `leaf_most_columns` to `leaf_most_threads` threads.
  std::array<const void*, 4> register_leaf;
};

const Kernels& s_kernels();
const Kernels& d_kernels();
const Kernels& c_kernels();
const Kernels& z_kernels();

}  // namespace lapwing::cuda
