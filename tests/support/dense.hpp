// Reference matrices. They are complex and double whatever is under test, so one test body serves all
// precisions.
#pragma once

#include <initializer_list>
#include <random>
#include <vector>

#include "device/core/scalar.hpp"

namespace lapwing::test {

using Number = std::complex<double>;
using PivotVector = std::vector<Pivot>;
/// Exponents of two, one for each row or column.
using ScaleExponents = std::vector<int>;

struct Dense {
  Index rows = 0;
  Index cols = 0;
  std::vector<Number> entries;

  Dense() = default;
  Dense(Index m, Index n, Number fill = 0)
      : rows(m), cols(n), entries(static_cast<std::size_t>(m * n), fill) {}
  Number& operator()(Index i, Index j) { return entries[static_cast<std::size_t>(i + j * rows)]; }
  Number operator()(Index i, Index j) const { return entries[static_cast<std::size_t>(i + j * rows)]; }
  bool operator==(const Dense&) const = default;
};

std::ostream& operator<<(std::ostream& out, const Dense& A);

Dense by_rows(std::initializer_list<std::initializer_list<Number>> rows);
Dense identity(Index n);
Dense diagonal(std::initializer_list<Number> values);
Dense operator*(const Dense& A, const Dense& B);
Dense operator*(Number factor, Dense A);
Dense operator-(Dense A, const Dense& B);
Dense ldexp(Dense A, int exponent);
Dense ldexp_columns(Dense A, const ScaleExponents& exponents);
Dense ldexp_rows(const Dense& A, const ScaleExponents& exponents);
/// Evenly spaced.
ScaleExponents graded_exponents(Index count, int first, int last);
ScaleExponents negated(ScaleExponents exponents);
Dense block(const Dense& A, Index row, Index col, Index rows, Index cols);
Dense with_block(Dense A, Index row, Index col, const Dense& part);
Dense column(const Dense& A, Index j);
/// Cut or lengthened to so many rows.
Dense with_rows(const Dense& A, Index rows, Number fill = 0);
Dense rows_from(const Dense& A, Index row);
Dense stacked(const Dense& top, const Dense& bottom);
/// By LAPACK's letter, in either case.
Dense apply(char trans, const Dense& A);
/// The triangle that LAPACK's `uplo` and `diag` name, with `rest` in place of all that they do not read.
Dense triangle(char uplo, char diag, Dense A, Number rest = 0);
double one_norm(const Dense& A);
/// The Frobenius norm, of a matrix near 1.
double length(const Dense& A);
/// The exponent of two that brings the largest entry near 1, so that a ratio neither overflows nor
/// underflows.
int normalizing_exponent(const Dense& A);
/// The larger, or NaN if either is.
double max_or_nan(double a, double b);

/// The machine constants of a precision.
struct Limits {
  double epsilon;  // LAPACK's: half the spacing at 1
  double smallest_normal;
  double smallest;
  double largest;
};
Limits limits(Precision precision);

/// Draws matrices whose entries the precision holds exactly.
class Generator {
 public:
  Generator(Precision precision, unsigned seed) : precision_(precision), random_(seed) {}

  Dense rounded(Dense A) const;
  Dense gaussian(Index m, Index n);
  /// So small that their products and sums are exact in every precision.
  Dense small_integers(Index m, Index n);
  /// From LAPACK's generator: geometric singular values from 1 down, and this many diagonals below and above.
  Dense conditioned(Index m, Index n, double condition, Index below = INT32_MAX, Index above = INT32_MAX);
  /// The same with any `mode` of latms: 1 for one large value, 2 for one small, 3 geometric, 4 evenly spaced,
  /// 5 with random logarithms, 6 random, and their negatives for the reverse order.
  Dense spectrum(Index m, Index n, int mode, double condition, Index below = INT32_MAX,
                 Index above = INT32_MAX);
  /// The same with this column of values.
  Dense with_values(Index m, Index n, const Dense& s, Index below = INT32_MAX, Index above = INT32_MAX);
  Index between(Index least, Index most) {
    return std::uniform_int_distribution<Index>(least, most)(random_);
  }

 private:
  Dense from_latms(Index m, Index n, const Dense& s, int mode, double condition, Index below, Index above);

  Precision precision_;
  std::mt19937 random_;
};

/// LAPACK's test ratios, which pass under 30. NaN fails every such comparison.
constexpr double passing_ratio = 30;
double lu_ratio(const Dense& A, const Dense& LU, const PivotVector& ipiv, Precision precision);
double solve_ratio(const Dense& A, const Dense& X, const Dense& B, Precision precision);

/// P L U, multiplied out.
Dense rebuild(const Dense& LU, const PivotVector& ipiv);

/// OpenBLAS's complex gemv reads one step past the end of a vector, which may be a row.
void reserve_past_end(Dense& A);

/// By the system's LAPACK, in complex double precision.
PivotVector lapack_getrf(Dense& A);
void lapack_getrs(const Dense& LU, const PivotVector& ipiv, Dense& B);

}  // namespace lapwing::test
