#pragma once

#include "device/context.hpp"
#include "device/kernels/constants.h"

namespace lapwing::device {

/// Moves whole columns through the lane's scratch. False if that is too small to keep the device busy.
template <Scalar T>
bool try_permuting(Lane& lane, Matrix<T> A, Matrix<const Pivot> pivots, Index origin, Order order) {
  // The first column of the scratch holds the permutation.
  const Matrix<T> scratch = lane.scratch_columns<T>(A.rows);
  const Index groups = std::min({A.cols, scratch.cols - 1, lane.full_grid() / 2});
  if (groups < std::min(A.cols, ceil_div(lane.full_grid(), 16))) return false;
  int* const sources = reinterpret_cast<int*>(scratch.data);
  lane.launch<float>(Kernel::trace_swaps, {ceil_div(A.rows, lane.group_size())}, A.rows, pivots.rows,
                     pivots.data, as_int(origin), int{order == Order::backward}, sources);
  lane.launch<T>(Kernel::permute_rows, {groups}, A.rows, A.cols, A, sources,
                 scratch.columns({1, scratch.cols}));
  return true;
}

/// Swaps row i of A with row pivots[i] - 1 - origin, for each i in turn.
template <Scalar T>
void laswp(Lane& lane, Matrix<T> A, Matrix<const Pivot> pivots, Index origin, Order order) {
  if (A.empty() || pivots.empty()) return;
  const Tuning& tuning = lane.tuning();
  const bool is_dense = pivots.rows >= tuning.least_swaps_to_permute &&
                        A.rows * Index{sizeof(T)} <= pivots.rows * tuning.bytes_worth_a_swap;
  if (is_dense && try_permuting(lane, A, pivots, origin, order)) return;
  // Each group works out the permutation for itself, so more groups than the device runs at once only repeat
  // that.
  const Index groups = std::min(ceil_div(A.cols, LASWP_COLUMNS), lane.full_grid() / 2);
  lane.launch<T>(Kernel::swap_rows, {groups}, A.cols, A, pivots.rows, pivots.data, as_int(origin),
                 int{order == Order::backward});
}

}  // namespace lapwing::device
