#include "problem.hpp"

#include <cblas.h>

#include <algorithm>
#include <array>
#include <limits>
#include <random>
#include <span>

namespace lapwing::bench {
namespace {

template <class T>
std::span<const T> view(const std::vector<std::byte>& bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

std::size_t as_size(Index count) { return static_cast<std::size_t>(count); }

template <class R>
std::vector<std::byte> gaussian(Index count, unsigned seed) {
  std::vector<std::byte> bytes(as_size(count) * sizeof(R));
  std::mt19937_64 random(seed);
  std::normal_distribution<R> normal;
  std::generate_n(reinterpret_cast<R*>(bytes.data()), count, [&] { return normal(random); });
  return bytes;
}

template <class T>
double length(std::span<T> values) {
  double squares = 0;
  for (const auto& x : values) squares += std::norm(x);
  return std::sqrt(squares);
}

/// Relative to ||A x||. Sums are in double precision.
template <Scalar T>
double lu_residual(const Case& problem, std::span<const T> A, std::span<const T> LU,
                   std::span<const Pivot> ipiv) {
  using Wide = std::conditional_t<Complex<T>, std::complex<double>, double>;
  const std::size_t m = as_size(problem.m);
  const std::size_t k = ipiv.size();
  const std::vector<std::byte> probe = gaussian<double>(problem.n, 3);
  std::vector<Wide> ax(m);
  std::vector<Wide> ux(k);
  for (std::size_t j = 0; j < as_size(problem.n); ++j) {
    const double x = view<double>(probe)[j];
    for (std::size_t i = 0; i < m; ++i) ax[i] += Wide(A[i + j * m]) * x;
    for (std::size_t i = 0; i < std::min(j + 1, k); ++i) ux[i] += Wide(LU[i + j * m]) * x;
  }
  const double scale = length(std::span(ax));
  for (std::size_t j = 0; j < k; ++j) {
    if (ipiv[j] < 1 || ipiv[j] > problem.m) return NAN;
    std::swap(ax[j], ax[as_size(ipiv[j] - 1)]);
  }
  for (std::size_t j = 0; j < k; ++j) {
    const Wide y = ux[j];
    ax[j] -= y;
    for (std::size_t i = j + 1; i < m; ++i) ax[i] -= Wide(LU[i + j * m]) * y;
  }
  return length(std::span(ax)) / scale;
}

/// Relative to ||A|| ||x|| / sqrt(n), which is ||A x|| for an x of random direction.
template <Scalar T>
double solve_residual(const Case& problem, std::span<const T> A, std::span<const T> X, std::span<const T> B) {
  std::vector<T> R(B.begin(), B.end());
  const int n = as_int(problem.n);
  const std::array<T, 2> scalars{-1, 1};
  const auto multiply = [&](auto alpha, auto beta) {
    for_type<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
        CblasColMajor, CblasNoTrans, CblasNoTrans, n, as_int(problem.nrhs), n, alpha, A.data(), n, X.data(),
        n, beta, R.data(), n);
  };
  if constexpr (Complex<T>) {
    multiply(scalars.data(), &scalars[1]);
  } else {
    multiply(scalars[0], scalars[1]);
  }
  const double gain = length(A) / std::sqrt(n);
  double worst = 0;
  for (std::size_t start = 0; start < R.size(); start += as_size(n)) {
    const double relative =
        length(std::span(R).subspan(start, as_size(n))) / (gain * length(X.subspan(start, as_size(n))));
    if (std::isnan(relative)) return relative;
    worst = std::max(worst, relative);
  }
  return worst;
}

}  // namespace

std::string name_of(const Case& problem) {
  constexpr std::array names{"getrf", "getrs", "gesv"};
  return letter(problem.precision) + std::string(names.at(static_cast<std::size_t>(problem.routine)));
}

std::string shape_of(const Case& problem) {
  const std::string rows = std::to_string(problem.m);
  return problem.m == problem.n ? rows : rows + "x" + std::to_string(problem.n);
}

double flops(const Case& problem) {
  const auto k = static_cast<double>(std::min(problem.m, problem.n));
  const auto longer = static_cast<double>(std::max(problem.m, problem.n));
  const double real =
      (problem.factors() ? k * k * (longer - k / 3) : 0) + 2 * k * k * static_cast<double>(problem.nrhs);
  return is_complex(problem.precision) ? 4 * real : real;
}

Arrays draw(const Case& problem) {
  return with_type(problem.precision, [&]<Scalar T>(T) {
    constexpr Index parts = Complex<T> ? 2 : 1;
    return Arrays{gaussian<Real<T>>(parts * problem.m * problem.n, 1),
                  gaussian<Real<T>>(parts * problem.n * problem.nrhs, 2),
                  std::vector<Pivot>(as_size(std::min(problem.m, problem.n)))};
  });
}

double residual_ratio(const Case& problem, const Arrays& drawn, const Arrays& answer) {
  return with_type(problem.precision, [&]<Scalar T>(T) {
    const double of_lu =
        problem.factors() ? lu_residual(problem, view<T>(drawn.a), view<T>(answer.a), std::span(answer.ipiv))
                          : 0;
    const double of_x =
        problem.solves() ? solve_residual(problem, view<T>(drawn.a), view<T>(answer.b), view<T>(drawn.b)) : 0;
    const double epsilon = std::numeric_limits<Real<T>>::epsilon() / 2;
    return (std::isnan(of_x) ? of_x : std::max(of_lu, of_x)) / (static_cast<double>(problem.n) * epsilon);
  });
}

}  // namespace lapwing::bench
