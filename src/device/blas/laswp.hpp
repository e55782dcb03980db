#pragma once

#include "device/backend/kernels/constants.h"
#include "device/runtime/stream.hpp"

namespace lapwing::device {

/// Moves whole columns through the stream's GEMM workspace, whose first column holds the permutation.
template <Scalar T>
class RowPermutation {
 public:
  /// For columns that end at row `end` of the whole matrix, and have up to `max_rows` rows.
  RowPermutation(Stream& stream, Index max_rows, Index end)
      : stream_(stream), workspace_(stream.workspace_columns<T>(max_rows)), end_(end) {}

  /// Whether this is faster than to move only the rows that `swaps` pivots name.
  bool suits(Matrix<T> A, Index swaps) const {
    const Tuning& tuning = stream_.tuning();
    return swaps >= tuning.min_swaps_to_permute &&
           A.rows * Index{sizeof(T)} <= swaps * tuning.max_column_bytes_per_swap &&
           groups_for(A) >= std::min(A.cols, ceil_div(stream_.full_grid(), 16));
  }

  /// Puts swaps before those that are already known. They start at row `origin`, and end where those start.
  void prepend(Matrix<const Pivot> pivots, Index origin, Order order) {
    const Index rows = end_ - origin;
    stream_.launch<float>(Kernel::trace_swaps, {ceil_div(rows, stream_.group_size())}, rows, pivots.rows,
                          pivots.data, as_int(origin), int{order == Order::backward}, rows - traced_,
                          sources(rows));
    traced_ = rows;
  }

  void forget() { traced_ = 0; }

  void apply(Matrix<T> A) const {
    stream_.launch<T>(Kernel::permute_rows, {groups_for(A)}, A.rows, A.cols, A, sources(A.rows),
                      as_int(end_ - A.rows), workspace_.columns({1, workspace_.cols}));
  }

 private:
  Index groups_for(Matrix<T> A) const {
    return std::min({A.cols, workspace_.cols - 1, stream_.full_grid() / 2});
  }
  int* sources(Index last_rows) const {
    return reinterpret_cast<int*>(workspace_.data) + workspace_.rows - last_rows;
  }

  Stream& stream_;
  Matrix<T> workspace_;
  Index end_;
  Index traced_ = 0;
};

/// Moves the rows that the pivots name, in few passes over A. False if the stream has no workspace for the
/// plan.
template <Scalar T>
bool try_planned_moves(Stream& stream, Matrix<T> A, Matrix<const Pivot> pivots, Index origin, Order order) {
  const Index chunk = LASWP_MOVES * stream.group_size() / 2;
  const Matrix<int> moves = stream.workspace_columns<int>(4 * chunk);
  if (moves.empty()) return false;
  const Index chunks = ceil_div(pivots.rows, chunk);
  for (Index step = 0; step < chunks; ++step) {
    const Range k =
        Range{(order == Order::forward ? step : chunks - 1 - step) * chunk, pivots.rows}.first(chunk);
    const auto share = static_cast<Index>(
        std::bit_ceil(static_cast<std::uint64_t>(ceil_div(2 * k.size(), stream.group_size()))));
    ++stream.counters().planned_moves;
    stream.launch<float>(Kernel::plan_moves, {share}, as_int(k.begin), as_int(k.size()), pivots.data,
                         as_int(origin), int{order == Order::backward}, moves.data);
    stream.launch<T>(Kernel::move_rows,
                     {std::min(ceil_div(A.cols * share, LASWP_MOVES), stream.full_grid() / 2)}, A.cols, A,
                     as_int(share), moves.data);
  }
  return true;
}

/// Swaps row i of A with row pivots[i] - 1 - origin, for each i in turn.
template <Scalar T>
void laswp(Stream& stream, Matrix<T> A, Matrix<const Pivot> pivots, Index origin, Order order) {
  if (A.empty() || pivots.empty()) return;
  if (RowPermutation<T> permutation(stream, A.rows, origin + A.rows); permutation.suits(A, pivots.rows)) {
    permutation.prepend(pivots, origin, order);
    permutation.apply(A);
    return;
  }
  if (pivots.rows >= stream.tuning().min_swaps_to_plan &&
      A.cols >= stream.tuning().min_columns_to_plan_swaps &&
      try_planned_moves(stream, A, pivots, origin, order))
    return;
  // Each group works out the permutation for itself, so more groups than the device runs at once would only
  // repeat that work.
  const Index groups = std::min(ceil_div(A.cols, LASWP_COLUMNS), stream.full_grid() / 2);
  stream.launch<T>(Kernel::swap_rows, {groups}, A.cols, A, pivots.rows, pivots.data, as_int(origin),
                   int{order == Order::backward});
}

}  // namespace lapwing::device
