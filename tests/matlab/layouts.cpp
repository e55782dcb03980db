// bindings/common with row-major operands, which no MEX function has. Each result is compared with that of
// the column-major call, which the tests in Octave check against the built-ins. Refinement is also tested
// here, at orders too small for the cost model to choose it.
#include <gtest/gtest.h>
#include <lapwing/context.hpp>

#include "common/determinant.hpp"
#include "common/eigen.hpp"
#include "common/pseudoinverse.hpp"
#include "common/solve_pages.hpp"

namespace lapwing::common {
namespace {

using T = std::complex<double>;
constexpr Layout by_columns = Layout::col_major;
constexpr Layout by_rows = Layout::row_major;

Array<T> gaussian(Index rows, Index cols, Index count = 1) {
  static std::mt19937 random;
  std::normal_distribution<double> normal;
  Array<T> A(heap, rows, cols, by_columns, count);
  std::generate_n(A.data(), rows * cols * count, [&] { return T(normal(random), normal(random)); });
  return A;
}

/// It has a positive diagonal, and is positive definite only if `diagonal` is large.
Array<T> hermitian(Index order, double diagonal) {
  Array<T> A = gaussian(order, order);
  for (Index j = 0; j < order; ++j) {
    for (Index i = 0; i < j; ++i) A.view()(i, j) = conjugate(A.view()(j, i));
  }
  fill_entries(A.view(), T(diagonal), main_diagonal);
  return A;
}

void expect_near(const Array<T>& ours, const Array<T>& expected) {
  ASSERT_EQ(std::pair(ours.rows(), ours.cols()), std::pair(expected.rows(), expected.cols()));
  for (Index page = 0; page < expected.pages().count; ++page) {
    const Input<T> wanted = expected.pages()[page];
    const double bound = 1e-12 * probes::one_norm(wanted);
    for (Index j = 0; j < wanted.cols(); ++j) {
      for (Index i = 0; i < wanted.rows(); ++i)
        ASSERT_LE(std::abs(ours.pages()[page](i, j) - wanted(i, j)), bound) << page << ": " << i << ", " << j;
    }
  }
}

class Layouts : public testing::Test {
 protected:
  /// In every combination of layouts, as a matrix and as pages.
  void check_solve(const Array<T>& A, Method method, Index rank) {
    const Array<T> B = gaussian(A.rows(), 2, 3);
    const Array<T> expected(heap, A.cols(), 2, by_columns, 3);
    const Array<T> stack = gaussian(A.rows(), A.cols(), 3);
    copy_entries(A.view(), stack.view());
    for (const Array<T>* matrices : {&A, &stack}) {
      solve_pages(ctx_, matrices->pages().input(), B.pages().input(), expected.pages());
      for (unsigned choice = 0; choice < 8; ++choice) {
        SCOPED_TRACE(testing::Message() << matrices->pages().count << " pages of A, layouts " << choice);
        const auto layout = [&](unsigned bit) { return (choice & bit) != 0 ? by_rows : by_columns; };
        const Array<T> a = copy_of(matrices->pages().input(), layout(1));
        const Array<T> b = copy_of(B.pages().input(), layout(2));
        const Array<T> x(heap, A.cols(), 2, layout(4), 3);
        fill_entries(x.view(), not_a_number<T>());
        solve_pages(ctx_, a.pages().input(), b.pages().input(), x.pages());
        expect_near(x, expected);

        fill_entries(x.view(), not_a_number<T>());
        const Findings findings = solve(ctx_, a.input(), b.input(), x.view());
        expect_near(x, expected);
        EXPECT_EQ(findings.method, method);
        EXPECT_EQ(findings.rank, rank);
        EXPECT_EQ(findings.route, "cpu");
        const Findings plain = solve(ctx_, A.input(), B.input(), x.view());
        EXPECT_NEAR(findings.rcond.value_or(-1), plain.rcond.value_or(-1), 1e-12);
      }
    }
  }

