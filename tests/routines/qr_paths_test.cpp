// The QR's leaves, thresholds and queues.
#include <set>

#include "device/runtime/call_scope.hpp"
#include "support/fixture.hpp"

namespace lapwing::test {
namespace {

LAPWING_SUITE(QrPaths, every_route_and_precision());

/// Columns whose cosines are about a half: too far from orthogonal for one Cholesky pass.
Dense correlated(Generator& draw, Index m, Index n) {
  return draw.rounded(draw.gaussian(m, n) - Dense(m, n, 1.5));
}

TEST_P(QrPaths, HoldAroundEveryBlockSizeAndThreshold) {
  std::set<Index> sizes{8, 16, 32, 64};  // the block sizes inside the kernels
  std::set<Index> heights;
  if (gpu() != nullptr) {
    const device::Tuning& tuning = gpu()->tuning;
    const device::PanelWidths& panels = tuning.qr_panels;
    // With the default tuning some of these sizes are large, so LargeQr covers them.
    for (const Index size : {panels.narrowest, tuning.qr_leaf_width, panels.narrowest * panels.panels_left,
                             2 * panels.narrowest * panels.panels_left,
                             2 * panels.narrowest + tuning.qr_look_ahead_min_columns}) {
      if (size < 200) sizes.insert(size);
    }
    for (const Index height :
         {tuning.qr_short_leaf_rows, tuning.cholesky_qr_min_rows, tuning.thin_gemm_depth,
          tuning.vendor_gemm_depth, tuning.cholesky_qr_over_registers_rows, tuning.cholesky_qr_over_grid_rows,
          tuning.look_ahead_max_rows, Index{gpu()->device->info().group_size}}) {
      if (height < 2000 || gpu()->device->info().is_gpu) heights.insert(height);
    }
  }
  for (const Index step : {-1, 0, 1}) {
    for (const Index size : sizes) {
      SCOPED_TRACE(text("n = ", size + step));
      const Dense A = draw.gaussian(size + step, size + step);
      expect_qr(A, rig.geqrf(A));
    }
    for (const Index height : heights) {
      SCOPED_TRACE(text("m = ", height + step));
      const Dense A = correlated(draw, height + step, 53);
      expect_qr(A, rig.geqrf(A));
    }
  }
}

TEST_P(QrPaths, TakeTheCholeskyLeafOnlyWhereItIsSafe) {
  if (gpu() == nullptr) GTEST_SKIP() << "the CPU has one leaf";
  const device::Tuning& tuning = gpu()->tuning;
  const bool on = tuning.cholesky_qr_leaf;
  const Index m = gpu()->device->info().is_gpu ? tuning.cholesky_qr_over_registers_rows + 2000 : 2000;
  const auto counted = [&](const Dense& A) {
    gpu()->counters = {};
    expect_qr(A, rig.geqrf(A));
    const device::Counters& ran = gpu()->counters;
    const Index reflected = ran.register_leaves + ran.grid_leaves + ran.short_leaves + ran.tall_leaves;
    return std::array{ran.cholesky_qr_leaves, ran.cholesky_qr_second_passes, ran.cholesky_qr_refusals,
                      reflected};
  };
  using Counts = std::array<Index, 4>;
  constexpr Counts without{0, 0, 0, 1};

  EXPECT_EQ(counted(draw.gaussian(m, 5)), (on ? Counts{1, 0, 0, 0} : without));
  EXPECT_EQ(counted(correlated(draw, m, 5)), (on ? Counts{1, 1, 0, 0} : without));
  const Dense zero_column = with_block(draw.gaussian(m, 5), 0, 2, Dense(m, 1));
  const Dense triangular = triangle('U', 'N', identity(5) - 0.125 * draw.gaussian(5, 5));
  const Dense huge = ldexp(draw.gaussian(m, 5), by_precision(600, 70));
  for (const Dense& A : {zero_column, draw.rounded(with_rows(triangular, m)), huge}) {
    const Counts counts = counted(A);
    EXPECT_EQ(counts[0], 0);
    EXPECT_EQ(counts[2], on ? 1 : 0);
    EXPECT_EQ(counts[3], 1);
  }
}

TEST_P(QrPaths, HoldOnEitherSideOfTheCholeskyGuard) {
  const bool is_gpu = gpu() != nullptr && gpu()->device->info().is_gpu;
  const Index m = 300 + (is_gpu ? gpu()->tuning.cholesky_qr_over_registers_rows : 0);
  const QrResult basis = lapack_geqrf(draw.gaussian(m, 16));
  for (int quarter = -6; quarter <= 4; ++quarter) {
    const double condition = std::pow(10, quarter / 4.0) / std::sqrt(limit.epsilon);
    SCOPED_TRACE(text("condition ", condition));
    const Dense A = draw.rounded(lapack_orgqr(basis.QR, basis.tau) * draw.conditioned(16, 16, condition));
    expect_qr(A, rig.geqrf(A));
  }
}

TEST_P(QrPaths, RunTheHouseholderLeafThatTheTuningAsksFor) {
  if (gpu() == nullptr) GTEST_SKIP() << "the CPU has one leaf";
  for (const Index m : {20, 1100}) {
    const Dense A = with_block(draw.gaussian(m, 4), 0, 1, Dense(m, 1));
    expect_qr(A, rig.geqrf(A));
  }
  const device::CallScope scope(*gpu());
  const bool registers = gpu()->tuning.register_leaf &&
                         gpu()->device->leaf_width(device::LeafKind::reflectors, precision, 1100) > 0;
  const device::Counters& ran = gpu()->counters;
  EXPECT_EQ(ran.register_leaves, registers ? 2 : 0);
  const bool short_in_grid = !registers && gpu()->tuning.grid_sync;
  const bool tall_in_grid = short_in_grid && gpu()->tuning.grid_leaf_max_groups > 1;
  EXPECT_EQ(ran.grid_leaves, int{short_in_grid} + int{tall_in_grid});
  EXPECT_EQ(ran.short_leaves, registers || short_in_grid ? 0 : 1);
  EXPECT_EQ(ran.tall_leaves, registers || tall_in_grid ? 0 : 1);
}

TEST_P(QrPaths, HoldAtEveryHeightOfTheRegisterLeaf) {
  if (GetParam().route != "cuda") GTEST_SKIP() << "only CUDA has that leaf";
  const int far = by_precision(900, 90);
  for (Index height = 64; height <= 32768; height *= 2) {
    // The blocks share out the rows below the top square, whose order is 16 or 32.
    for (const Index m : {height + 16, height + 32, height + 33}) {
      SCOPED_TRACE(text("m = ", m));
      // A repeated column keeps the Cholesky leaf out, and each column has a different scale.
      Dense A = draw.gaussian(m, 35);
      A = ldexp_columns(with_block(A, 0, 3, column(A, 1)), graded_exponents(A.cols, far, -far));
      expect_qr(A, rig.geqrf(A));
    }
  }
}

}  // namespace
}  // namespace lapwing::test
