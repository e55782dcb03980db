// Arithmetic on a few short columns, where a call of the BLAS would cost more than the work. It is written in
// vectors, since compilers do not vectorize sums or complex products by themselves.
#pragma once

#include <array>
#include <cstring>
#include <utility>

#include "device/view.hpp"

namespace lapwing::cpu {

/// Without the standard's search for an infinity among NaNs.
template <Scalar T>
[[gnu::always_inline]] inline T product(T x, T y) {
  if constexpr (Complex<T>) {
    return {x.real() * y.real() - x.imag() * y.imag(), x.imag() * y.real() + x.real() * y.imag()};
  } else {
    return x * y;
  }
}

/// Real and imaginary parts change places.
template <class Parts, std::size_t... lane>
[[gnu::always_inline]] inline void swap_parts(Parts& parts, std::index_sequence<lane...> /*lanes*/) {
  parts = Parts{parts[lane ^ 1]...};
}

/// x -= the first `width` columns of L times u, by vectors of this many bytes, from row i while they are
/// full.
template <Index width, std::size_t bytes, Scalar T>
[[gnu::always_inline]] inline Index subtract_vectors(Input<T> L, const T* u, T* x, Index i) {
  using Parts [[gnu::vector_size(bytes)]] = Real<T>;
  constexpr Index step = bytes / sizeof(T);
  constexpr std::size_t lanes = bytes / sizeof(Real<T>);
  Parts signs = Parts{} + 1;
  for (std::size_t lane = 0; lane < lanes; lane += 2) signs[lane] = -1;
  T weights[std::size_t{width}];  // which, unlike u, no store to x can change
  for (Index k = 0; k < width; ++k) weights[k] = u[k];
  for (; i + step <= L.rows; i += step) {
    Parts rest;
    std::memcpy(&rest, x + i, bytes);
    for (Index k = 0; k < width; ++k) {
      Parts entries;
      std::memcpy(&entries, &L.at(i, k), bytes);
      rest -= entries * std::real(weights[k]);
      if constexpr (Complex<T>) {
        swap_parts(entries, std::make_index_sequence<lanes>{});
        rest -= entries * (signs * std::imag(weights[k]));
      }
    }
    std::memcpy(static_cast<void*>(x + i), &rest, bytes);
  }
  return i;
}

template <Index width, Scalar T>
[[gnu::always_inline]] inline void subtract_columns(Input<T> L, const T* u, T* x) {
  subtract_vectors<width, sizeof(T)>(L, u, x, subtract_vectors<width, 32>(L, u, x, 0));
}

/// The products of x with the first `width` columns of A, which are conjugated if `op` is the adjoint.
template <Index width, Scalar T>
[[gnu::always_inline]] inline std::array<T, std::size_t{width}> dot_columns(Input<T> A, Op op, const T* x) {
  using Parts [[gnu::vector_size(32)]] = Real<T>;
  constexpr Index step = sizeof(Parts) / sizeof(T);
  constexpr std::size_t lanes = sizeof(Parts) / sizeof(Real<T>);
  Parts straight[std::size_t{width}] = {};
  Parts crossed[std::size_t{width}] = {};
  Index i = 0;
  for (; i + step <= A.rows; i += step) {
    Parts factors;
    std::memcpy(&factors, x + i, sizeof(Parts));
    Parts swapped = factors;
    swap_parts(swapped, std::make_index_sequence<lanes>{});
    for (Index k = 0; k < width; ++k) {
      Parts entries;
      std::memcpy(&entries, &A.at(i, k), sizeof(Parts));
      straight[k] += entries * factors;
      if constexpr (Complex<T>) crossed[k] += entries * swapped;
    }
  }
  const Real<T> sign = op == Op::adjoint ? -1 : 1;
  std::array<T, std::size_t{width}> sums{};
  for (Index k = 0; k < width; ++k) {
    T& sum = sums[static_cast<std::size_t>(k)];
    for (std::size_t lane = 0; lane < lanes; lane += 2) {
      if constexpr (Complex<T>) {
        sum += T(straight[k][lane] - sign * straight[k][lane + 1],
                 crossed[k][lane] + sign * crossed[k][lane + 1]);
      } else {
        sum += straight[k][lane] + straight[k][lane + 1];
      }
    }
    for (Index row = i; row < A.rows; ++row)
      sum += product(op == Op::adjoint ? conjugate(A.at(row, k)) : A.at(row, k), x[row]);
  }
  return sums;
}

}  // namespace lapwing::cpu
