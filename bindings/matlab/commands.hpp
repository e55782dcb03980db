// The results of bindings/common, in the forms that MATLAB's functions return.
#pragma once

#include "common/determinant.hpp"
#include "common/eigen.hpp"
#include "common/inverse.hpp"
#include "common/pseudoinverse.hpp"
#include "common/solve_pages.hpp"
#include "common/svd.hpp"
#include "results.hpp"

namespace lapwing::mex {

using common::Input;
using common::Pages;

/// X = A \ B, page by page. Neither operand is empty.
template <class T>
Results solve(lapwing_context* ctx, Pages<const T> A, Pages<const T> B) {
  const auto warning_of = [&](const common::Findings& findings) {
    return warning_for(findings, A.rows, A.cols, std::numeric_limits<common::Real<T>>::epsilon());
  };
  Array<T> X(output_allocator, A.cols, B.cols, Layout::col_major, std::max(A.count, B.count));
  if (X.pages().count == 1) {
    const common::Findings findings = common::solve(ctx, A[0], B[0], X.view());
    Results results(findings.route, std::move(X));
    if (const std::optional<Notice> warning = warning_of(findings)) results.warnings.push_back(*warning);
    return results;
  }

  const common::PageFindings found = common::solve_pages(ctx, A, B, X.pages());
  PageWarnings warnings;
  for (const common::PageOutcome& outcome : found.outcomes) {
    const std::optional<Notice> warning = outcome.status == LAPWING_SUCCESS
                                              ? warning_of(outcome.findings)
                                              : warning_for_failed_page(outcome.status);
    if (warning) warnings.add(outcome.first_page, outcome.pages, *warning);
  }
  Results results(found.route, std::move(X));
  results.warnings = warnings.notices();
  return results;
}

/// The p of lu(A, 'vector').
inline Array<double> permutation_vector(Index rows, const common::Pivots& pivots) {
  Array<double> p(output_allocator, 1, rows);
  std::ranges::transform(common::with_swaps(common::natural_order(rows), pivots), p.data(),
                         [](Index row) { return static_cast<double>(row + 1); });
  return p;
}

/// Y = lu(A), [L, U] = lu(A) and [L, U, p] = lu(A, 'vector').
template <class T>
Results lu(lapwing_context* ctx, Input<T> A, Index outputs) {
  if (outputs <= 1) {
    common::Lu<T> factors = common::lu(ctx, output_allocator, A);
    return Results(factors.route, std::move(factors.packed));
  }
  auto [L, U, pivots, route] = common::unpacked_lu(ctx, output_allocator, A);
  if (outputs == 2) {
    common::undo_swaps(pivots, L.view());
    return Results(route, std::move(L), std::move(U));
  }
  return Results(route, std::move(L), std::move(U), permutation_vector(A.rows(), pivots));
}

/// R = chol(A) and [R, p] = chol(A).
template <class T, class Matrix>
Results chol(common::Cholesky<T, Matrix> result, Index outputs) {
  if (result.failed_minor != 0 && outputs < 2)
    throw common::not_positive_definite("the matrix", result.failed_minor);
  return Results(result.route, std::move(result.factor),
                 scalar_output(static_cast<double>(result.failed_minor)));
}

/// X = inv(A), and [X, rcond] = inv(A), which gives no warning.
template <class T, class Matrix>
Results inv(common::Inverse<T, Matrix> result, Index outputs) {
  using R = common::Real<T>;
  const common::Findings& findings = result.findings;
  const auto warning =
      warning_for(findings, result.X.rows(), result.X.rows(), std::numeric_limits<R>::epsilon());
  Results results(findings.route, std::move(result.X),
                  scalar_output(static_cast<R>(findings.rcond.value_or(0))));
  if (warning && outputs < 2) results.warnings.push_back(*warning);
  return results;
}

/// d = det(A) and [d, rcond] = det(A).
template <class T>
Results det(const common::Determinant<T>& result) {
  return Results(result.route, scalar_output(result.product.value()), scalar_output(result.rcond));
}

/// The interpreter's own rule for the singular values that pinv counts as zero. A negative tolerance stands
/// for the default.
template <class R>
auto pinv_rule(Index rows, Index cols, double tolerance) {
  return [longer_side = static_cast<R>(std::max(rows, cols)), tolerance](R value, R largest) {
    constexpr R eps = std::numeric_limits<R>::epsilon();
#ifdef HAVE_OCTAVE
    if (tolerance > 0) return value < static_cast<R>(tolerance);
    const R by_default = longer_side * eps * largest;
    return value < (by_default > 0 ? by_default : std::numeric_limits<R>::min());
#else
    return value <=
           (tolerance >= 0 ? static_cast<R>(tolerance) : longer_side * std::ldexp(eps, std::ilogb(largest)));
#endif
  };
}

/// X = pinv(A, tolerance).
template <class T>
Results pinv(lapwing_context* ctx, Input<T> A, double tolerance) {
  common::Pseudoinverse<T> result = common::pseudoinverse(
      ctx, output_allocator, A, pinv_rule<common::Real<T>>(A.rows(), A.cols(), tolerance));
  return Results(result.route, std::move(result.X));
}

inline OperandError not_hermitian(const std::string& name) {
  return {"lapwing:notHermitian",
          name + " is not Hermitian. Use the built-in eig, or pass (" + name + " + " + name +
              "') / 2 if only rounding errors make it differ from its conjugate transpose"};
}

template <class T>
void require_hermitian(const std::string& name, Input<T> A) {
  if (common::is_hermitian(A)) return;
  // NaN equals nothing, so it makes any matrix fail that test.
  if (!common::columns_not_finite(A).empty())
    throw OperandError(identifier_of(LAPWING_NOT_FINITE), not_finite_message);
  throw not_hermitian(name);
}

/// eig(A) and eig(A, B). The outputs are the values and then the vectors, which are empty if not wanted.
template <class T>
Results eig(lapwing_context* ctx, Input<T> A, std::optional<Input<T>> B, Index outputs) {
  require_hermitian("A", A);
  if (B) require_hermitian("B", *B);
  common::Eigenpairs<T> pairs = B ? common::generalized_eigenpairs(ctx, output_allocator, A, *B, outputs > 1)
                                  : common::hermitian_eigenpairs(ctx, output_allocator, A, outputs > 1);
  return Results(pairs.route, std::move(pairs.values), std::move(pairs.vectors));
}

/// R = qr(A) and [Q, R] = qr(A).
template <class T>
Results qr(lapwing_context* ctx, Input<T> A, Index outputs, bool is_thin) {
  common::Qr<T> factors = common::qr(ctx, output_allocator, A, outputs > 1, is_thin);
  Results results(factors.route);
  if (factors.Q) results.outputs.emplace_back(std::move(*factors.Q));
  if (factors.R) results.outputs.emplace_back(std::move(*factors.R));
  return results;
}

/// Calls `visit(i, j)` for each entry of a matrix, in tiles that stay in the cache while they are transposed.
void visit_in_tiles(Index rows, Index cols, const auto& visit) {
  constexpr Index tile = 16;
  for (Index left = 0; left < cols; left += tile) {
    for (Index i = 0; i < rows; ++i) {
      for (Index j = left; j < std::min(left + tile, cols); ++j) visit(i, j);
    }
  }
}

/// The conjugate transpose of each page. Square pages are transposed in place.
template <class T>
Array<T> adjoint(Array<T> A) {
  const Pages<T> from = A.pages();
  if (from.rows == from.cols) {
    for (Index page = 0; page < from.count; ++page) {
      visit_in_tiles(from.rows, from.cols, [square = from[page]](Index i, Index j) {
        if (i > j) return;
        const T above = square(i, j);
        square(i, j) = common::conjugate(square(j, i));
        square(j, i) = common::conjugate(above);
      });
    }
    return A;
  }
  Array<T> result(output_allocator, from.cols, from.rows, Layout::col_major, from.count);
  for (Index page = 0; page < from.count; ++page) {
    visit_in_tiles(from.rows, from.cols,
                   [source = from[page], target = result.pages()[page]](Index i, Index j) {
                     target(j, i) = common::conjugate(source(i, j));
                   });
  }
  return result;
}

/// s = svd(A), [U, s] = svd(A) and [U, s, V] = svd(A), page by page.
template <class T>
Results svd(lapwing_context* ctx, Pages<const T> A, Index outputs, bool is_thin) {
  const common::SvdOptions options{.wants_u = outputs > 1, .wants_vt = outputs > 2, .is_thin = is_thin};
  common::Svd<T> factors = A.count == 1 ? common::svd(ctx, output_allocator, A[0], options)
                                        : common::svd_pages(ctx, output_allocator, A, options);
  Results results(factors.route);
  if (options.wants_u) results.outputs.emplace_back(std::move(factors.U));
  results.outputs.emplace_back(std::move(factors.s));
  if (options.wants_vt) results.outputs.emplace_back(adjoint(std::move(factors.VT)));

  PageWarnings warnings;
  for (const auto& [page, status] : factors.failed_pages)
    warnings.add(page, 1, warning_for_failed_page(status));
  results.warnings = warnings.notices();
  return results;
}

}  // namespace lapwing::mex
