#include "support/dense.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <ostream>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <cblas.h>
#include <lapacke.h>

namespace lapwing::test {
namespace {

double column_norm(const Dense& A, Index j) {
  double sum = 0;
  for (Index i = 0; i < A.rows; ++i) sum += std::abs(A(i, j));
  return sum;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Dense& A) {
  constexpr Index max_shown = 4;
  out << A.rows << " x " << A.cols << " [";
  for (Index i = 0; i < std::min(A.rows, max_shown); ++i) {
    for (Index j = 0; j < std::min(A.cols, max_shown); ++j) out << ' ' << A(i, j);
    out << ';';
  }
  return out << ']';
}

Dense by_rows(std::initializer_list<std::initializer_list<Number>> rows) {
  Dense A(std::ssize(rows), std::ssize(*rows.begin()));
  for (Index i = 0; i < A.rows; ++i) {
    for (Index j = 0; j < A.cols; ++j) A(i, j) = rows.begin()[i].begin()[j];
  }
  return A;
}

Dense identity(Index n) {
  Dense A(n, n);
  for (Index i = 0; i < n; ++i) A(i, i) = 1;
  return A;
}

Dense diagonal(std::initializer_list<Number> values) {
  Dense A(std::ssize(values), std::ssize(values));
  for (Index i = 0; i < A.rows; ++i) A(i, i) = values.begin()[i];
  return A;
}

Dense operator*(const Dense& A, const Dense& B) {
  Dense C(A.rows, B.cols);
  if (C.entries.empty() || A.cols == 0) return C;
  const Number one = 1;
  cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, as_int(C.rows), as_int(C.cols), as_int(A.cols), &one,
              A.entries.data(), as_int(A.rows), B.entries.data(), as_int(B.rows), &one, C.entries.data(),
              as_int(C.rows));
  return C;
}

Dense operator*(Number factor, Dense A) {
  for (Number& x : A.entries) x *= factor;
  return A;
}

Dense operator-(Dense A, const Dense& B) {
  std::ranges::transform(A.entries, B.entries, A.entries.begin(), std::minus{});
  return A;
}

Dense ldexp(Dense A, int exponent) {
  for (Number& x : A.entries) x = lapwing::times_power_of_two(x, exponent);
  return A;
}

Dense ldexp_columns(Dense A, const ScaleExponents& exponents) {
  for (Index j = 0; j < A.cols; ++j) {
    for (Index i = 0; i < A.rows; ++i)
      A(i, j) = lapwing::times_power_of_two(A(i, j), exponents.at(static_cast<std::size_t>(j)));
  }
  return A;
}

Dense ldexp_rows(const Dense& A, const ScaleExponents& exponents) {
  return apply('T', ldexp_columns(apply('T', A), exponents));
}

ScaleExponents graded_exponents(Index count, int first, int last) {
  ScaleExponents exponents(static_cast<std::size_t>(count));
  for (Index i = 0; i < count; ++i)
    exponents[static_cast<std::size_t>(i)] =
        first + as_int((last - first) * i / std::max<Index>(1, count - 1));
  return exponents;
}

ScaleExponents negated(ScaleExponents exponents) {
  for (int& exponent : exponents) exponent = -exponent;
  return exponents;
}

Dense block(const Dense& A, Index row, Index col, Index rows, Index cols) {
  Dense part(rows, cols);
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) part(i, j) = A(row + i, col + j);
  }
  return part;
}

Dense with_block(Dense A, Index row, Index col, const Dense& part) {
  for (Index j = 0; j < part.cols; ++j) {
    for (Index i = 0; i < part.rows; ++i) A(row + i, col + j) = part(i, j);
  }
  return A;
}

Dense column(const Dense& A, Index j) { return block(A, 0, j, A.rows, 1); }

Dense with_rows(const Dense& A, Index rows, Number fill) {
  return with_block(Dense(rows, A.cols, fill), 0, 0, block(A, 0, 0, std::min(rows, A.rows), A.cols));
}

Dense rows_from(const Dense& A, Index row) { return block(A, row, 0, A.rows - row, A.cols); }

Dense stacked(const Dense& top, const Dense& bottom) {
  return with_block(with_rows(top, top.rows + bottom.rows), top.rows, 0, bottom);
}

