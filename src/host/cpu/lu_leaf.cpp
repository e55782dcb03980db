#include "host/cpu/lu_leaf.hpp"

#include "host/cpu/columns.hpp"
#include "host/cpu/lapack.hpp"
#include "host/cpu/vectors.hpp"

namespace lapwing::cpu {
namespace {

/// Applies the finished columns to column j.
template <Scalar T>
[[gnu::always_inline]] inline void eliminate_column(Matrix<T> A, Index j) {
  constexpr Index together = 4;
  T* const x = &A.at(0, j);
  Index k = 0;
  for (; k + together <= j; k += together) {
    const Index end = k + together;
    for (Index l = k; l + 1 < end; ++l) subtract_vectors<1, sizeof(T)>(A({0, end}, {l, j}), x + l, x, l + 1);
    subtract_columns<together>(A({end, A.rows}, {k, j}), x + k, x + end);
  }
  for (; k < j; ++k) subtract_columns<1>(A({k + 1, A.rows}, {k, j}), x + k, x + k + 1);
}

template <Scalar T>
[[gnu::always_inline]] inline void divide(T* x, Index count, T pivot) {
  if (!is_safe_to_invert(pivot)) {
    for (Index i = 0; i < count; ++i) x[i] /= pivot;
    return;
  }
  const T inverse = T(1) / pivot;
  for (Index i = 0; i < count; ++i) x[i] = product(x[i], inverse);
}

template <Scalar T>
[[gnu::always_inline]] inline void factor_left_looking(Matrix<T> A, Pivots pivots) {
  for (Index j = 0; j < A.cols; ++j) {
    eliminate_column(A, j);
    const Index row = j + blas_iamax<T>(A({j, A.rows}, {j, j + 1}));
    pivots.at(j) = static_cast<Pivot>(row + 1);
    for (Index k = 0; k < A.cols; ++k) std::swap(A.at(j, k), A.at(row, k));
    if (A.at(j, j) != T(0)) divide(&A.at(j, j) + 1, A.rows - j - 1, A.at(j, j));
  }
}

ALSO_COMPILED_FOR("fma") void factor_s(Matrix<float> A, Pivots pivots) { factor_left_looking(A, pivots); }
ALSO_COMPILED_FOR("fma") void factor_d(Matrix<double> A, Pivots pivots) { factor_left_looking(A, pivots); }
ALSO_COMPILED_FOR("fma") void factor_c(Matrix<std::complex<float>> A, Pivots pivots) {
  factor_left_looking(A, pivots);
}
ALSO_COMPILED_FOR("fma") void factor_z(Matrix<std::complex<double>> A, Pivots pivots) {
  factor_left_looking(A, pivots);
}

}  // namespace

void factor_columns(Matrix<float> A, Pivots pivots) { factor_s(A, pivots); }
void factor_columns(Matrix<double> A, Pivots pivots) { factor_d(A, pivots); }
void factor_columns(Matrix<std::complex<float>> A, Pivots pivots) { factor_c(A, pivots); }
void factor_columns(Matrix<std::complex<double>> A, Pivots pivots) { factor_z(A, pivots); }

}  // namespace lapwing::cpu
