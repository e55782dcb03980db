#pragma once

#include "host/cpu/reflection.hpp"
#include "host/cpu/solvers.hpp"

namespace lapwing::cpu {

/// The unblocked QR, on as many columns as stay in the cache.
template <Scalar T>
class QrLeaf {
 public:
  QrLeaf(Host& on, Index /*rows*/, Index /*cols*/) : on_(on) {}

  bool try_factor(Matrix<T> columns, Matrix<T> r, T* tau) {
    constexpr Index cached_bytes = Index{64} << 10;
    const Index origin = r.rows - r.cols;
    const Matrix<T> A = columns.row_range({origin, columns.rows});
    if (A.cols > std::clamp(cached_bytes / (A.rows * Index{sizeof(T)}), narrowest, widest)) return false;
    factor(A, tau);
    const Matrix<T> top = columns.row_range({0, r.rows});
    copy(on_, top, r);
    set(on_, top.row_range({0, origin}), T(0));
    set(on_, A.row_range({0, A.cols}), T(1), upper_triangle);
    return true;
  }

 private:
  static constexpr Index narrowest = 8;
  static constexpr Index widest = 64;

  static void factor(Matrix<T> A, T* tau) {
    if (A.rows > longest_short_reflection) {
      std::array<T, widest> work;
      lapack_geqr2(A, tau, work.data());
      return;
    }
    for (Index k = 0; k < A.cols; ++k) {
      tau[k] = lapack_larfg(A({k, A.rows}, {k, k + 1}));
      if (tau[k] != T(0)) reflect(&A.at(k, k), conjugate(tau[k]), A({k, A.rows}, {k + 1, A.cols}));
    }
  }

  Host& on_;
};

}  // namespace lapwing::cpu
