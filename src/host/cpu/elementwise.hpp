// Passes over host memory. They mirror the kernels of the same names.
#pragma once

#include <limits>
#include <vector>

#include "device/survey.hpp"
#include "host/cpu/extremes.hpp"

namespace lapwing::cpu {

/// The first argument of an operation that runs on the CPU.
struct Host {};

template <class T>
void copy(Host /*on*/, Input<T> from, Matrix<T> to) {
  if (to.empty()) return;
  for (Index j = 0; j < to.cols; ++j) std::copy_n(&from.at(0, j), to.rows, &to.at(0, j));
}

template <Scalar T>
void transpose(Host /*on*/, Input<T> from, Matrix<T> to) {
  constexpr Index tile = 32;
  for (Index left = 0; left < to.cols; left += tile) {
    for (Index top = 0; top < to.rows; top += tile) {
      for (Index j = left; j < std::min(left + tile, to.cols); ++j) {
        for (Index i = top; i < std::min(top + tile, to.rows); ++i) to.at(i, j) = from.at(j, i);
      }
    }
  }
}

template <Scalar T>
void scale(Host /*on*/, Matrix<T> A, Band band, int shift, const int* column_shifts = nullptr) {
  for (Index j = 0; j < A.cols; ++j) {
    const int total = shift + (column_shifts != nullptr ? column_shifts[j] : 0);
    const Range rows = band.rows_of(j, A.rows);
    for (Index i = rows.begin; total != 0 && i < rows.end; ++i) {
      const T before = A.at(i, j);
      A.at(i, j) = shifted(before, total);
      if (band.lowest == 0 && i == j && A.at(i, j) == T(0) && before != T(0)) {
        A.at(i, j) = std::copysign(std::numeric_limits<Real<T>>::denorm_min(), std::real(before));
      }
    }
  }
}

template <Scalar T>
Survey survey(Matrix<const T> A, Band band) {
  constexpr Index parts = Complex<T> ? 2 : 1;
  Extremes<Real<T>> seen;
  Index first_zero = 0;
  for (Index j = 0; j < A.cols; ++j) {
    const Range rows = band.rows_of(j, A.rows);
    if (rows.empty()) continue;
    widen(seen, reinterpret_cast<const Real<T>*>(&A.at(rows.begin, j)), rows.size() * parts);
    if (first_zero == 0 && j >= rows.begin && j < rows.end && A.at(j, j) == T(0)) first_zero = j + 1;
  }
  const bool finite = std::isfinite(seen.largest);
  const bool measurable = finite && seen.largest > 0;
  return {.finite = finite,
          .all_zero = seen.largest == 0,
          .largest = measurable ? std::ilogb(seen.largest) : 0,
          .smallest = measurable ? std::ilogb(seen.smallest) : 0,
          .first_fault = first_zero};
}

/// The norm of `factor` times A, squared if it is the Frobenius norm. Sums are kept in double precision,
/// where LAPACK's would stall in single.
template <Scalar T>
Real<T> scaled_norm(Host /*on*/, Norm norm, Matrix<const T> A, Real<T> factor) {
  std::vector<double> row_sums(norm == Norm::infinity ? static_cast<std::size_t>(A.rows) : 0);
  double total = 0;
  for (Index j = 0; j < A.cols; ++j) {
    const auto for_each_size = [&](const auto& action) {
      for (Index i = 0; i < A.rows; ++i)
        action(static_cast<std::size_t>(i), double{std::abs(factor * A.at(i, j))});
    };
    double column = 0;
    switch (norm) {
      case Norm::largest:
        for_each_size([&](std::size_t, double size) { column = std::max(column, size); });
        break;
      case Norm::one:
        for_each_size([&](std::size_t, double size) { column += size; });
        break;
      case Norm::infinity:
        for_each_size([&](std::size_t i, double size) { row_sums[i] += size; });
        break;
      case Norm::frobenius:
        for_each_size([&](std::size_t, double size) { column += size * size; });
        break;
    }
    total = norm == Norm::frobenius ? total + column : std::max(total, column);
  }
  return static_cast<Real<T>>(row_sums.empty() ? total : std::ranges::max(row_sums));
}

}  // namespace lapwing::cpu
