// Reaches every kernel with little work, for Oclgrind and compute-sanitizer.
#include "device/backend/kernels/constants.h"
#include "support/batch_rig.hpp"
#include "support/fixture.hpp"
#include "support/generic_call.hpp"

namespace lapwing::test {
namespace {

LAPWING_SUITE(Kernels, every_route_and_precision());

TEST_P(Kernels, OfTheLu) {
  const Index group = gpu() != nullptr ? gpu()->device->info().group_size : 64;
  Dense A = draw.gaussian(group + 9, 7);
  std::fill_n(&A(0, 5), A.rows, 0);
  const LuResult tall = rig.getrf(A);
  EXPECT_EQ(tall.result, singular_at(6));
  expect_factors(A, tall);

  rig.layout = LAPWING_ROW_MAJOR;
  const int exponent = by_precision(-980, -106);
  A = draw.rounded(ldexp(draw.gaussian(22, 22), exponent));
  const Dense B = draw.rounded(ldexp(draw.gaussian(22, 9), exponent));
  const LuResult square = rig.gesv(A, B);
  expect_solution(A, square.X, B);
  expect_solution(apply('C', A), rig.getrs('C', square.LU, square.ipiv, B).value, B);
  expect_gesv_solves(draw.gaussian(13, 13), draw.gaussian(13, 6));  // with planned moves of the rows
}

TEST_P(Kernels, OfTheRegisterLeaf) {
  if (GetParam().route != "cuda") GTEST_SKIP() << "only CUDA has that leaf";
  for (const auto& [m, n] :
       {std::pair<Index, Index>{100, 37}, {300, 140}, {2100, 37}, {4200, 37}, {8300, 37}, {16500, 21}}) {
    const Dense A = draw.gaussian(m, n);
    expect_factors(A, rig.getrf(A));
  }
}

TEST_P(Kernels, OfTheCholesky) {
  const Index group = gpu() != nullptr ? gpu()->device->info().group_size : 64;
  // The default tuning has full leaves, and the first of them has two groups.
  const Index n = GetParam().has_default_tuning() ? group + 35 : 27;
  expect_posv_solves('U', positive_definite(draw, n), draw.gaussian(n, 1));
}

TEST_P(Kernels, OfRefinement) {
  if (!is_double(precision)) GTEST_SKIP() << "refinement ends in double precision";
  const Dense A = positive_definite(draw, 9);
  const Dense B = draw.gaussian(9, 2);
  expect_solution(A, rig.dsposv('L', A, B).X, B);
}

TEST_P(Kernels, OfTheQr) {
  const Index group = gpu() != nullptr ? gpu()->device->info().group_size : 64;
  // Two Cholesky passes for the first leaf, and reflections in two groups for the second.
  Dense A = draw.rounded(draw.gaussian(group + 13, 8) - Dense(group + 13, 8, 1.5));
  std::fill_n(&A(0, 5), A.rows, 0);
  expect_qr(A, rig.geqrf(A));
  A = draw.gaussian(17, 37);  // with look-ahead
  expect_qr(A, rig.geqrf(A));
  const GglseProblem problem = well_posed(draw, 6, 5, 2);
  expect_fit(problem, rig.gglse(problem));
}

TEST_P(Kernels, OfTheReflectorLeaf) {
  if (GetParam().route != "cuda") GTEST_SKIP() << "only CUDA has that leaf";
  for (const Index m : {60, 150, 700, 1500, 3000, 6000, 12000, 24000}) {
    // The scale changes only in the last columns, so both ways of reflecting a column run.
    Dense A = draw.gaussian(m, m < 200 ? 35 : 5);
    A = with_block(A, 0, A.cols - 2, ldexp_columns(block(A, 0, 1, m, 2), {40, 80}));
    expect_qr(A, rig.geqrf(A));
  }
}

TEST_P(Kernels, OfTheSvd) {
  const bool on_cuda = GetParam().route.starts_with("cuda");
  // Two steps in the first sweeps, and on CUDA two groups in a wave.
  const Index n = (precision == Precision::z ? 16 : 32) * (on_cuda ? 3 : 1) + 3;
  const Dense A = draw.gaussian(n, n);
  expect_svd(A, rig.gesvd('S', 'S', A));
  const Dense ones(3, 2, 1);
  expect_gelsd_solves(ones, draw.gaussian(3, 1), 1);
}

TEST_P(Kernels, OfTheEigenproblem) {
  const Index n = (precision == Precision::z ? 16 : 32) + 3;
  const Dense A = hermitian('L', draw.gaussian(n, n));
  expect_eigenpairs(A, rig.syevd('V', 'L', A));
  // At order 1 the loops over the entries are empty, so their barriers are never met.
  const Dense single = draw.rounded(Dense(1, 1, -1.3));
  expect_eigenpairs(single, rig.syevd('N', 'L', single));
}

TEST_P(Kernels, OfGemmAndNorms) {
  const Dense A(19, 17, 2);
  const int exponent = by_precision(600, 80);
  EXPECT_EQ(
      rig.gemm('T', 'N', std::ldexp(1, -exponent), ldexp(A, exponent), ldexp(A, exponent), 0, Dense(17, 17))
          .value,
      ldexp(Dense(17, 17, 4 * 19), exponent));
  EXPECT_EQ(rig.lange('1', A).second, 2 * 19);
  EXPECT_EQ(rig.lange('I', A).second, 2 * 17);
}

TEST_P(Kernels, OfTheGemmInBf16Parts) {
  if (GetParam().route != "cudaSmall" || is_double(precision))
    GTEST_SKIP() << "only CUDA has it, in single precision";
  rig.offset = rig.padding = 0;
  // Whole and partial tiles, with more steps than stages. The huge entries go to plain arithmetic.
  for (const double entry : {2.0, 0x1p46}) {
    const Dense A(260, 260, entry);
    for (const char trans : {'N', 'T'})
      EXPECT_TRUE(rig.gemm(trans, 'N', 1, A, A, 0, A).value == Dense(260, 260, 260 * entry * entry));
  }
}

TEST_P(Kernels, OfGeam) {
  EXPECT_EQ(rig.geam('N', 'N', 2, Dense(19, 17, 2), 3, Dense(19, 17, 1)).value, Dense(19, 17, 7));
  EXPECT_EQ(rig.geam('T', 'C', 2, Dense(19, 17, 2), 3, Dense(19, 17, 1)).value, Dense(17, 19, 7));
}

TEST_P(Kernels, OfBatches) {
  if (GetParam().route != "cuda" && GetParam().route != "cudaSmall" && GetParam().route != "opencl" &&
      !(gpu() != nullptr && is_oclgrind(*gpu())))
    GTEST_SKIP() << "the batches' own tests cover it";
  const BatchRig batch{rig};
  for (const Index n : {3, 10}) {
    const Matrices A{draw.conditioned(n, n, 10), Dense(n, n, 1), Dense(n, n, NAN)};
    const Matrices B(3, draw.gaussian(n, 2));
    const std::vector<LuResult> solved = batch.gesv(A, B);
    expect_solution(A[0], solved[0].X, B[0]);
    expect_solution(apply('C', A[0]), batch.getrs('C', {solved[0]}, B)[1].value, B[1]);
    generic::Sampler sampler(precision);
    for (const char* name : {"posv", "getri", "syevd"}) {
      const generic::Sample sample = sampler.one(name, {n, n, 2});
      EXPECT_TRUE(generic::are_near(generic::outputs_of(rig, sample, {generic::Form::device_batched}),
                                    generic::outputs_of({shared_route("cpu"), precision}, sample),
                                    precision));
    }
    const Matrices wide(2, draw.conditioned(n, n + 2, 10));
    expect_fit('N', wide[0], B[0], batch.gels('N', wide, {B[0], B[1]})[1]);
    const Matrices tall(2, draw.conditioned(n, n - 1, 10));
    expect_fit('N', tall[0], B[0], batch.gels('N', tall, {B[0], B[1]})[1]);
    expect_svd(A[0], batch.gesvd('A', 'A', A)[0]);
  }
}

TEST_P(Kernels, OfBatchesInRegisters) {
  if (GetParam().route != "cuda") GTEST_SKIP() << "only CUDA has those";
  for (const Index n : {3, 7, 15, 31, 33, 65, 97}) {
    const Matrices A(2, draw.gaussian(n, n));
    const Matrices B(2, draw.gaussian(n, 1));
    expect_solution(A[1], BatchRig{rig}.gesv(A, B)[1].X, B[1]);
  }
  rig.padding = 0;
  const Matrices packed(2, draw.gaussian(8, 8));
  expect_factors(packed[1], BatchRig{rig, 0}.getrf(packed)[1]);
}

TEST_P(Kernels, OfDeferredCalls) {
  const Dense ones(5, 5, 1);
  const int exponent = by_precision(600, 80);
  ASSERT_EQ(lapwing_set_deferred(rig.ctx, 1), LAPWING_SUCCESS);
  rig.call_kind = CallKind::deferred;
  EXPECT_EQ(rig.gesv(ones, ones).result, singular_at(2));
  EXPECT_EQ(rig.potrf('L', ones).result, not_definite_at(2));
  EXPECT_EQ(rig.getrs('N', identity(5), {1, 2, 3, 4, 5}, ones).value, ones);
  EXPECT_EQ(
      rig.gemm('N', 'N', std::ldexp(1, -exponent), ldexp(ones, exponent), ldexp(ones, exponent), 0, ones)
          .value,
      5 * ldexp(ones, exponent));
  EXPECT_EQ(lapwing_set_deferred(rig.ctx, 0), LAPWING_SUCCESS);
}

// This comes last: Oclgrind loses track of what is initialized once a context has given its memory back.
TEST_P(Kernels, OfLargeGemm) {
  if (gpu() == nullptr || !GetParam().route.ends_with("Portable"))
    GTEST_SKIP() << "one route a device is enough";
  const ContextHandle ctx = open_route(GetParam().route);
  device::Context& own = *lapwing_internal_gpu(ctx.get());
  own.tuning.min_large_gemm_side = 1;
  rig.ctx = ctx.get();
  const Index n = GROUP_TILE_COLUMNS(is_complex(precision), own.device->info().group_size) + 3;
  for (const auto by :
       {device::GemmKernel::small_tiles, device::GemmKernel::large_tiles, device::GemmKernel::tensor_cores}) {
    own.tuning.tensor_cores = by == device::GemmKernel::tensor_cores;
    if (own.tuning.tensor_cores && !own.device->info().has_tensor_cores) continue;
    own.tuning.large_gemm_kernels.fill(by);
    EXPECT_EQ(rig.gemm('N', 'N', 1, Dense(19, 9, 2), Dense(9, n, 3), 1, Dense(19, n, 1)).value,
              Dense(19, n, 55));
  }
}

}  // namespace
}  // namespace lapwing::test
