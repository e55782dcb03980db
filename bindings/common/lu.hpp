// The LU factorization, and the forms in which interpreters return it.
#pragma once

#include <numeric>

#include "common/calls.hpp"

namespace lapwing::common {

/// As from getrf: step i swaps row i with row `pivots[i] - 1`.
using Pivots = std::vector<std::int32_t>;

/// Gives back getrf's SUCCESS, SINGULAR, UNSTABLE or OVERFLOW, and throws any other status.
inline lapwing_status checked_lu_status(lapwing_status status) {
  if (status != LAPWING_SINGULAR && status != LAPWING_UNSTABLE && status != LAPWING_OVERFLOW) check(status);
  return status;
}

/// An empty `packed` is not wanted. Otherwise it has the layout of A.
template <class T>
lapwing_status try_getrf(lapwing_context* ctx, Input<T> A, View<T> packed, Pivots& pivots) {
  pivots.resize(static_cast<std::size_t>(std::min(A.rows(), A.cols())));
  const Prefaulters prefaulters = prefault_for(ctx, "getrf", {A.rows(), A.cols()}, packed);
  return checked_lu_status(Functions<T>::getrf_ex(ctx, c_layout(A.layout()), A.rows(), A.cols(), A.data(),
                                                  A.ld(), packed.data(), packed.shape().ld(A.layout()),
                                                  pivots.data(), no_flags, nullptr));
}

/// A singular or unstable LU is no failure here, since its factors are complete.
template <class T>
Pivots run_getrf(lapwing_context* ctx, Input<T> A, View<T> packed) {
  Pivots pivots;
  if (try_getrf(ctx, A, packed, pivots) == LAPWING_OVERFLOW) check(LAPWING_OVERFLOW);
  return pivots;
}

template <class T>
struct Lu {
  Array<T> packed;  // U, and below it L without its unit diagonal
  Pivots pivots;
  std::string route;
};

/// The factors have the layout of A.
template <class T>
Lu<T> lu(lapwing_context* ctx, const Allocator& allocator, Input<T> A) {
  Array<T> packed(allocator, A.rows(), A.cols(), A.layout());
  Pivots pivots = run_getrf(ctx, A, packed.view());
  return {std::move(packed), std::move(pivots), lapwing_last_route()};
}

template <class T>
struct UnpackedLu {
  Array<T> L;
  Array<T> U;
  Pivots pivots;
  std::string route;
};

/// The larger of L and U takes over the memory of the packed factors.
template <class T>
UnpackedLu<T> unpacked_lu(lapwing_context* ctx, const Allocator& allocator, Input<T> A) {
  const bool is_wide = A.rows() < A.cols();
  const Index k = std::min(A.rows(), A.cols());
  Array<T> square(allocator, k, k, A.layout());
  auto [packed, pivots, route] = [&] {
    const Prefaulters prefaulters = prefault_for(ctx, "getrf", {A.rows(), A.cols()}, square.view());
    return lu(ctx, allocator, A);
  }();
  copy_entries(packed.view(), square.view(), is_wide ? below_diagonal : upper_triangle);
  Array<T>& L = is_wide ? square : packed;
  Array<T>& U = is_wide ? packed : square;
  fill_entries(L.view(), T(0), above_diagonal);
  fill_entries(L.view(), T(1), main_diagonal);
  fill_entries(U.view(), T(0), below_diagonal);
  return {std::move(L), std::move(U), std::move(pivots), std::move(route)};
}

/// Indices of rows or columns, from 0.
using Order = std::vector<Index>;

inline Order natural_order(Index count) {
  Order order(static_cast<std::size_t>(count));
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// With the natural order, entry i of the result is the row of A that equals row i of L U.
inline Order with_swaps(Order order, const Pivots& pivots) {
  for (std::size_t i = 0; i < pivots.size(); ++i) std::swap(order[i], order.data()[pivots[i] - 1]);
  return order;
}

/// Permutes the rows of L so that A = L U.
template <class T>
void undo_swaps(const Pivots& pivots, View<T> L) {
  for (Index j = 0; j < L.cols(); ++j) {
    for (Index i = std::ssize(pivots) - 1; i >= 0; --i) std::swap(L(i, j), L(pivots.data()[i] - 1, j));
  }
}

}  // namespace lapwing::common
