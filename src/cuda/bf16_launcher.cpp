#include "cuda/bf16_launcher.hpp"

#include "cuda/bf16_gemm.hpp"

namespace lapwing::cuda {
namespace {

/// op(A), or its transpose.
template <class Float, class Void>
Strided<Float> strided(device::Untyped<Void> A, Index floats, bool is_transposed) {
  return {static_cast<Float*>(A.data), floats * (is_transposed ? A.ld : 1),
          floats * (is_transposed ? 1 : A.ld)};
}

float2 as_pair(std::complex<double> z) {
  return {static_cast<float>(z.real()), static_cast<float>(z.imag())};
}

/// A block that takes several tiles loads the next while it ends the last. But it must be short-lived, since
/// the side stream's kernels cannot start on its multiprocessor meanwhile.
int tiles_per_block(const Bf16Product& p, Index units) {
  constexpr Index max_steps = 16;
  const Index waves = ceil_div(
      ceil_div(p.rows, BF16_TILE) * ceil_div(p.cols, BF16_TILE) * ceil_div(p.depth, p.slice_depth), units);
  Index run = std::clamp<Index>(max_steps / (p.slice_depth / BF16_STEP), 1, waves);
  // A run that does not divide the waves leaves multiprocessors idle at the end. Accept 3% of that.
  while (run > 1 && round_up(waves, run) - waves > waves / 32) --run;
  return as_int(run);
}

}  // namespace

void multiply_in_bf16(const device::GemmArguments& p, Index units, cudaStream_t stream) {
  const bool is_complex = p.precision == Precision::c;
  const Index floats = is_complex ? 2 : 1;
  const Index depth = floats * (p.op_a == Op::none ? p.a.cols : p.a.rows);
  const bool transposes = device::is_bf16_product_transposed(p.c.rows, p.c.cols);
  const auto a = strided<const float>(p.a, floats, (p.op_a != Op::none) != transposes);
  const auto b = strided<const float>(p.b, floats, (p.op_b != Op::none) != transposes);
  Bf16Product product{.is_complex = is_complex,
                      .conjugates_x = (transposes ? p.op_b : p.op_a) == Op::adjoint,
                      .conjugates_y = (transposes ? p.op_a : p.op_b) == Op::adjoint,
                      .rows = as_int(transposes ? p.c.cols : p.c.rows),
                      .cols = as_int(floats * (transposes ? p.c.rows : p.c.cols)),
                      .depth = as_int(depth),
                      .slice_depth = as_int(round_up(ceil_div(depth, p.slices), BF16_STEP)),
                      .slice_stride = p.slices > 1 ? floats * p.c.cols * p.c.ld : 0,
                      .alpha = as_pair(p.alpha),
                      .beta = as_pair(p.beta),
                      .x = transposes ? b : a,
                      .y = transposes ? a : b,
                      .d = strided<float>(p.c, floats, transposes),
                      .parts_of_y = p.workspace.data(),
                      .tiles_per_block = 1};
  product.tiles_per_block = tiles_per_block(product, units);
  check(launch_bf16_gemm(product, stream), "launching the GEMM in BF16 parts");
}

}  // namespace lapwing::cuda
