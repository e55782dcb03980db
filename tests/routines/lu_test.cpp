#include <set>

#include "device/runtime/call_scope.hpp"
#include "support/fixture.hpp"
#include "support/growth.hpp"

namespace lapwing::test {
namespace {

LAPWING_SUITE(Lu, every_config());
LAPWING_SUITE(LuPaths, every_route_and_precision());

TEST_P(Lu, FactorsEveryShape) {
  for (const auto& [m, n] :
       {std::pair<Index, Index>{1, 1}, {1, 9}, {9, 1}, {2, 2}, {37, 37}, {150, 41}, {41, 150}, {139, 139}}) {
    SCOPED_TRACE(text(m, " x ", n));
    const Dense A = draw.gaussian(m, n);
    const LuResult solved = rig.getrf(A);
    ASSERT_EQ(solved.result, success);
    expect_factors(A, solved);
    EXPECT_STREQ(lapwing_last_route(), lapwing_context_device(rig.ctx));
  }
}

TEST_P(Lu, SolvesLapacksTestMatrices) {
  constexpr Index n = 50;
  const double hard = 0.1 / limit.epsilon;
  const double tiny = limit.smallest_normal / limit.epsilon / 16;
  const std::vector<Dense> matrices{draw.conditioned(n, n, 2, 0, 0),
                                    draw.conditioned(n, n, 2, 0, n),
                                    draw.conditioned(n, n, 2, n, 0),
                                    draw.conditioned(n, n, 2),
                                    draw.conditioned(n, n, std::sqrt(hard)),
                                    draw.conditioned(n, n, hard),
                                    draw.rounded(tiny * draw.conditioned(n, n, 2)),
                                    draw.rounded(1 / tiny * draw.conditioned(n, n, 2))};
  for (const Dense& A : matrices) {
    SCOPED_TRACE(text("type ", &A - matrices.data()));
    const Dense B = draw.rounded(A * draw.gaussian(n, 3));
    expect_gesv_solves(A, B);
  }
}

TEST_P(Lu, NamesTheFirstZeroColumnAndCompletesTheFactors) {
  constexpr Index n = 45;
  for (const auto& [first, last] :
       {std::pair<Index, Index>{0, 0}, {n - 1, n - 1}, {n / 2, n - 1}, {17, 19}}) {
    Dense A = draw.conditioned(n, n, 2);
    std::fill(&A(0, first), &A(n - 1, last) + 1, 0);
    const LuResult solved = rig.gesv(A, draw.gaussian(n, 2));
    EXPECT_EQ(solved.result, singular_at(first + 1));
    EXPECT_TRUE(last_error_has(text("column ", first + 1)));
    expect_factors(A, solved);
  }
}

TEST_P(Lu, JudgesTheGrowthOfEachColumn) {
  // With the small tuning, column-major host matrices of these sizes are already transferred in slabs.
  if (!GetParam().has_default_tuning() && precision != Precision::c) rig.layout = LAPWING_COL_MAJOR;
  for (const auto& [m, n] : {std::pair<Index, Index>{67, 67}, {300, 37}, {37, 150}}) {
    for (const GrowthCase& each : growth_cases(m, n, precision)) {
      if (takes_next_case()) expect_growth_case(rig, each);
    }
  }
}

TEST_P(LuPaths, FindGrowthInTheSmallestWilkinsonMatrixThatHasTooMuch) {
  const Index least = by_precision(28, 13);
  EXPECT_EQ(rig.getrf(wilkinson(least - 1)).result, success);
  EXPECT_EQ(rig.getrf(wilkinson(least)).result, unstable);
}

TEST_P(LuPaths, AllowMoreGrowthWithMoreColumns) {
  // In single precision, 8 n is the limit here. There are also enough columns for each group to scan many,
  // and for the CPU's threads to share them.
  if (!GetParam().has_default_tuning()) GTEST_SKIP() << "the scans have no tuning";
  for (const GrowthCase& each : growth_cases(32, 5000, precision)) {
    if (each.name.ends_with("the limit")) expect_growth_case(rig, each);
  }
}

TEST_P(Lu, FactorsGoToCpuLapackAndBack) {
  const Dense A = draw.gaussian(70, 70);
  const Dense B = draw.gaussian(70, 2);
  const LuResult ours = rig.getrf(A);
  Dense X = B;
  lapack_getrs(ours.LU, ours.ipiv, X);
  expect_solution(A, X, B);

  Dense theirs = A;
  const PivotVector ipiv = lapack_getrf(theirs);
  EXPECT_EQ(ours.ipiv, ipiv);
  expect_solution(A, rig.getrs('N', draw.rounded(theirs), ipiv, B).value, B);
}

TEST_P(Lu, WorksAtAnyAlignmentThatCAllows) {
  const Dense A = draw.gaussian(43, 43);
  const Dense B = draw.gaussian(43, 5);
  for (const auto& [offset, padding] : {std::pair<Index, Index>{0, 0}, {1, 0}, {3, 2}, {6, 21}}) {
    rig.offset = offset;
    rig.padding = padding;
    const LuResult solved = rig.gesv(A, B);
    ASSERT_EQ(solved.result, success);
    expect_solution(A, solved.X, B);
  }
}

TEST_P(LuPaths, HoldAroundEveryBlockSizeAndThreshold) {
  std::set<Index> sizes{16, 32, 64};  // the block sizes inside the kernels
  std::set<Index> heights;
  if (gpu() != nullptr) {
    const device::Tuning& tuning = gpu()->tuning;
    const Index group = gpu()->device->info().group_size;
    sizes.insert(
        {tuning.lu_panels.narrowest, 2 * tuning.lu_panels.narrowest, std::min(tuning.trsm_leaf, group)});
    heights.insert({tuning.lu_short_leaf_rows, group, 2 * group});
    // With the default tuning these two sizes are large, so LargeLu covers them.
    for (const Index width : {tuning.lu_panels.narrowest, tuning.lu_panels.widest / 2}) {
      if (width * tuning.lu_panels.panels_left < 300) sizes.insert(width * tuning.lu_panels.panels_left);
    }
    if (tuning.lu_leaf_width < 300) sizes.insert(tuning.lu_leaf_width);
  }
  for (const Index step : {-1, 0, 1}) {
    for (const Index size : sizes) {
      SCOPED_TRACE(text("n = ", size + step));
      const Dense A = draw.gaussian(size + step, size + step);
      const Dense B = draw.gaussian(A.rows, 8 + step);
      expect_gesv_solves(A, B);
    }
    for (const Index height : heights) {
      SCOPED_TRACE(text("m = ", height + step));
      const Dense A = draw.gaussian(height + step, 19);
      expect_factors(A, rig.getrf(A));
    }
  }
}

TEST_P(LuPaths, TakeTheFirstOfEqualPivotsAcrossGroups) {
  // Column j holds its largest magnitude, with either sign, in several rows that no other column uses.
  constexpr Index m = 1500;
  constexpr Index n = 20;
  Dense A(m, n);
  PivotVector expected;
  for (Index j = 0; j < n; ++j) {
    const Index first = n * (1 + 7 * j % 30) + j;
    for (const Index gap : {0, 1, 2, 7, 13, 40}) A(first + gap * n, j) = gap % 2 == 0 ? -3 : 3;
    expected.push_back(static_cast<Pivot>(first + 1));
  }
  EXPECT_EQ(rig.getrf(A).ipiv, expected);
}

TEST_P(LuPaths, TellPivotsApartByTheirLastBit) {
  Dense A(700, 1, 1);
  A(555, 0) = 1 + 2 * limit.epsilon;
  EXPECT_EQ(rig.getrf(A).ipiv, PivotVector{556});
}

TEST_P(LuPaths, ApplyAnySwapsInPlannedMoves) {
  if (gpu() == nullptr) GTEST_SKIP() << "the CPU swaps one pair of rows at a time";
  const ContextHandle ctx = open_route(GetParam().route);
  rig.ctx = ctx.get();
  gpu()->tuning.min_swaps_to_plan = gpu()->tuning.min_columns_to_plan_swaps = 1;
  gpu()->tuning.min_swaps_to_permute = INT32_MAX;
  // A thread makes from one move in a column to the most, and the last order takes two chunks.
  const Index group = gpu()->device->info().group_size;
  for (const Index n : {Index{5}, group - 1, group + 1, 4 * group + 3}) {
    PivotVector ipiv;
    for (Index i = 0; i < n; ++i) ipiv.push_back(static_cast<Pivot>(draw.between(1, n)));
    const Dense B = draw.gaussian(n, 11);
    Dense swapped = B;
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < B.cols; ++j)
        std::swap(swapped(i, j), swapped(ipiv[static_cast<std::size_t>(i)] - 1, j));
    }
    EXPECT_TRUE(rig.getrs('N', identity(n), ipiv, B).value == swapped) << n;
    EXPECT_TRUE(rig.getrs('T', identity(n), ipiv, swapped).value == B) << n;
  }
  EXPECT_EQ(gpu()->counters.planned_moves, 10);
}