  Context cpu_{"cpu"};
  lapwing_context* ctx_ = cpu_.get();
};

TEST_F(Layouts, SquareSolves) {
  check_solve(gaussian(5, 5), Method::lu, 5);
  check_solve(hermitian(5, 10), Method::cholesky, 5);
  check_solve(hermitian(5, 0.1), Method::lu, 5);
  for (const Band zeros : {below_diagonal, above_diagonal}) {
    const Array<T> triangle = gaussian(5, 5);
    fill_entries(triangle.view(), T(0), zeros);
    fill_entries(triangle.view(), T(3), main_diagonal);
    check_solve(triangle, Method::substitution, 5);
  }
}

TEST_F(Layouts, LeastSquares) {
  for (const bool is_wide : {false, true}) {
    const Array<T> A = is_wide ? gaussian(4, 7) : gaussian(7, 4);
    const View<T> tall = is_wide ? A.view().transposed() : A.view();
    const auto scale_last_row = [&](double weight) {
      for (Index j = 0; j < 4; ++j) tall(6, j) *= weight;
    };
    check_solve(A, Method::qr, 4);
    scale_last_row(0x1p70);
    check_solve(A, Method::sorted_qr, 4);
    fill_entries(columns(tall, 1, 1), T(0));
    check_solve(A, Method::sorted_qr, 3);
    scale_last_row(0x1p-70);
    check_solve(A, Method::svd, 3);
  }
}

TEST_F(Layouts, Factorizations) {
  for (const auto& [m, n] : {std::pair{5, 5}, {7, 4}, {4, 7}}) {
    const Array<T> A = gaussian(m, n);
    const Array<T> a = copy_of(A.input(), by_rows);
    const auto [L, U, pivots, route] = unpacked_lu(ctx_, heap, A.input());
    const auto [l, u, other_pivots, other_route] = unpacked_lu(ctx_, heap, a.input());
    expect_near(l, L);
    expect_near(u, U);
    for (const bool is_thin : {false, true}) {
      const Qr<T> expected = qr(ctx_, heap, A.input(), true, is_thin);
      const Qr<T> ours = qr(ctx_, heap, a.input(), true, is_thin);
      if (!ours.Q || !ours.R || !expected.Q || !expected.R) FAIL() << "a factor is missing";
      expect_near(*ours.Q, *expected.Q);
      expect_near(*ours.R, *expected.R);

      const SvdOptions options{true, true, is_thin};
      const Svd<T> of_columns = svd(ctx_, heap, A.input(), options);
      for (const Svd<T>& of_rows :
           {svd(ctx_, heap, a.input(), options), svd_pages(ctx_, heap, a.pages().input(), options)}) {
        expect_near(of_rows.U, of_columns.U);
        expect_near(of_rows.VT, of_columns.VT);
      }
    }
  }
}

TEST_F(Layouts, CholeskyFactorsAndInverses) {
  constexpr Index n = 70;  // over one block of a triangle's inverse, and enough for a determinant by Cholesky
  const auto check_inverses = [&](const Array<T>& A, Method method) {
    const Array<T> a = copy_of(A.input(), by_rows);
    const Inverse<T> inverse = invert(ctx_, heap, a.input());
    EXPECT_EQ(inverse.findings.method, method);
    expect_near(inverse.X, invert(ctx_, heap, A.input()).X);
    expect_near(pseudoinverse(ctx_, heap, a.input(), [](double, double) { return false; }).X, inverse.X);
    const T expected = determinant(ctx_, A.input(), false).product.value();
    EXPECT_LE(std::abs(determinant(ctx_, a.input(), false).product.value() / expected - 1.0), 1e-12);
  };
  const Array<T> A = hermitian(n, n);
  check_inverses(A, Method::cholesky);
  A.view()(n - 1, n - 2) += 1;
  check_inverses(A, Method::lu);
  for (const bool is_lower : {false, true}) {
    expect_near(cholesky(ctx_, heap, copy_of(A.input(), by_rows).input(), is_lower).factor,
                cholesky(ctx_, heap, A.input(), is_lower).factor);
    check_inverses(cholesky(ctx_, heap, A.input(), is_lower).factor, Method::substitution);
  }
}

TEST_F(Layouts, Eigenpairs) {
  // A vector's phase is arbitrary, so each is turned to make its first entry positive.
  const auto expect_same = [](const Eigenpairs<T>& ours, const Eigenpairs<T>& expected) {
    for (Index j = 0; j < expected.values.rows(); ++j) {
      EXPECT_NEAR(ours.values.data()[j], expected.values.data()[j], 1e-13);
      for (const View<T> V : {ours.vectors.view(), expected.vectors.view()}) {
        const T phase = V(0, j) / std::abs(V(0, j));
        for (Index i = 0; i < V.rows(); ++i) V(i, j) /= phase;
      }
    }
    expect_near(ours.vectors, expected.vectors);
  };
  const Array<T> A = hermitian(5, 1);
  const Array<T> B = hermitian(5, 10);
  const Array<T> a = copy_of(A.input(), by_rows);
  expect_same(hermitian_eigenpairs(ctx_, heap, a.input(), true),
              hermitian_eigenpairs(ctx_, heap, A.input(), true));
  for (const Layout layout : {by_columns, by_rows}) {
    expect_same(generalized_eigenpairs(ctx_, heap, a.input(), copy_of(B.input(), layout).input(), true),
                generalized_eigenpairs(ctx_, heap, A.input(), B.input(), true));
  }
}

TEST_F(Layouts, RefinementGivesWayIfItsRcondIsDoubtful) {
  for (const Structure structure : {Structure::full, Structure::maybe_definite}) {
    for (const Layout layout : {by_columns, by_rows}) {
      const Array<T> A = copy_of(hermitian(5, 10).input(), layout);
      const Array<T> B = gaussian(5, 2);
      const Array<T> X(heap, 5, 2);
      const Array<T> expected(heap, 5, 2);
      const SolverOutcome outcome =
          run_refining_solver(ctx_, structure, A.input(), B.input(), X.view()).value_or(SolverOutcome{});
      ASSERT_TRUE(outcome.is_refined);
      EXPECT_NEAR(outcome.rcond, solve(ctx_, A.input(), B.input(), expected.view()).rcond.value_or(-1), 1e-5);
      expect_near(X, expected);

      A.view()(0, 0) *= 1e9;
      EXPECT_FALSE(run_refining_solver(ctx_, structure, A.input(), B.input(), X.view()));
    }
  }
}

TEST_F(Layouts, GrowthDoesNotHideASingularMatrixFromRefinement) {
  // Wilkinson's matrix, with its last column and its last row repeated in other units.
  for (Index k = 25; k < 45; ++k) {
    const Array<T> singular = gaussian(k + 1, k + 1);
    const View<T> A = singular.view();
    for (Index j = 0; j < k - 1; ++j) {
      for (Index i = 0; i < k; ++i) A(i, j) = i < j ? 0 : i == j ? 1 : 1e-3 * std::abs(A(i, j)) - 1;
    }
    for (Index i = 0; i < k; ++i) A(i, k) = 1.37 * A(i, k - 1);
    for (Index j = 0; j <= k; ++j) A(k, j) = 0.77 * A(k - 1, j);
    const Array<T> X(heap, k + 1, 1);
    const auto outcome =
        run_refining_solver(ctx_, Structure::full, singular.input(), zero_column<T>(k + 1).input(), X.view());
    EXPECT_FALSE(outcome && outcome->is_refined) << k;
  }
}

TEST(PageFaults, PrefaultingChangesNoValue) {
  std::vector<char> memory(4 * huge_page, 'x');
  for (std::jthread& thread : prefault_in_background(memory.data(), memory.size())) thread.join();
  EXPECT_EQ(memory.end(), std::find(memory.begin(), memory.end(), 0));
}

}  // namespace
}  // namespace lapwing::common
