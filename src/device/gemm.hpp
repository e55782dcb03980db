#pragma once

#include "device/context.hpp"
#include "device/halving.hpp"
#include "device/kernels/constants.h"

namespace lapwing::device {

/// Our own kernel, for what the vendor's library cannot address or has no room for.
template <Scalar T>
void portable_gemm(Lane& lane, T alpha, Factor<T> A, Factor<T> B, T beta, Matrix<T> C) {
  // Small enough for a weak GPU to finish well inside a display driver's watchdog.
  constexpr double most_products_a_launch = 4e9;
  const Index depth = A.cols();
  if (static_cast<double>(C.rows * C.cols) * static_cast<double>(depth) > most_products_a_launch) {
    multiply_in_halves(longest_axis(A, C), A, B, beta, C,
                       [&](auto... piece) { portable_gemm(lane, alpha, piece...); });
    return;
  }
  const Index tiles = ceil_div(C.rows, GEMM_TILE) * ceil_div(C.cols, GEMM_TILE);
  lane.launch<T>(Kernel::multiply_tiles, {std::min(tiles, lane.full_grid())}, C.rows, C.cols, depth, alpha,
                 A.stored, static_cast<int>(A.op), B.stored, static_cast<int>(B.op), beta, C);
}

/// C = alpha A B + beta C. C is not read if beta is 0.
template <Scalar T>
void gemm(Lane& lane, T alpha, Factor<T> A, Factor<T> B, T beta, Matrix<T> C) {
  if (C.empty()) return;
  const Product product{precision_of<T>,
                        A.op,
                        B.op,
                        alpha,
                        beta,
                        Untyped<const void>::of(A.stored),
                        Untyped<const void>::of(B.stored),
                        Untyped<void>::of(C),
                        lane.product_scratch()};
  if (A.cols() > 0 && lane.tuning().vendor_gemm && lane.device().can_multiply(product)) {
    ++lane.counters().vendor_products;
    lane.queue().multiply(product);
  } else {
    ++lane.counters().portable_products;
    portable_gemm(lane, alpha, A, B, beta, C);
  }
}

}  // namespace lapwing::device
