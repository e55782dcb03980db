// What the GEMMs share. The depth is the inner dimension, k. Split-K cuts the depth into slices, whose
// products are computed separately and then added.
#pragma once

#include "device/backend/kernels/constants.h"
#include "device/blas/elementwise.hpp"

namespace lapwing::device {

template <Scalar T>
GemmArguments make_gemm_arguments(Stream& stream, T alpha, OpView<T> A, OpView<T> B, T beta, Matrix<T> C) {
  return {precision_of<T>,
          A.op,
          B.op,
          alpha,
          beta,
          Untyped<const void>::of(A.stored),
          Untyped<const void>::of(B.stored),
          Untyped<void>::of(C),
          stream.gemm_workspace()};
}

template <Scalar T>
Index fitting_slices(const Stream& stream, Matrix<T> C) {
  return std::min(std::ssize(stream.gemm_workspace()) / 2 / Index{sizeof(T)} / (C.rows * C.cols),
                  max_groups_in_y);
}

/// The slices of C go to the second half of the workspace. The plug-in's GEMM may use the first.
template <Scalar T>
struct SplitWorkspace {
  SplitWorkspace(const Stream& stream, Matrix<T> result)
      : for_products(stream.gemm_workspace().first(stream.gemm_workspace().size() / 512 * 256)), C(result) {}

  Matrix<T> slice(Index index) const {
    T* const first = reinterpret_cast<T*>(for_products.data() + for_products.size());
    return {first + index * C.rows * C.cols, C.rows, C.cols, C.rows};
  }

  GemmArguments arguments(Stream& stream, OpView<T> A, OpView<T> B, Index first, Index count) const {
    GemmArguments made = make_gemm_arguments(stream, T(1), A, B, T(0), slice(first));
    made.workspace = for_products;
    made.slices = count;
    return made;
  }

  void add_slices(Stream& stream, Index count, T alpha, T beta) const {
    // Threads share an entry only if it has many slices, and the entries alone would not fill the device.
    constexpr Index min_entries = 16;
    constexpr Index slices_per_thread = 4;
    Index entries = stream.group_size();
    while (entries > min_entries && count * entries > slices_per_thread * stream.group_size() &&
           C.rows * C.cols < entries * stream.full_grid() / 4)
      entries /= 2;
    stream.launch<T>(Kernel::reduce_split_k, {ceil_div(C.rows * C.cols, entries)}, C.rows, C.cols,
                     as_int(count), as_int(entries), alpha, slice(0).data, beta, C);
  }

  std::span<std::byte> for_products;
  Matrix<T> C;
};

}  // namespace lapwing::device
