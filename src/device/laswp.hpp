#pragma once

#include "device/context.hpp"
#include "device/kernels/constants.h"

namespace lapwing::device {

/// Swaps row i of A with row pivots[i] - 1 - origin, for each i in turn.
template <Scalar T>
void laswp(Lane& lane, Matrix<T> A, Matrix<const Pivot> pivots, Index origin, Order order) {
  if (A.empty() || pivots.empty()) return;
  // Each group works out the permutation for itself, so more groups than the device runs at once only repeat
  // that.
  const Index groups = std::min(ceil_div(A.cols, LASWP_COLUMNS), lane.full_grid() / 2);
  lane.launch<T>(Kernel::swap_rows, {groups}, A.cols, A, pivots.rows, pivots.data, static_cast<int>(origin),
                 int{order == Order::backward});
}

}  // namespace lapwing::device
