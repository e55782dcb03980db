// For the kernels whose groups wait for each other.
#pragma once

#include "device/elementwise.hpp"

namespace lapwing::device {

/// Whether the device allows such a kernel, and the lane's scratch holds a board with so many entries.
template <Scalar T>
bool can_wait(const Lane& lane, Index entries) {
  return lane.tuning().groups_wait && !lane.scratch_columns<T>(entries).empty();
}

/// The most groups that surely run at once.
inline Index most_groups_together(const Lane& lane) {
  return std::min(
      {Index{lane.device().info().units}, lane.group_size(), lane.tuning().grid_leaf_most_groups});
}

/// By which the groups of the next launch pass values.
template <Scalar T>
T* blank_board(Lane& lane, Index entries) {
  T* const board = lane.scratch_columns<T>(entries).data;
  const Index words = entries * Index{sizeof(T) / sizeof(int)};
  fill(lane, {reinterpret_cast<int*>(board), words, 1, words}, -1);
  return board;
}

}  // namespace lapwing::device
