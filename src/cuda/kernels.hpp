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

/// A thread of the reflector leaf holds its rows of this many columns, and a team of threads all columns.
constexpr int reflector_leaf_slots = 4;
struct ReflectorShape {
  int team;
  int bytes_a_slot;
};
/// The first that holds the rows is the fastest.
constexpr ReflectorShape reflector_shapes[] = {{8, 32}, {8, 64}, {8, 128}, {4, 128}};

struct Kernels {
  std::array<const void*, std::size(device::kernel_names)> portable;
  /// For 1, 2, 4 and 8 rows a thread. Blocks have from `leaf_most_columns` to `leaf_most_threads` threads.
  std::array<const void*, 4> register_leaf;
  std::array<const void*, std::size(reflector_shapes)> reflector_leaf;
  /// Otherwise a Hopper card runs older code, in which the kernel for its tensor cores is empty.
  bool are_built_for_hopper;
};

const Kernels& s_kernels();
const Kernels& d_kernels();
const Kernels& c_kernels();
const Kernels& z_kernels();

}  // namespace lapwing::cuda
