// Reaches every kernel with little work, for Oclgrind and compute-sanitizer.
#include "support/fixture.hpp"

namespace lapwing::test {
namespace {

LAPWING_SUITE(Kernels, every_route_and_precision());

TEST_P(Kernels, OfTheLu) {
  const Index group = gpu() != nullptr ? gpu()->device->info().group_size : 64;
  Dense A = draw.gaussian(group + 9, 7);
  std::fill_n(&A(0, 5), A.rows, 0);  // sends a vendor's leaf to the repair
  const Solved tall = rig.getrf(A);
  EXPECT_EQ(tall.result, singular_at(6));
  expect_factors(A, tall);

  rig.layout = LAPWING_ROW_MAJOR;
  const int shift = by_precision(-980, -106);
  A = draw.rounded(shifted(draw.gaussian(22, 22), shift));
  const Dense B = draw.rounded(shifted(draw.gaussian(22, 9), shift));
  const Solved square = rig.gesv(A, B);
  expect_solution(A, square.X, B);
  expect_solution(apply('C', A), rig.getrs('C', square.LU, square.ipiv, B).value, B);
}

TEST_P(Kernels, OfTheRegisterLeaf) {
  if (GetParam().route != "cuda") GTEST_SKIP() << "only CUDA has that leaf";
  for (const auto& [m, n] :
       {std::pair<Index, Index>{100, 37}, {300, 140}, {2100, 37}, {4200, 37}, {8300, 37}, {16500, 21}}) {
    const Dense A = draw.gaussian(m, n);
    expect_factors(A, rig.getrf(A));
  }
}

TEST_P(Kernels, OfProductsAndNorms) {
  const Dense A(19, 17, 2);
  const int shift = by_precision(600, 80);
  EXPECT_EQ(
      rig.gemm('T', 'N', std::ldexp(1, -shift), shifted(A, shift), shifted(A, shift), 0, Dense(17, 17)).value,
      shifted(Dense(17, 17, 4 * 19), shift));
  EXPECT_EQ(rig.lange('1', A).second, 2 * 19);
  EXPECT_EQ(rig.lange('I', A).second, 2 * 17);
}

}  // namespace
}  // namespace lapwing::test