Dense apply(char trans, const Dense& A) {
  if (std::toupper(trans) == 'N') return A;
  Dense turned(A.cols, A.rows);
  for (Index j = 0; j < A.cols; ++j) {
    for (Index i = 0; i < A.rows; ++i)
      turned(j, i) = std::toupper(trans) == 'C' ? std::conj(A(i, j)) : A(i, j);
  }
  return turned;
}

Dense triangle(char uplo, char diag, Dense A, Number rest) {
  for (Index j = 0; j < A.cols; ++j) {
    for (Index i = 0; i < A.rows; ++i) {
      if (std::toupper(uplo) == 'U' ? i > j : i < j) A(i, j) = rest;
      if (i == j && std::toupper(diag) == 'U') A(i, j) = 1.0 + rest;
    }
  }
  return A;
}

double one_norm(const Dense& A) {
  double norm = 0;
  for (Index j = 0; j < A.cols; ++j) norm = max_or_nan(norm, column_norm(A, j));
  return norm;
}

double length(const Dense& A) {
  double sum = 0;
  for (const Number x : A.entries) sum += std::norm(x);
  return std::sqrt(sum);
}

int normalizing_exponent(const Dense& A) {
  double largest = 0;
  for (const Number x : A.entries) largest = std::max({largest, std::abs(x.real()), std::abs(x.imag())});
  return largest > 0 && std::isfinite(largest) ? -std::ilogb(largest) : 0;
}

double max_or_nan(double a, double b) { return std::isnan(a) || a > b ? a : b; }

Limits limits(Precision precision) {
  return with_type(precision, []<Scalar T>(T) {
    using Figures = std::numeric_limits<Real<T>>;
    return Limits{Figures::epsilon() / 2, Figures::min(), Figures::denorm_min(), Figures::max()};
  });
}

Dense Generator::rounded(Dense A) const {
  // Through memory, one part at a time: GCC's vectorizer can drop a conversion to float and back.
  const auto round = [&](double x) {
    const volatile float single = is_double(precision_) ? 0 : static_cast<float>(x);
    return is_double(precision_) ? x : single;
  };
  for (Number& x : A.entries) x = {round(x.real()), is_complex(precision_) ? round(x.imag()) : 0};
  return A;
}

Dense Generator::small_integers(Index m, Index n) {
  Dense A = gaussian(m, n);
  for (Number& x : A.entries) x = {std::round(3 * x.real()), std::round(3 * x.imag())};
  return A;
}

Dense Generator::gaussian(Index m, Index n) {
  Dense A(m, n);
  std::normal_distribution<double> normal;
  for (Number& x : A.entries) x = {normal(random_), is_complex(precision_) ? normal(random_) : 0};
  return rounded(std::move(A));
}

Dense Generator::conditioned(Index m, Index n, double condition, Index below, Index above) {
  constexpr int geometric = 3;
  return spectrum(m, n, geometric, condition, below, above);
}

Dense Generator::spectrum(Index m, Index n, int mode, double condition, Index below, Index above) {
  return from_latms(m, n, {}, mode, condition, below, above);
}

Dense Generator::with_values(Index m, Index n, const Dense& s, Index below, Index above) {
  constexpr int as_given = 0;
  return from_latms(m, n, s, as_given, 1, below, above);
}

Dense Generator::from_latms(Index m, Index n, const Dense& s, int mode, double condition, Index below,
                            Index above) {
  if (m == 0 || n == 0) return {m, n};
  std::array seed{as_int(between(0, 4095)), as_int(between(0, 4095)), as_int(between(0, 4095)), 1};
  std::vector<double> values(static_cast<std::size_t>(std::min(m, n)));
  for (std::size_t i = 0; i < s.entries.size(); ++i) values.at(i) = s.entries[i].real();
  const auto generate = [&](auto latms, auto* entries) {
    if (latms(LAPACK_COL_MAJOR, as_int(m), as_int(n), 'S', seed.data(), 'N', values.data(), mode, condition,
              1.0, as_int(std::min(below, m - 1)), as_int(std::min(above, n - 1)), 'N', entries,
              as_int(m)) != 0) {
      throw std::runtime_error("latms failed");
    }
  };
  // For a narrow band, latms can write as many columns too many as the band has diagonals.
  Dense A(m, n + (above < n ? above : 0) + (below < m ? below : 0));
  if (is_complex(precision_)) {
    generate(LAPACKE_zlatms, A.entries.data());
  } else {
    std::vector<double> real(A.entries.size());
    generate(LAPACKE_dlatms, real.data());
    std::ranges::copy(real, A.entries.begin());
  }
  // Rarely, its rotations give NaN.
  if (std::isnan(length(A))) return from_latms(m, n, s, mode, condition, below, above);
  return rounded(block(A, 0, 0, m, n));
}

