// The compiled kernels of one precision. This header is also compiled by nvcc, as C++17.
#pragma once

#include <array>
#include <iterator>

#include "device/backend/kernel_list.hpp"

namespace lapwing::cuda {

constexpr int group_size = 256;

constexpr int leaf_max_columns = 128;
constexpr int leaf_max_blocks = 16;
constexpr std::size_t leaf_min_shared_bytes = 96 << 10;  // of a block of either leaf

/// A thread of the reflector leaf holds its rows of this many columns, and a team of threads all columns.
constexpr int reflector_leaf_slots = 4;
struct ReflectorShape {
  int threads;
  int team;
  int bytes_per_slot;
};
/// The first shape that holds a leaf's rows is the fastest.
constexpr ReflectorShape reflector_shapes[] = {
    {128, 8, 32}, {128, 8, 64}, {128, 8, 128}, {256, 8, 128}, {256, 4, 128}};

/// How register_batch spreads one matrix over threads.
struct BatchShape {
  int lanes;
  int rows_per_lane;
  int warps;  // for one matrix

  constexpr int order() const { return lanes * rows_per_lane; }
  constexpr int threads() const { return warps == 1 ? 64 : warps * lanes; }
  constexpr bool holds(std::size_t element_size) const {
    return static_cast<std::size_t>(rows_per_lane * order() / warps) * element_size <= 576;
  }
};
constexpr BatchShape batch_shapes[] = {{4, 1, 1},  {8, 1, 1},  {16, 1, 1}, {32, 1, 1},
                                       {32, 2, 4}, {32, 3, 8}, {32, 4, 8}};

struct Kernels {
  std::array<const void*, std::size(device::kernel_names)> portable;
  /// For 1, 2, 4 and 8 rows a thread. A block has `leaf_max_columns` threads.
  std::array<const void*, 4> register_leaf;
  std::array<const void*, std::size(reflector_shapes)> reflector_leaf;
  std::array<const void*, std::size(batch_shapes)> register_batch;
  /// If false, a Hopper card runs code for an older architecture, in which the tensor-core kernel is empty.
  bool are_built_for_hopper;
};

const Kernels& s_kernels();
const Kernels& d_kernels();
const Kernels& c_kernels();
const Kernels& z_kernels();

}  // namespace lapwing::cuda
