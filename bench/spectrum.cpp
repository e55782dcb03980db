#include "spectrum.hpp"

#include <stdexcept>

#include "probes.hpp"

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

namespace lapwing::bench {
namespace {

struct RitzPair {
  double value = 0;
  double last_entry = 0;  // of the vector
};

/// Of a symmetric tridiagonal matrix. LAPACK may scale the arguments.
RitzPair largest_pair(std::vector<double> diagonal, std::vector<double> beside) {
  const int size = as_int(std::ssize(diagonal));
  std::vector<double> values(diagonal.size());
  std::vector<double> vector(diagonal.size());
  std::vector<int> unconverged(diagonal.size());
  int found = 0;
  if (LAPACKE_dstevx(LAPACK_COL_MAJOR, 'V', 'I', size, diagonal.data(), beside.data(), 0, 0, size, size, 0,
                     &found, values.data(), vector.data(), size, unconverged.data()) != 0)
    throw std::runtime_error("the benchmark could not find the largest singular value to check against");
  return {values.front(), vector.back()};
}

/// By Lanczos on A^H A or A A^H, whichever is smaller.
template <Scalar T>
double largest_singular_value(const Array& A, Precision accuracy) {
  const auto gram_times = [&](const Vector<T>& x) {
    return A.rows() >= A.cols() ? adjoint_times<T>(A, times<T>(A, x)) : times<T>(A, adjoint_times<T>(A, x));
  };
  // The value's error is the residual's square over the gap to the next, which can be 1e-4.
  const double tolerance = std::sqrt(1e-4 * roundoff(accuracy));
  const Index size = std::min(A.rows(), A.cols());
  std::vector<Vector<T>> basis;
  std::vector<double> diagonal;
  std::vector<double> beside;
  Vector<T> next = probe<T>(size);
  RitzPair pair;
  while (std::ssize(basis) < size) {
    const double scale = length(next);
    for (Wide<T>& entry : next) entry /= scale;
    basis.push_back(next);
    next = gram_times(next);
    diagonal.push_back(std::real(dot<Wide<T>>(basis.back(), next.data())));
    // Twice, as the first pass cancels most of the vector.
    for (int pass = 0; pass < 2; ++pass) {
      for (const Vector<T>& q : basis) add_multiple<Wide<T>>(-dot<Wide<T>>(q, next.data()), q, next.data());
    }
    beside.push_back(length(next));
    pair = largest_pair(diagonal, beside);
    if (beside.back() * std::abs(pair.last_entry) <= tolerance * pair.value) break;
  }
  return std::sqrt(pair.value);
}

}  // namespace

Spectrum known_spectrum(const Case& problem, const Array& A) {
  const Index count = std::min(problem.m, problem.n);
  if (problem.matrix == Matrix::cond1e12 || problem.matrix == Matrix::half_rank) {
    const std::vector<double> values = singular_values(problem.matrix, count);
    return {values.begin(), values.end()};
  }
  Spectrum known(as_size(count));
  if (problem.matrix == Matrix::repeated) {
    for (Index i = ceil_div(problem.n, 2); i < count; ++i) known[as_size(i)] = 0;
  }
  // Among thousands of members, a loose tolerance would let one stop at its second value.
  const Precision accuracy = problem.batch > 0 ? Precision::d : problem.precision;
  // Vectors vouch for all the values, at far less cost.
  if (!problem.vectors)
    known.front() =
        with_type(problem.precision, [&]<Scalar T>(T) { return largest_singular_value<T>(A, accuracy); });
  return known;
}

}  // namespace lapwing::bench
