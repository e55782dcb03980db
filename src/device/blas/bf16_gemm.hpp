// Large GEMMs in single precision on the BF16 tensor cores: when they pay, and how they are cut to fit the
// workspace and to fill the device. The kernel is the plug-in's.
#pragma once

#include "device/blas/split_k.hpp"
#include "device/core/halving.hpp"

namespace lapwing::device {

/// A product as the kernel sees it: real, and transposed if that shrinks the factor that goes to the
/// workspace.
template <Scalar T>
struct Bf16Shape {
  static constexpr Index floats = Complex<T> ? 2 : 1;

  Bf16Shape(OpView<T> A, Matrix<T> C)
      : is_transposed(is_bf16_product_transposed(C.rows, C.cols)),
        down(ceil_div(is_transposed ? C.cols : C.rows, BF16_TILE)),
        across(ceil_div(floats * (is_transposed ? C.rows : C.cols), BF16_TILE)),
        steps(ceil_div(floats * A.cols(), BF16_STEP)) {}

  bool fits(std::span<std::byte> workspace) const {
    return across * steps <= std::ssize(workspace) / BF16_TILE_BYTES;
  }

  /// An estimate, in the time that a multiprocessor needs for one step of one tile.
  double time(Index slices, Index units) const {
    constexpr double for_launches = 4;
    constexpr double for_each_tile = 2;
    constexpr double to_add_a_tile = 0.025;
    const Index tiles = down * across * slices;
    return for_launches +
           static_cast<double>(ceil_div(tiles, units)) *
               (static_cast<double>(ceil_div(steps, slices)) + for_each_tile) +
           (slices > 1 ? for_launches / 2 + to_add_a_tile * static_cast<double>(tiles) : 0);
  }

  /// How many split-K slices are fastest, up to `max_slices`.
  Index best_slices(Index max_slices, Index units) const {
    Index best = 1;
    for (Index slices = 2; slices <= std::min({max_slices, steps / 2, units}); ++slices) {
      if (time(slices, units) < time(best, units)) best = slices;
    }
    return ceil_div(steps, ceil_div(steps, best));
  }

  bool is_transposed;
  Index down;
  Index across;
  Index steps;
};

template <Scalar T>
bool suits_bf16(const Stream& stream, OpView<T> A, Matrix<T> C) {
  constexpr Index max_length = Index{1} << 24;  // the kernel counts in 32 bits
  if (is_double(precision_of<T>) || !stream.tuning().bf16_gemm || A.cols() == 0 ||
      stream.gemm_workspace().size() < stream.tuning().bf16_min_workspace ||
      std::max(C.rows, C.cols) > max_length)
    return false;
  // Plain arithmetic needs about three times as long for a step, but has small tiles and one launch.
  constexpr double plain_rate = BF16_TILE * BF16_TILE * BF16_STEP / 3.0;
  const Index units = stream.device().info().units;
  const double plain_time = 2 + static_cast<double>(C.rows * C.cols) * static_cast<double>(A.cols()) *
                                    (Complex<T> ? 4 : 1) / plain_rate / static_cast<double>(units);
  const Bf16Shape shape(A, C);
  const Index slices = shape.best_slices(fitting_slices(stream, C), units);
  return plain_time >= stream.tuning().bf16_min_gain * shape.time(slices, units);
}

/// The kernel adds up each step by itself, and then adds the steps. So its sums are no less accurate than
/// plain ones of `max_terms` terms, if that is at least two steps.
template <Scalar T>
void multiply_in_bf16(Stream& stream, Index max_terms, T alpha, OpView<T> A, OpView<T> B, T beta,
                      Matrix<T> C) {
  constexpr Index steps_that_hide_c = 32;  // at this depth, another pass over C costs little
  const Bf16Shape shape(A, C);
  const Index slices = shape.best_slices(fitting_slices(stream, C), stream.device().info().units);
  const SplitWorkspace<T> split(stream, C);
  const bool is_too_deep = shape.steps > slices * (max_terms / 2);
  if (is_too_deep || !shape.fits(slices > 1 ? split.for_products : stream.gemm_workspace())) {
    const Axis across = shape.is_transposed ? Axis::rows : Axis::cols;
    multiply_in_halves(
        is_too_deep || shape.steps > steps_that_hide_c || shape.across == 1 ? Axis::depth : across, A, B,
        beta, C, [&](auto... piece) { multiply_in_bf16(stream, max_terms, alpha, piece...); });
    return;
  }
  GemmArguments arguments = slices > 1 ? split.arguments(stream, A, B, 0, slices)
                                       : make_gemm_arguments(stream, alpha, A, B, beta, C);
  arguments.in_bf16_parts = true;
  stream.queue().multiply(arguments);
  if (slices > 1) split.add_slices(stream, slices, alpha, beta);
}

}  // namespace lapwing::device
