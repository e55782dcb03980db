// What the checks are made of: products of a matrix and one vector, in double precision. A random vector
// shows an error anywhere in a matrix, for O(m n) work.
#pragma once

#include <functional>
#include <map>
#include <numeric>
#include <span>
#include <vector>

#include "matrices.hpp"

namespace lapwing::bench {

template <Scalar T>
using Wide = std::conditional_t<Complex<T>, std::complex<double>, double>;
template <Scalar T>
using Vector = std::vector<Wide<T>>;

inline std::size_t as_size(Index count) { return static_cast<std::size_t>(count); }

/// Gaussian, and the same for the same size.
template <Scalar T>
Vector<T> probe(Index size) {
  // Seeding a generator takes longer than the check of a small matrix.
  thread_local std::map<Index, Array> known;
  Array& drawn = known[size];
  if (drawn.rows() != size) drawn = gaussian(precision_of<Wide<T>>, size, 1, Use::in, 99);
  return {drawn.data<Wide<T>>(), drawn.data<Wide<T>>() + size};
}

template <Scalar T>
std::span<const T> column(const Array& A, Index j) {
  return {A.data<T>() + j * A.rows(), as_size(A.rows())};
}

/// x^H y.
template <Scalar T, Scalar W>
W dot(std::span<const T> x, const W* y) {
  return std::transform_reduce(x.begin(), x.end(), y, W{}, std::plus{},
                               [](T left, W right) { return conjugate(W(left)) * right; });
}

/// y += alpha x.
template <Scalar T, Scalar W>
void add_multiple(W alpha, std::span<const T> x, W* y) {
  for (std::size_t i = 0; i < x.size(); ++i) y[i] += alpha * W(x[i]);
}

template <class Range>
double squares(const Range& x) {
  return std::transform_reduce(x.begin(), x.end(), 0.0, std::plus{},
                               []<Scalar T>(T entry) { return std::norm(Wide<T>(entry)); });
}

template <class Range>
double length(const Range& x) {
  return std::sqrt(squares(x));
}

template <Scalar W>
std::vector<W> operator-(std::vector<W> x, const std::vector<W>& y) {
  std::ranges::transform(x, y, x.begin(), std::minus{});
  return x;
}

/// Cut short, or padded with zeros.
template <Scalar W>
std::vector<W> resized(std::vector<W> x, Index size) {
  x.resize(as_size(size));
  return x;
}

enum class Part { whole, upper, strictly_lower };

/// A x, with as many of A's columns as x has entries.
template <Scalar T>
Vector<T> times(const Array& A, const Vector<T>& x, Part part = Part::whole) {
  Vector<T> y(as_size(A.rows()));
  in_parallel(A.rows(), 512, [&](Index begin, Index end) {
    for (Index j = 0; j < std::ssize(x); ++j) {
      const Index first = part == Part::strictly_lower ? std::max(begin, j + 1) : begin;
      const Index last = part == Part::upper ? std::min(end, j + 1) : end;
      if (first >= last) continue;
      add_multiple(x[as_size(j)], column<T>(A, j).subspan(as_size(first), as_size(last - first)),
                   y.data() + first);
    }
  });
  return y;
}

/// What `measure(j)` gives for each column of A.
template <class Measure>
auto by_column(const Array& A, const Measure& measure) {
  return measure_each(A.cols(), ceil_div(Index{1} << 16, A.ld()), measure);
}

/// A^H y.
template <Scalar T>
Vector<T> adjoint_times(const Array& A, const Vector<T>& y) {
  return by_column(A, [&](Index j) { return dot(column<T>(A, j), y.data()); });
}

/// ||A||_F / sqrt(n), which is ||A x|| / ||x|| for an x of random direction.
template <Scalar T>
double gain(const Array& A) {
  const std::vector<double> lengths = by_column(A, [&](Index j) { return length(column<T>(A, j)); });
  return length(lengths) / std::sqrt(A.cols());
}

/// The largest, or NaN if one is.
inline double worst(const std::vector<double>& errors) {
  return std::accumulate(errors.begin(), errors.end(), 0.0, [](double most, double error) {
    return std::isnan(error) ? error : std::max(most, error);
  });
}

}  // namespace lapwing::bench
