// potrf, potrs, posv and pocon.
#include "support/fixture.hpp"

namespace lapwing::test {
namespace {

LAPWING_SUITE(Cholesky, every_config());

TEST_P(Cholesky, GivesAKnownFactorExactly) {
  const Dense A = by_rows({{4, 12, -16}, {12, 37, -43}, {-16, -43, 98}});
  const Dense L = by_rows({{2, 0, 0}, {6, 1, 0}, {-8, 5, 3}});
  EXPECT_EQ(rig.potrf('L', A).value, L);
  EXPECT_EQ(rig.potrf('u', A).value, apply('T', L));
  if (!is_complex(precision)) return;
  const Dense complex_l = by_rows({{2, 0}, {{1, -3}, 4}});
  EXPECT_EQ(rig.potrf('l', complex_l * apply('C', complex_l)).value, complex_l);
  EXPECT_EQ(rig.potrf('U', complex_l * apply('C', complex_l)).value, apply('C', complex_l));
}

TEST_P(Cholesky, FactorsAndSolvesAtEverySize) {
  for (const Index n : {1, 2, 5, 16, 17, 31, 32, 33, 64, 65, 97, 129, 200, 290}) {
    if (!takes_next_case()) continue;
    const Dense A = positive_definite(draw, n, by_precision(1e10, 1e4));
    for (const char uplo : {'L', 'U'}) {
      SCOPED_TRACE(text(uplo, ' ', n));
      const Dense B = draw.gaussian(n, uplo == 'L' ? 1 + n % 3 : 40);
      const CholeskyResult solved = expect_posv_solves(uplo, A, B);
      EXPECT_EQ(rig.potrf(uplo, A).value, solved.factor);
      expect_solution(A, rig.potrs(uplo, solved.factor, B).value, B);
    }
  }
}

TEST_P(Cholesky, IgnoresTheImaginaryPartsOfTheDiagonal) {
  if (!is_complex(precision)) GTEST_SKIP() << "a real matrix has none";
  const Dense A = positive_definite(draw, 140);
  Dense noisy = A;
  for (Index j = 0; j < A.rows; ++j) noisy(j, j).imag(j % 2 == 0 ? std::nan("") : limit.largest);
  for (const char uplo : {'L', 'U'}) EXPECT_EQ(rig.potrf(uplo, noisy).value, rig.potrf(uplo, A).value);
}

TEST_P(Cholesky, NamesTheFirstMinorThatIsNotPositive) {
  for (const char uplo : {'L', 'U'}) {
    EXPECT_EQ(rig.potrf(uplo, by_rows({{-4, 2}, {2, -4}})).result, not_definite_at(1));
    EXPECT_EQ(rig.potrf(uplo, by_rows({{1, 2}, {2, 1}})).result, not_definite_at(2));
    EXPECT_EQ(rig.potrf(uplo, Dense(3, 3)).result, not_definite_at(1));
    EXPECT_EQ(rig.posv(uplo, Dense(3, 3, 49), identity(3)).result, not_definite_at(2));
    EXPECT_TRUE(last_error_has("leading minor of order 2"));
    // The factor's second row overflows.
    EXPECT_EQ(rig.potrf(uplo, by_rows({{limit.smallest_normal, limit.largest}, {limit.largest, 1}})).result,
              not_definite_at(2));
  }
}

TEST_P(Cholesky, FactorsTheColumnsBeforeAFailure) {
  constexpr Index n = 150;
  const Dense definite = positive_definite(draw, n);
  for (const Index order : {2, 8, 9, 32, 33, 70, 129, 150}) {
    if (!takes_next_case()) continue;
    Dense A = definite;
    A(order - 1, order - 1) = A(n - 1, n - 1) = -1;
    for (const char uplo : {'L', 'U'}) {
      const CholeskyResult failed = rig.posv(uplo, A, Dense(n, 1, 1));
      ASSERT_EQ(failed.result, not_definite_at(order)) << uplo;
      const Dense L = block(lower_factor(uplo, failed.factor), 0, 0, n, order - 1);
      EXPECT_LT(cholesky_ratio(block(A, 0, 0, n, order - 1), L, precision), passing_ratio) << uplo << order;
    }
  }
}

TEST_P(Cholesky, RefusesANanInItsOwnTriangle) {
  for (const auto& [uplo, row, col] : {std::tuple{'L', 30, 2}, {'U', 2, 30}, {'L', 39, 39}}) {
    Dense A = identity(40);
    A(row, col) = NAN;
    EXPECT_EQ(rig.potrf(uplo, A).result, not_finite_at(3));
    EXPECT_TRUE(last_error_has(text("row ", row + 1, ", column ", col + 1)));
  }
}

TEST_P(Cholesky, SolvesWithAKernelMatrixThatIsBarelyDefinite) {
  const Index n = is_quick_run_on_slow_device() ? 200 : 512;
  const Dense K = draw.rounded(gaussian_kernel(n, 50, by_precision(1e-10, 1e-3)));
  for (const char uplo : {'L', 'U'}) expect_posv_solves(uplo, K, draw.rounded(K * Dense(n, 2, 1)));
  // Most entries of this one underflow.
  expect_posv_solves('L', draw.rounded(gaussian_kernel(n, 3000, 1e-2)), draw.gaussian(n, 1));
}

TEST_P(Cholesky, DoesNotDependOnTheUnitsOfTheVariables) {
  constexpr Index n = 45;
  // Its entries are integers, so that they keep all their bits among the subnormal numbers.
  Dense A = 300 * identity(n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = j + 1; i < n; ++i) A(i, j) = A(j, i) = static_cast<double>(draw.between(-5, 5));
  }
  const int top = by_precision(507, 59);
  const int bottom = by_precision(-537, -74);
  for (const auto& [first, last] : {std::pair{top, top}, {bottom, bottom}, {top, bottom}, {bottom, 0}}) {
    const ScaleExponents units = graded_exponents(n, first, last);
    for (const char uplo : {'L', 'U'}) {
      const auto [result, factor] = rig.potrf(uplo, ldexp_both_sides(A, units));
      ASSERT_EQ(result, success) << uplo << first << ' ' << last;
      EXPECT_LT(cholesky_ratio(A, ldexp_rows(lower_factor(uplo, factor), negated(units)), precision), 1);
    }
  }
  for (const int exponent : {2 * top, 2 * bottom}) {
    const Dense X = rig.posv('L', ldexp(A, exponent), ldexp(column(A, 3), exponent)).X;
    expect_near(X, column(identity(n), 3));
  }
}

TEST_P(Cholesky, ReportsASolutionThatOverflowsAndAFactorThatIsSingular) {
  const Dense huge(2, 1, limit.largest);
  EXPECT_EQ(rig.posv('L', 0.25 * identity(2), huge).result, overflow);
  EXPECT_EQ(rig.potrs('U', 0.5 * identity(2), huge).result, overflow);
  EXPECT_EQ(rig.potrs('U', diagonal({1, 0}), Dense(2, 1, 1)).result, singular_at(2));
}

TEST_P(Cholesky, PoconIsALittleAboveTheTrueValue) {
  for (const Index n : {1, 2, 7, 45}) {
    const Dense A = positive_definite(draw, n, by_precision(1e9, 1e3));
    const double expected = 1 / (one_norm(A) * one_norm(lapack_inverse(A)));
    for (const auto& [uplo, exponent] :
         {std::pair{'L', 0}, {'U', 0}, {'L', by_precision(1010, 116)}, {'U', by_precision(-1060, -140)}}) {
      const Dense factor = draw.rounded(ldexp(lapack_potrf(uplo, A), exponent / 2));
      const auto [result, rcond] = rig.pocon(uplo, factor, std::ldexp(one_norm(A), exponent));
      ASSERT_EQ(result, success);
      EXPECT_GT(rcond, 0.99 * expected) << uplo << n << ' ' << exponent;
      EXPECT_LT(rcond, 3 * expected) << uplo << n << ' ' << exponent;
    }
  }
  EXPECT_EQ(rig.pocon('L', diagonal({1, 0, 1}), 1), std::pair(success, 0.0));
  EXPECT_EQ(rig.pocon('U', identity(2), 0), std::pair(success, 0.0));
  EXPECT_EQ(rig.pocon('U', Dense(0, 0), 0), std::pair(success, 1.0));
}

/// The Gram matrix of a constant, Unix times, incomes and an indicator. LAPACK solves it to a few digits.
TEST_P(Cholesky, SolvesNormalEquationsInMixedUnits) {
  if (!is_double(precision)) GTEST_SKIP() << "single precision cannot hold this matrix";
  Dense data(1000, 4);
  for (Index i = 0; i < data.rows; ++i) {
    const std::array<Index, 4> row{1, 1'700'000'000 + 3600 * i, 20'000 + 600 * (37 * i % 101), i / 7 % 2};
    for (Index j = 0; j < data.cols; ++j)
      data(i, j) = static_cast<double>(row.at(static_cast<std::size_t>(j)));
  }
  const Dense x = by_rows({{-1000}, {1e-6}, {1e-2}, {500}});
  const Dense gram = rig.syrk('U', 'C', 1, data, 0, Dense(4, 4)).value;
  const Dense found = rig.posv('U', gram, apply('T', data) * (data * x)).X;
  for (Index i = 0; i < x.rows; ++i) EXPECT_NEAR(found(i, 0).real() / x(i, 0).real(), 1, 1e-6);
}

LAPWING_SUITE(CholeskyPaths, every_config());

TEST_P(CholeskyPaths, StopSoonAfterAFailure) {
  constexpr Index n = 160;
  if (gpu() == nullptr || gpu()->tuning.cholesky_min_columns_to_stop > n)
    GTEST_SKIP() << "a size for the small tunings";
  ASSERT_EQ(rig.potrf('L', identity(n)).result, success);
  const Index in_all = std::exchange(gpu()->counters.cholesky_panels, 0);
  EXPECT_EQ(rig.potrf('L', -1 * identity(n)).result, not_definite_at(1));
  EXPECT_EQ(gpu()->counters.cholesky_panels, 1);
  EXPECT_GT(in_all, 5);
}

}  // namespace
}  // namespace lapwing::test