TEST_P(LuPaths, RepeatBitForBit) {
  const Dense A = draw.gaussian(200, 200);
  const Dense B = draw.gaussian(200, 3);
  const LuResult first = rig.gesv(A, B);
  ASSERT_EQ(first.result, success);
  rig.getrf(draw.gaussian(90, 60));
  EXPECT_TRUE(rig.gesv(A, B) == first);
  ASSERT_EQ(lapwing_trim(rig.ctx), LAPWING_SUCCESS);
  EXPECT_TRUE(rig.gesv(A, B) == first);
}

TEST_P(LuPaths, RunTheLeafThatTheTuningAsksFor) {
  const std::string& route = GetParam().route;
  if (gpu() == nullptr) GTEST_SKIP() << "the CPU has no leaves";
  const Dense A = draw.gaussian(1100, 220);
  expect_factors(A, rig.getrf(A));
  ASSERT_EQ(rig.getrf(draw.gaussian(20, 20)).result, success);

  const device::CallScope scope(*gpu());
  const bool has_clusters = gpu()->device->leaf_width(device::LeafKind::registers, precision, A.rows) > 0;
  const bool registers = has_clusters && (route == "cuda" || route == "cudaSmall");
  device::Counters& ran = gpu()->counters;
  EXPECT_EQ(ran.register_leaves > 0, registers);
  const bool waits = gpu()->tuning.grid_sync;
  const bool fits_grid = gpu()->tuning.grid_leaf_max_groups > 1;
  EXPECT_EQ(ran.grid_leaves > 0, waits && !registers);
  EXPECT_EQ(ran.short_leaves > 0, !registers && !waits);
  EXPECT_EQ(ran.tall_leaves > 0, !registers && !(waits && fits_grid));
  const bool prefers_vendor = gpu()->tuning.large_gemm_kernels.front() == device::GemmKernel::vendor;
  EXPECT_EQ(ran.gemms_by(device::GemmKernel::vendor) + ran.gemms_by(device::GemmKernel::bf16_parts) > 0,
            prefers_vendor);
  EXPECT_TRUE(ran.gemms_by(device::GemmKernel::thin) > 0 || gpu()->device->serves_thin_gemm());
}

}  // namespace
}  // namespace lapwing::test
