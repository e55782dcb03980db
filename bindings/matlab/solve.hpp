// X = A \ B, for operands that are not empty.
#pragma once

#include <cmath>
#include <cstdio>
#include <future>

#include "backslash.hpp"
#include "least_norm.hpp"
#include "session.hpp"
#include "work_matrix.hpp"

namespace lapwing::mex {

template <class T>
Results solve_rectangular(Place& place, Input<T> A, Input<T> B) {
  {
    const WorkMatrix<T> factors(place, A);
    WorkMatrix<T> X(place, B, A.cols);
    X.expect_output(A.cols, B.cols);
    const lapwing_status status = place.call(Routines<T>::gels, 'N', A.rows, A.cols, B.cols, factors.data(),
                                             factors.ld(), X.data(), X.ld());
    if (status == LAPWING_SUCCESS) return Results(std::move(X).take());
    if (status != LAPWING_RANK_DEFICIENT) check(status);
  }
  const Index full_rank = std::min(A.rows, A.cols);
  const bool is_only_weighted = equilibrated_rank(place, A) == full_rank;
  LeastNorm<T> solution =
      solve_by_svd(place, A, B, is_only_weighted ? Drop::as_few_as_possible : Drop::rounding_noise);
  if (solution.rank == full_rank) return Results(std::move(solution.X));
  return with_warning(std::move(solution), {backslash::rank_deficient, "the matrix is rank deficient"});
}

enum class Form : char { full, upper = 'U', lower = 'L' };

/// For a full matrix, this reads a few entries.
template <class T>
Form form_of(Input<T> A) {
  const auto is_zero = [](T x) { return x == T(0); };
  bool upper = true;
  bool lower = true;
  for (Index j = 0; j < A.cols && (upper || lower); ++j) {
    const T* column = A.data + j * A.rows;
    upper = upper && std::all_of(column + j + 1, column + A.rows, is_zero);
    lower = lower && std::all_of(column, column + j, is_zero);
  }
  return upper ? Form::upper : lower ? Form::lower : Form::full;
}

template <class T>
Real<T> one_norm(Place& place, const WorkMatrix<T>& A, Index n) {
  Real<T> norm = 0;
  const lapwing_status status = place.call(Routines<T>::lange, '1', n, n, A.data(), A.ld(), &norm);
  if (status == LAPWING_OVERFLOW) return std::numeric_limits<Real<T>>::max();  // too small by 2 n at most
  check(status);
  return norm;
}

/// An upper triangle is its own LU factors, and so is a lower one that is read by rows, as its transpose.
template <class T>
Real<T> estimate_rcond(lapwing_context* context, Form form, const WorkMatrix<T>& factors, Index n,
                       Real<T> norm) {
  const bool by_rows = form == Form::lower;
  Real<T> rcond = 0;
  const lapwing_status status =
      Routines<T>::gecon(context, by_rows ? LAPWING_ROW_MAJOR : LAPWING_COL_MAJOR, by_rows ? 'I' : '1', n,
                         factors.data(), factors.ld(), norm, &rcond, nullptr);
  if (status == LAPWING_NOT_FINITE) throw Failure{LAPWING_OVERFLOW, "the LU factors of A overflow"};
  check(status);
  return rcond;
}

inline Notice singular_notice(double rcond) {
  const std::string message = "the matrix is singular to working precision";
  if (rcond == 0) return {backslash::singular, message};
  char figure[16];
  std::snprintf(figure, sizeof figure, "%g", rcond);
  return {backslash::nearly_singular, message + ", rcond = " + figure};
}

/// Whether cancellation took two thirds of a pivot's digits, as it does if the rank is deficient. This spares
/// most matrices that are only badly scaled the cost of an SVD.
template <class T>
bool has_noise_for_a_pivot(const HostMatrix<T>& LU) {
  const double tolerance = std::pow(double{std::numeric_limits<Real<T>>::epsilon()}, 2.0 / 3);
  for (Index k = LU.cols() - 1; k > 0; --k) {
    double noise = 0;
    for (Index j = 0; j < k; ++j) noise += tolerance * std::abs(LU.column(j)[k]) * std::abs(LU.column(k)[j]);
    if (std::abs(LU.column(k)[k]) < noise) return true;
  }
  return false;
}

template <class T>
struct Substitution {
  std::optional<HostMatrix<T>> X;  // none after a zero pivot or an overflow
  bool has_zero_pivot = false;
  bool may_lack_rank = false;
  std::optional<Notice> warning;
};

template <class T>
Substitution<T> solve_by_substitution(Place& place, Form form, Input<T> A, Input<T> B) {
  const Index n = A.rows;
  WorkMatrix<T> X(place, n, B.cols);
  X.expect_output();
  WorkMatrix<T> factors(place, A);
  X.upload(B);
  const WorkMatrix<std::int32_t> pivots(place, n, 1);

  const Real<T> norm = one_norm(place, factors, n);
  const lapwing_status solved = form == Form::full
                                    ? place.call(Routines<T>::gesv, n, B.cols, factors.data(), factors.ld(),
                                                 pivots.data(), X.data(), X.ld())
                                    : place.call(Routines<T>::trtrs, static_cast<char>(form), 'N', 'N', n,
                                                 B.cols, factors.data(), factors.ld(), X.data(), X.ld());
  Substitution<T> result;
  result.has_zero_pivot = solved == LAPWING_SINGULAR;
  if (result.has_zero_pivot) return result;
  if (solved != LAPWING_OVERFLOW) check(solved);

  // A large solution travels while a second context estimates the condition.
  constexpr Index least_bytes_to_overlap = 2 << 20;
  const bool overlaps = !place.is_cpu() && n * B.cols * Index{sizeof(T)} >= least_bytes_to_overlap;
  std::future<Real<T>> estimate;
  if (overlaps) {
    estimate = std::async([&] {
      try {
        return estimate_rcond(place.second_context(), form, factors, n, norm);
      } catch (const Failure&) {  // such as no room for that context
        return estimate_rcond(place.context(), form, factors, n, norm);
      }
    });
  }
  if (solved == LAPWING_SUCCESS) result.X = std::move(X).take();
  const Real<T> rcond = overlaps ? estimate.get() : estimate_rcond(place.context(), form, factors, n, norm);
  if (rcond < backslash::least_rcond_in_eps * std::numeric_limits<Real<T>>::epsilon()) {
    result.warning = singular_notice(rcond);
    result.may_lack_rank = form == Form::full && has_noise_for_a_pivot(std::move(factors).take());
  }
  return result;
}

template <class T>
Results solve_square(Place& place, Form form, Input<T> A, Input<T> B) {
  Substitution<T> direct = solve_by_substitution(place, form, A, B);
  if (direct.has_zero_pivot) return with_warning(solve_by_svd(place, A, B), singular_notice(0));
  const Index rank = direct.may_lack_rank ? equilibrated_rank(place, A) : A.rows;
  if (direct.warning && rank < A.rows) {
    LeastNorm<T> solution = solve_by_svd(place, A, B);
    // With a lower rank, it has dropped what is only small, and LU's solution is the better.
    if (solution.rank >= rank) return with_warning(std::move(solution), *direct.warning);
  }
  if (!direct.X) throw Failure{LAPWING_OVERFLOW, "the solution overflows"};
  Results results(std::move(*direct.X));
  if (direct.warning) results.warnings.push_back(std::move(*direct.warning));
  return results;
}

template <class T>
Results solve(Session& session, Input<T> A, Input<T> B) {
  if (A.rows != A.cols) {
    return session.run({Routines<T>::letter, "gels", A.rows, A.cols, B.cols},
                       [&](Place& place) { return solve_rectangular(place, A, B); });
  }
  const Form form = form_of(A);
  const Problem problem{Routines<T>::letter, form == Form::full ? "gesv" : "trtrs", A.rows, B.cols};
  return session.run(problem, [&](Place& place) { return solve_square(place, form, A, B); });
}

}  // namespace lapwing::mex
