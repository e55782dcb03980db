// Keeps a computation away from overflow and underflow, by powers of two.
#pragma once

#include <limits>
#include <vector>

#include "device/survey.hpp"

namespace lapwing {

/// Exponents up to this, either way, leave a whole mantissa of room: 969 in double precision, 102 in single.
template <Scalar T>
constexpr int safe_exponent =
    1 - std::numeric_limits<Real<T>>::min_exponent - std::numeric_limits<Real<T>>::digits;

/// The least shift that brings the largest entry into the safe range. It stops short of pushing the smallest
/// entry out of that range: an overflow shows in the result, but a flushed entry would not.
template <Scalar T>
int safe_shift(const Survey& survey) {
  constexpr int safe = safe_exponent<T>;
  if (survey.largest < -safe) return -safe - survey.largest;
  if (survey.largest > safe) return -std::clamp(survey.smallest + safe, 0, survey.largest - safe);
  return 0;
}

/// Scales each right-hand side on its own.
template <class Route, Scalar T>
class ColumnScaling {
 public:
  ColumnScaling(Route& route, Matrix<const T> B, const Survey& whole) : route_(route) {
    if (whole.largest <= safe_exponent<T> && whole.smallest >= -safe_exponent<T>) return;
    const std::vector<Survey> columns = route.survey_columns(B);
    std::vector<int> shifts;
    shifts.reserve(2 * columns.size());
    for (const int sign : {1, -1}) {
      for (const Survey& column : columns) shifts.push_back(sign * safe_shift<T>(column));
    }
    const Matrix<const int> published = route.publish({shifts.data(), B.cols, 2, B.cols});
    forth_ = published.data;
    back_ = published.data + published.ld;
  }

  void apply(Matrix<T> B) { scale(route_.on(), B, whole_matrix, 0, forth_); }
  /// On the solution, for a matrix that was scaled by 2^matrix_shift.
  void undo(Matrix<T> X, int matrix_shift = 0) { scale(route_.on(), X, whole_matrix, matrix_shift, back_); }

 private:
  Route& route_;
  const int* forth_ = nullptr;
  const int* back_ = nullptr;
};

}  // namespace lapwing