Dense rebuild(const Dense& LU, const PivotVector& ipiv) {
  const Index k = std::min(LU.rows, LU.cols);
  Dense L(LU.rows, k);
  Dense U(k, LU.cols);
  for (Index j = 0; j < LU.cols; ++j) {
    for (Index i = 0; i < LU.rows; ++i) (i > j ? L(i, j) : U(i, j)) = LU(i, j);
  }
  for (Index j = 0; j < k; ++j) L(j, j) = 1;
  Dense A = L * U;
  for (Index i = k - 1; i >= 0; --i) {
    const Index partner = ipiv.at(static_cast<std::size_t>(i)) - 1;
    if (partner < 0 || partner >= A.rows) return {A.rows, A.cols, NAN};
    for (Index j = 0; j < A.cols; ++j) std::swap(A(i, j), A(partner, j));
  }
  return A;
}

double lu_ratio(const Dense& A, const Dense& LU, const PivotVector& ipiv, Precision precision) {
  const int exponent = normalizing_exponent(A);
  Dense factors = LU;
  for (Index j = 0; j < LU.cols; ++j) {
    for (Index i = 0; i <= std::min(j, LU.rows - 1); ++i)
      factors(i, j) = lapwing::times_power_of_two(LU(i, j), exponent);
  }
  const Dense scaled = ldexp(A, exponent);
  const double residual = one_norm(rebuild(factors, ipiv) - scaled);
  return residual == 0
             ? 0
             : residual / (static_cast<double>(A.cols) * one_norm(scaled) * limits(precision).epsilon);
}

double solve_ratio(const Dense& A, const Dense& X, const Dense& B, Precision precision) {
  const int of_a = normalizing_exponent(A);
  const Dense matrix = ldexp(A, of_a);
  Dense solution = X;
  Dense rhs = B;
  for (Index j = 0; j < X.cols; ++j) {
    const int of_x = normalizing_exponent(column(X, j));
    for (Index i = 0; i < X.rows; ++i) solution(i, j) = lapwing::times_power_of_two(X(i, j), of_x);
    for (Index i = 0; i < B.rows; ++i) rhs(i, j) = lapwing::times_power_of_two(B(i, j), of_a + of_x);
  }
  const Dense residual = rhs - matrix * solution;
  const double unit = one_norm(matrix) * limits(precision).epsilon;
  double worst = 0;
  for (Index j = 0; j < X.cols; ++j) {
    if (column_norm(residual, j) != 0)
      worst = max_or_nan(worst, column_norm(residual, j) / (unit * column_norm(solution, j)));
  }
  return worst;
}

void reserve_past_end(Dense& A) { A.entries.reserve(A.entries.size() + static_cast<std::size_t>(A.rows)); }

PivotVector lapack_getrf(Dense& A) {
  PivotVector ipiv(static_cast<std::size_t>(std::min(A.rows, A.cols)));
  LAPACKE_zgetrf(LAPACK_COL_MAJOR, as_int(A.rows), as_int(A.cols), A.entries.data(), as_int(A.rows),
                 ipiv.data());
  return ipiv;
}

void lapack_getrs(const Dense& LU, const PivotVector& ipiv, Dense& B) {
  LAPACKE_zgetrs(LAPACK_COL_MAJOR, 'N', as_int(B.rows), as_int(B.cols), LU.entries.data(), as_int(LU.rows),
                 ipiv.data(), B.entries.data(), as_int(B.rows));
}

}  // namespace lapwing::test
