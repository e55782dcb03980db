// Solutions by the SVD, for a matrix that another method has found suspect.
#pragma once

#include <cmath>

#include "work_matrix.hpp"

namespace lapwing::mex {

template <class T>
struct LeastNorm {
  HostMatrix<T> X;
  Index rank;
};

/// Which singular values count as zero, as gelsd's rcond.
enum class Drop : signed char { rounding_noise = -1, as_few_as_possible = 0 };

/// The caller must have given up its work matrices.
template <class T>
LeastNorm<T> solve_by_svd(Place& place, Input<T> A, Input<T> B, Drop drop = Drop::rounding_noise) {
  place.end_loans();
  const WorkMatrix<T> scratch(place, A);
  WorkMatrix<T> X(place, B, A.cols);
  const WorkMatrix<Real<T>> values(place, std::min(A.rows, A.cols), 1);
  X.expect_output(A.cols, B.cols);
  Index rank = 0;
  check(place.call(Routines<T>::gelsd, A.rows, A.cols, B.cols, scratch.data(), scratch.ld(), X.data(), X.ld(),
                   values.data(), static_cast<Real<T>>(drop), &rank));
  return {std::move(X).take(), rank};
}

/// Divides by their largest magnitude the `count` entries that lie `stride` apart.
template <class T>
void normalize(T* entries, Index count, Index stride) {
  Real<T> largest = std::numeric_limits<Real<T>>::denorm_min();
  for (Index i = 0; i < count; ++i) {
    const T entry = entries[i * stride];
    largest = std::max({largest, std::abs(std::real(entry)), std::abs(std::imag(entry))});
  }
  for (Index i = 0; i < count; ++i) entries[i * stride] /= largest;
}

/// The rank of A once its rows, and then its columns, have one size. The SVD of A as it is takes a small row
/// or column for noise.
template <class T>
Index equilibrated_rank(Place& place, Input<T> A) {
  std::vector<T> scaled(A.data, A.data + A.rows * A.cols);
  for (Index i = 0; i < A.rows; ++i) normalize(scaled.data() + i, A.cols, A.rows);
  for (Index j = 0; j < A.cols; ++j) normalize(scaled.data() + j * A.rows, A.rows, 1);
  const std::vector<T> zeros(static_cast<std::size_t>(A.rows));
  return solve_by_svd<T>(place, {scaled.data(), A.rows, A.cols}, {zeros.data(), A.rows, 1}).rank;
}

template <class T>
Results with_warning(LeastNorm<T> solution, Notice warning) {
  Results results(std::move(solution.X));
  warning.message += ". This is the solution of least norm, for rank " + std::to_string(solution.rank);
  results.warnings.push_back(std::move(warning));
  return results;
}

}  // namespace lapwing::mex
