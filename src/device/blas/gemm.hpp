// GEMM on a device: chooses between the vendor's library and our kernels, and splits the work.
#pragma once

#include "device/blas/bf16_gemm.hpp"
#include "device/blas/elementwise.hpp"
#include "device/core/halving.hpp"

namespace lapwing::device {

/// Whether a GEMM has a thin result and a long inner dimension, like V^H C in the QR.
template <Scalar T>
bool is_deep(OpView<T> A, Matrix<T> C) {
  constexpr Index max_thickness = 512;
  const Index thickness = std::min(C.rows, C.cols);
  return thickness <= max_thickness && A.cols() >= 4 * thickness;
}

template <Scalar T>
Index tiles_of(const Stream& stream, GemmKernel method, Matrix<T> C) {
  const auto tiles = [&](Index rows, Index cols) { return ceil_div(C.rows, rows) * ceil_div(C.cols, cols); };
  if (method == GemmKernel::vendor) return tiles(64, 64);
  if (method == GemmKernel::thin) return tiles(GEMM_TILE(sizeof(T)), GEMM_TILE(sizeof(T)));
  if (method == GemmKernel::tensor_cores) return tiles(TENSOR_TILE_ROWS, TENSOR_TILE_COLUMNS);
  return tiles(GROUP_TILE_ROWS(Complex<T>, method == GemmKernel::large_tiles),
               GROUP_TILE_COLUMNS(Complex<T>, stream.group_size()));
}

/// Whether the result has so few entries that a tile would be nearly empty.
template <Scalar T>
bool is_few_dot_products(OpView<T> A, OpView<T> B) {
  constexpr Index max_dot_products = 16;
  return A.op == Op::adjoint && B.op == Op::none && A.rows() * B.cols() <= max_dot_products;
}

/// Launches one of our own kernels. Slice s of the depth goes to the columns of C from s * C.cols on.
template <Scalar T>
void launch_gemm_kernel(Stream& stream, GemmKernel method, T alpha, OpView<T> A, OpView<T> B, T beta,
                        Matrix<T> C, Index slices, Index slice_depth) {
  if (method == GemmKernel::thin && is_few_dot_products(A, B)) {
    stream.launch<T>(Kernel::gemm_dot_products, {C.rows * C.cols, slices}, C.rows, C.cols, A.cols(),
                     slice_depth, alpha, A.stored, B.stored, beta, C);
    return;
  }
  Grid grid{tiles_of(stream, method, C), slices};
  Kernel kernel = Kernel::gemm_thin;
  if (method == GemmKernel::thin) {
    grid.x = std::min(grid.x, stream.full_grid());
  } else if (method == GemmKernel::tensor_cores) {
    kernel = Kernel::gemm_tensor_cores;
    grid.threads = TENSOR_THREADS;
  } else {
    kernel = method == GemmKernel::large_tiles ? Kernel::gemm_large_tiles : Kernel::gemm_small_tiles;
    grid.threads = as_int(TILED_GEMM_THREADS(stream.group_size()));
  }
  stream.launch<T>(kernel, grid, C.rows, C.cols, A.cols(), slice_depth, alpha, A.stored,
                   static_cast<int>(A.op), B.stored, static_cast<int>(B.op), beta, C);
}

/// The depth of a split-K slice: at most `max_terms`, and less if more slices help to fill the device.
template <Scalar T>
Index slice_depth(const Stream& stream, GemmKernel method, Index max_terms, OpView<T> A, Matrix<T> C) {
  constexpr Index step = 32;
  if (A.cols() <= max_terms && (method == GemmKernel::vendor || !is_deep(A, C))) return A.cols();
  const Index min_depth = std::min<Index>(max_terms, method == GemmKernel::thin ? step : 256);
  Index filling = stream.full_grid() / 2 / tiles_of(stream, method, C);
  if (method == GemmKernel::thin)
    filling = std::max(filling, ceil_div(A.cols(), stream.tuning().thin_gemm_depth));
  const Index slices = std::max(ceil_div(A.cols(), max_terms),
                                std::min({filling, A.cols() / min_depth, fitting_slices(stream, C)}));
  return round_up(ceil_div(A.cols(), slices), step);
}

template <Scalar T>
void gemm_split_k(Stream& stream, GemmKernel method, T alpha, OpView<T> A, OpView<T> B, T beta, Matrix<T> C,
                  Index depth) {
  const SplitWorkspace<T> split(stream, C);
  const auto multiply_by_vendor = [&](Index first, Index count, Range k) {
    if (!k.empty())
      stream.queue().multiply(split.arguments(stream, A({0, C.rows}, k), B(k, {0, C.cols}), first, count));
  };

  if (method == GemmKernel::vendor) {
    const Index whole = A.cols() / depth;
    multiply_by_vendor(0, whole, {0, whole * depth});
    multiply_by_vendor(whole, 1, {whole * depth, A.cols()});
  } else {
    launch_gemm_kernel(stream, method, T(1), A, B, T(0), split.slice(0), ceil_div(A.cols(), depth), depth);
  }
  split.add_slices(stream, ceil_div(A.cols(), depth), alpha, beta);
}

template <Scalar T>
GemmKernel choose_gemm_kernel(Stream& stream, Index max_terms, OpView<T> A, OpView<T> B, Matrix<T> C) {
  if (max_terms >= Index{2} * BF16_STEP && suits_bf16(stream, A, C)) return GemmKernel::bf16_parts;
  const Tuning& tuning = stream.tuning();
  Device& device = stream.device();
  const Index side = tuning.min_large_gemm_side;
  const Index thickness = std::min(C.rows, C.cols);
  const bool large = thickness >= side && std::max({C.rows, C.cols, A.cols()}) >= 16 * side;
  const bool thin = is_deep(A, C) || (C.cols <= side / 2 && A.cols() <= side / 2);
  const bool is_tiny_split_k = is_deep(A, C) && C.cols > 1 && C.rows * C.cols <= tuning.thin_max_entries &&
                               A.cols() <= tuning.vendor_gemm_depth;
  if (A.cols() == 0 || is_tiny_split_k) return GemmKernel::thin;

  const GemmArguments arguments = make_gemm_arguments(stream, T(1), A, B, T(0), C);
  if (large && std::same_as<T, double> && tuning.tensor_cores &&
      !(tuning.vendor_gemm && device.uses_tensor_cores_well(arguments) && device.can_multiply(arguments)) &&
      device.trusts_tensor_kernel())
    return GemmKernel::tensor_cores;
  const GemmKernel preferred = tuning.large_gemm_kernels.at(static_cast<std::size_t>(precision_of<T>));
  // The vendor's library may be unable to address the matrices, or lack the workspace.
  if (preferred == GemmKernel::vendor && tuning.vendor_gemm && (!thin || device.serves_thin_gemm()) &&
      device.can_multiply(arguments))
    return GemmKernel::vendor;
  if (large && preferred == GemmKernel::large_tiles) return preferred;
  return !large && (thin || thickness < side / 2) ? GemmKernel::thin : GemmKernel::small_tiles;
}

/// The most work in one launch: little enough for a weak GPU to finish well inside a display driver's
/// watchdog.
template <Scalar T>
double max_multiply_adds_per_launch(const DeviceInfo& info, GemmKernel method) {
  constexpr double at_any_rate = 4e9;
  if (!info.has_watchdog && (method == GemmKernel::vendor || method == GemmKernel::tensor_cores))
    return HUGE_VAL;
  const double rate =
      (is_double(precision_of<T>) ? info.double_rate : info.single_rate) / (Complex<T> ? 4 : 1);
  return method == GemmKernel::thin ? at_any_rate : std::max(at_any_rate, rate / 4);
}

/// GEMM by the given method. No plain sum has more than `max_terms` terms. The thin kernel's sums are
/// compensated, and may have any length.
template <Scalar T>
void multiply(Stream& stream, GemmKernel method, Index max_terms, T alpha, OpView<T> A, OpView<T> B, T beta,
              Matrix<T> C) {
  if (method == GemmKernel::bf16_parts) {
    if constexpr (!is_double(precision_of<T>)) multiply_in_bf16(stream, max_terms, alpha, A, B, beta, C);
    return;
  }
  const auto halve = [&](Axis axis) {
    multiply_in_halves(axis, A, B, beta, C,
                       [&](auto... piece) { multiply(stream, method, max_terms, alpha, piece...); });
  };

  const bool is_compensated = method == GemmKernel::thin;
  Index depth = slice_depth(stream, method, is_compensated ? INT32_MAX : max_terms, A, C);
  if (is_compensated && is_few_dot_products(A, B)) depth = std::max(depth, 16 * stream.group_size());
  constexpr Index tiles_that_fill = 256;
  // Only a vendor's GEMM that serves thin operands can compute several slices at once. And if one slice fills
  // the device, running them one after another uses cuBLAS's fastest kernels.
  const bool runs_slices_in_sequence =
      method == GemmKernel::vendor &&
      (!stream.device().serves_thin_gemm() || tiles_of(stream, method, C) >= tiles_that_fill);
  if (static_cast<double>(C.rows * C.cols) * static_cast<double>(A.cols()) >
      max_multiply_adds_per_launch<T>(stream.device().info(), method)) {
    // Do not halve the depth of a compensated GEMM if that can be avoided: the halves would be added without
    // compensation.
    const bool keeps_depth = is_compensated && std::max(C.rows, C.cols) > GEMM_TILE(sizeof(T));
    halve(!keeps_depth ? longest_axis(A, C) : C.rows > C.cols ? Axis::rows : Axis::cols);
  } else if (depth < A.cols() && ceil_div(A.cols(), depth) <= fitting_slices(stream, C) &&
             !runs_slices_in_sequence) {
    gemm_split_k(stream, method, alpha, A, B, beta, C, depth);
  } else if (A.cols() > max_terms && !is_compensated) {
    halve(Axis::depth);
  } else if (method == GemmKernel::vendor) {
    stream.queue().multiply(make_gemm_arguments(stream, alpha, A, B, beta, C));
  } else {
    launch_gemm_kernel(stream, method, alpha, A, B, beta, C, 1, A.cols());
  }
}

/// C = alpha A B + beta C. C is not read if beta is 0.
template <Scalar T>
void gemm(Stream& stream, T alpha, OpView<T> A, OpView<T> B, T beta, Matrix<T> C) {
  if (C.empty()) return;
  const Index max_terms = is_deep(A, C) ? stream.tuning().vendor_gemm_depth : INT32_MAX;
  const GemmKernel method = choose_gemm_kernel(stream, max_terms, A, B, C);
  ++stream.counters().gemms_by(method);
  multiply(stream, method, max_terms, alpha, A, B, beta, C);
}

/// W = V^H C, with sums as short as `stream.sums` asks for.
template <Scalar T>
void inner_products(Stream& stream, Input<T> V, OpView<T> C, Matrix<T> W) {
  if (W.empty()) return;
  const OpView<T> adjoint{V, Op::adjoint};
  const Index terms = std::min({stream.sums.max_terms(V.rows), stream.tuning().vendor_gemm_depth, V.rows});
  // For a small GEMM our compensated kernel is faster, since it needs no extra launch for a last, shorter
  // slice.
  constexpr Index tile = GEMM_TILE(sizeof(T));
  const bool is_small = round_up(W.rows, tile) * round_up(W.cols, tile) <=
                        stream.tuning().compensated_max_multiplications / V.rows / for_type<T>(1, 4, 4, 16);
  const bool compensates = stream.sums.method == Summation::compensated ||
                           (terms < V.rows && (is_small || is_few_dot_products(adjoint, C)));
  const GemmKernel method = compensates ? GemmKernel::thin : choose_gemm_kernel(stream, terms, adjoint, C, W);
  ++stream.counters().gemms_by(method);
  if (method != GemmKernel::thin) stream.sums.longest = std::max(stream.sums.longest, terms);
  multiply(stream, method, terms, T(1), adjoint, C, T(0), W);
}

}  // namespace lapwing::device
