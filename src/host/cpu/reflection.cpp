#include "host/cpu/reflection.hpp"

#include "host/cpu/columns.hpp"
#include "host/cpu/lapack.hpp"
#include "host/cpu/vectors.hpp"

namespace lapwing::cpu {
namespace {

template <Index width, Scalar T>
[[gnu::always_inline]] inline void reflect_together(Input<T> tail, T weight, Matrix<T> C) {
  const auto sums = dot_columns<width>(C.row_range({1, C.rows}), Op::adjoint, tail.data);
  for (Index j = 0; j < width; ++j) {
    const T share = product(weight, C.at(0, j) + conjugate(sums[static_cast<std::size_t>(j)]));
    C.at(0, j) -= share;
    subtract_columns<1>(tail, &share, &C.at(0, j) + 1);
  }
}

template <Scalar T>
void reflect_by_blas(Input<T> tail, T weight, Matrix<T> C) {
  for (Index j = 0; j < C.cols; ++j) {
    const Matrix<T> x = C({1, C.rows}, {j, j + 1});
    const T share = weight * (C.at(0, j) + blas_dot<T>(tail, x));
    C.at(0, j) -= share;
    blas_axpy(-share, tail, x);
  }
}

template <Scalar T>
[[gnu::always_inline]] inline void reflect_columns(const T* v, T weight, Matrix<T> C) {
  constexpr Index together = 4;
  const Matrix<const T> tail{v + 1, C.rows - 1, 1, C.rows};
  if (C.rows > longest_short_reflection) {
    reflect_by_blas(tail, weight, C);
    return;
  }
  Index j = 0;
  for (; j + together <= C.cols; j += together)
    reflect_together<together>(tail, weight, C.columns({j, j + together}));
  for (; j < C.cols; ++j) reflect_together<1>(tail, weight, C.columns({j, j + 1}));
}

ALSO_COMPILED_FOR("fma") void reflect_s(const float* v, float weight, Matrix<float> C) {
  reflect_columns(v, weight, C);
}
ALSO_COMPILED_FOR("fma") void reflect_d(const double* v, double weight, Matrix<double> C) {
  reflect_columns(v, weight, C);
}
ALSO_COMPILED_FOR("fma")
void reflect_c(const std::complex<float>* v, std::complex<float> weight, Matrix<std::complex<float>> C) {
  reflect_columns(v, weight, C);
}
ALSO_COMPILED_FOR("fma")
void reflect_z(const std::complex<double>* v, std::complex<double> weight, Matrix<std::complex<double>> C) {
  reflect_columns(v, weight, C);
}

}  // namespace

void reflect(const float* v, float weight, Matrix<float> C) { reflect_s(v, weight, C); }
void reflect(const double* v, double weight, Matrix<double> C) { reflect_d(v, weight, C); }
void reflect(const std::complex<float>* v, std::complex<float> weight, Matrix<std::complex<float>> C) {
  reflect_c(v, weight, C);
}
void reflect(const std::complex<double>* v, std::complex<double> weight, Matrix<std::complex<double>> C) {
  reflect_z(v, weight, C);
}

}  // namespace lapwing::cpu
