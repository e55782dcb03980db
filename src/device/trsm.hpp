#pragma once

#include "device/gemm.hpp"
#include "device/recursion.hpp"
#include "device/waiting.hpp"

namespace lapwing::device {

/// The kernels solve lower triangles alone. An upper one is the same, walked from its last entry backwards.
template <Scalar T>
void launch_substitution(Lane& lane, Kernel kernel, Index groups, Triangle<T> A, Matrix<T> B,
                         auto last_argument) {
  const Matrix<const T> stored = A.square.stored;
  const Index step = A.acts_as_lower() ? 1 : -1;
  const Index start = A.acts_as_lower() ? 0 : A.size() - 1;
  const bool plain = A.square.op == Op::none;
  const T* diagonal = A.diag == Diag::reciprocal ? A.reciprocals : stored.data;
  const Index diagonal_stride = A.diag == Diag::reciprocal ? 1 : stored.ld + 1;
  lane.launch<T>(kernel, {groups}, A.size(), B.cols, stored.data + start * (stored.ld + 1),
                 step * (plain ? 1 : stored.ld), step * (plain ? stored.ld : 1),
                 int{A.square.op == Op::adjoint}, static_cast<int>(A.diag),
                 diagonal + start * diagonal_stride, step * diagonal_stride, B.data + start, step, B.ld,
                 last_argument);
}

/// A small triangle leaves a group room for several teams, once the columns alone fill the device.
template <Scalar T>
void substitute(Lane& lane, Triangle<T> A, Matrix<T> B) {
  Index teams = 1;
  while (teams < TRSM_MOST_TEAMS && 2 * teams * A.size() <= lane.group_size() &&
         B.cols > teams * TRSM_COLUMNS * lane.device().info().units)
    teams *= 2;
  launch_substitution(lane, Kernel::substitute, ceil_div(B.cols, teams * TRSM_COLUMNS), A, B, as_int(teams));
}

/// False if the device, or the lane's scratch, does not allow it.
template <Scalar T>
bool try_substituting_in_chain(Lane& lane, Triangle<T> A, Matrix<T> B) {
  const Index entries = B.rows * B.cols + 1;
  if (!can_wait<T>(lane, entries)) return false;
  ++lane.counters().chains;
  launch_substitution(lane, Kernel::substitute_in_chain, ceil_div(B.rows, TRSV_ROWS) * B.cols, A, B,
                      blank_board<T>(lane, entries));
  return true;
}

/// B = A^-1 B.
template <Scalar T>
void trsm(Lane& lane, Triangle<T> A, Matrix<T> B) {
  const Tuning& tuning = lane.tuning();
  if (B.empty()) return;
  const Step step(lane, "triangular solve");
  const Index leaf = std::min(
      B.cols >= tuning.trsm_many_columns ? tuning.trsm_leaf_for_many : tuning.trsm_leaf, lane.group_size());
  if (B.cols <= tuning.chain_most_columns && A.size() > leaf && try_substituting_in_chain(lane, A, B)) return;
  solve_recursively(lane, A, B, leaf,
                    [&](Triangle<T> block, Matrix<T> rows) { substitute(lane, block, rows); });
}

}  // namespace lapwing::device
