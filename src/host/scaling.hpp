// Keeps a computation away from overflow and underflow, by powers of two.
#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "device/survey.hpp"

namespace lapwing {

/// Exponents up to this, either way, leave a whole mantissa of room: 969 in double precision, 102 in single.
template <Scalar T>
constexpr int safe_exponent =
    1 - std::numeric_limits<Real<T>>::min_exponent - std::numeric_limits<Real<T>>::digits;

namespace rules {
using std::max;
using std::min;
#define FUNCTION inline
#include "device/kernels/shifts.h"
#undef FUNCTION
}  // namespace rules

inline rules::Exponents exponents_of(const Survey& survey) {
  return {survey.largest, survey.smallest, survey.all_zero};
}

template <Scalar T>
int safe_shift(int largest, int lowest) {
  return rules::least_safe_shift(safe_exponent<T>, largest, lowest);
}

/// Reflections are accurate relative to the largest entry of what they mix, so the smallest may go.
template <Scalar T>
int shift_for_reflections(const Survey& mixed) {
  return safe_shift<T>(mixed.largest, mixed.largest);
}

/// A power of two for each row or column, and its inverse, where the route reads them. Null if all are 1.
struct Shifts {
  const int* forth = nullptr;
  const int* back = nullptr;
};

template <class Route>
Shifts publish_shifts(Route& route, std::vector<int> shifts) {
  if (std::ranges::count(shifts, 0) == std::ssize(shifts)) return {};
  const Index count = std::ssize(shifts);
  shifts.resize(2 * shifts.size());
  std::transform(shifts.begin(), shifts.begin() + count, shifts.begin() + count, std::negate{});
  const Matrix<const int> published = route.publish(Matrix<const int>{shifts.data(), count, 2, count});
  return {published.data, published.data + published.ld};
}

template <class Route, Scalar T, class ShiftOf>
Shifts shift_columns(Route& route, Matrix<const T> A, const ShiftOf& shift_of) {
  std::vector<int> shifts(static_cast<std::size_t>(A.cols));
  std::ranges::transform(route.survey_columns(A), shifts.begin(), shift_of);
  return publish_shifts(route, std::move(shifts));
}

template <Scalar T>
bool is_in_safe_range(const Survey& matrix) {
  return matrix.largest <= safe_exponent<T> && matrix.smallest >= -safe_exponent<T>;
}

/// Reflections from the left do not depend on the columns' scales, so each column gets its own.
template <class Route, Scalar T>
Shifts shifts_for_reflections(Route& route, Matrix<const T> A, const Survey& whole) {
  return is_in_safe_range<T>(whole) ? Shifts{} : shift_columns(route, A, shift_for_reflections<T>);
}

/// The same for right-hand sides, whose solutions must stay in range too. The matrix's largest entry, once it
/// is scaled, has the exponent `of_matrix`.
template <class Route, Scalar T>
Shifts shifts_for_reflected_sides(Route& route, Matrix<const T> B, const Survey& whole, int of_matrix) {
  const int growth = std::max(-of_matrix, 0);
  if (B.empty() || (is_in_safe_range<T>(whole) && whole.largest + growth <= safe_exponent<T>)) return {};
  return shift_columns(route, B, [&](const Survey& column) {
    return std::min(shift_for_reflections<T>(column), safe_exponent<T> - column.largest - growth);
  });
}

/// Scales each right-hand side on its own, for a solve with a matrix that is itself scaled by 2^matrix_shift.
template <class Route, Scalar T>
class ColumnScaling {
 public:
  ColumnScaling(Route& route, Matrix<const T> B, const Survey& whole, const Survey& matrix,
                int matrix_shift = 0)
      : route_(route), matrix_shift_(matrix_shift) {
    constexpr int safe = safe_exponent<T>;
    if (B.empty() || (is_in_safe_range<T>(whole) && matrix.largest <= safe)) return;
    const auto shift_of = [&](const Survey& column) {
      return rules::shift_of_side(safe, exponents_of(column), exponents_of(matrix), matrix_shift);
    };
    shifts_ = shift_columns(route, B, shift_of);
  }

  void apply(Matrix<T> B) { scale(route_.on(), B, whole_matrix, 0, shifts_.forth); }
  void undo(Matrix<T> X) { scale(route_.on(), X, whole_matrix, matrix_shift_, shifts_.back); }

 private:
  Route& route_;
  int matrix_shift_;
  Shifts shifts_;
};

}  // namespace lapwing
