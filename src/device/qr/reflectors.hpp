// Products of Householder reflectors, applied in blocks. `On` is where they run: a device::Stream or a
// cpu::Host, which have overloads of gemm, inner_products and trsm.
#pragma once

#include "device/core/view.hpp"

namespace lapwing {

/// H_1 ... H_k = I - V T V^H. The inverse of T is the upper triangle of V^H V, with 1 / tau on the diagonal.
/// V is explicit, with its ones and zeros.
template <class On, Scalar T>
class BlockReflector {
 public:
  /// For up to `width` reflectors of this `length`. They are applied to up to `lines` columns from the left,
  /// or rows from the right.
  BlockReflector(On& on, Index length, Index width, Index lines)
      : on_(on),
        inner_products_(on.template take<T>(width, width + lines)),
        t_workspace_(on.template take<T>(width, is_worth_forming_t(width, lines) ? width + lines : 0)) {
    on.reserve_gemm_workspace(precision_of<T>, length, width + lines, width);
  }

  /// Takes the first `width` columns as V, and applies the block reflector's adjoint to the other columns.
  /// One GEMM gives both V^H V and the inner products with those columns.
  void load(Matrix<T> columns, Index width, const T* tau) {
    vectors_ = columns.columns({0, width});
    tau_ = tau;
    inner_products(on_, vectors_, OpView<T>{columns}, inner_products_({0, width}, {0, columns.cols}));
    subtract(Side::left, Op::adjoint, columns.columns({width, columns.cols}));
  }

  /// C = op(H) C, or C op(H).
  void apply(Side side, Op op, Matrix<T> C) {
    inner_products(on_, vectors_, OpView<T>{C, side == Side::left ? Op::none : Op::adjoint},
                   products_with(side, C));
    subtract(side, op, C);
  }

  /// T^H V^H C, so that H^H C is C minus V times this. It is valid until the next call of any member.
  Matrix<T> coefficients(Matrix<T> C) {
    inner_products(on_, vectors_, OpView<T>{C}, products_with(Side::left, C));
    return multiply_by_t(Op::adjoint, products_with(Side::left, C));
  }

 private:
  /// Forming T costs a solve, but then GEMM applies it, which is several times as fast as substitution.
  static bool is_worth_forming_t(Index width, Index lines) {
    return width >= On::min_width_to_form_t && lines >= 8 * width;
  }

  /// op(T) W.
  Matrix<T> multiply_by_t(Op op, Matrix<T> W) {
    const Range square{0, W.rows};
    Triangle<T> inverse{{inner_products_(square, square), op}, Uplo::upper, Diag::reciprocal, tau_};
    // A real V^T V is symmetric, and its lower triangle is faster to read than the transpose of the upper
    // one.
    if (!Complex<T> && op != Op::none)
      inverse = {{inverse.square.stored}, Uplo::lower, Diag::reciprocal, tau_};
    if (t_workspace_.empty() || !is_worth_forming_t(W.rows, W.cols)) {
      trsm(on_, inverse, W);
      return W;
    }
    const Matrix<T> t = t_workspace_(square, square);
    const Matrix<T> product = t_workspace_(square, {W.rows, W.rows + W.cols});
    set(on_, t, T(1));
    trsm(on_, inverse, t);
    gemm(on_, T(1), OpView<T>{t}, OpView<T>{W}, T(0), product);
    return product;
  }

  Matrix<T> products_with(Side side, Matrix<T> C) const {
    const Index width = vectors_.cols;
    return inner_products_({0, width}, {width, width + (side == Side::left ? C.cols : C.rows)});
  }

  void subtract(Side side, Op op, Matrix<T> C) {
    const Op on_t = (op == Op::none) == (side == Side::left) ? Op::none : Op::adjoint;
    const Matrix<T> W = multiply_by_t(on_t, products_with(side, C));
    if (side == Side::left) {
      gemm(on_, T(-1), OpView<T>{vectors_}, OpView<T>{W}, T(1), C);
    } else {
      gemm(on_, T(-1), OpView<T>{W, Op::adjoint}, OpView<T>{vectors_, Op::adjoint}, T(1), C);
    }
  }

  On& on_;
  Matrix<T> inner_products_;
  Matrix<T> t_workspace_;
  Matrix<const T> vectors_;
  const T* tau_ = nullptr;
};

/// The Q of a QR in LAPACK's format: a reflector for each entry of tau. The constructor takes all the memory.
template <class On, Scalar T>
class OrthogonalFactor {
 public:
  OrthogonalFactor(On& on, Index order, Index width, Index lines)
      : on_(on), buffer_(on.template take<T>(order, width)), block_(on, order, width, lines) {}

  /// C = op(Q) C, or C op(Q). Reads the factors only below the diagonal.
  void apply(Side side, Op op, Input<T> factors, Input<T> tau, Matrix<T> C) {
    const Order order = (op == Op::none) == (side == Side::right) ? Order::forward : Order::backward;
    for_each_block(order, factors, tau, [&](Range k) {
      const Range changed{k.begin, factors.rows};
      block_.apply(side, op, side == Side::left ? C.row_range(changed) : C.columns(changed));
    });
  }

  /// The factors become the first columns of Q.
  void generate(Matrix<T> A, Input<T> tau) {
    const auto start_from_identity = [&](Range k) {
      set(on_, A({0, k.begin}, k), T(0));
      set(on_, A({k.begin, A.rows}, k), T(1));
    };
    start_from_identity({tau.rows, A.cols});
    for_each_block(Order::backward, A, tau, [&](Range k) {
      start_from_identity(k);
      block_.apply(Side::left, Op::none, A({k.begin, A.rows}, {k.begin, A.cols}));
    });
  }

 private:
  template <class Action>
  void for_each_block(Order order, Input<T> factors, Input<T> tau, const Action& action) {
    on_.sums.note_shape(factors.rows, tau.rows);
    const Index blocks = tau.empty() ? 0 : ceil_div(tau.rows, buffer_.cols);
    for (Index step = 0; step < blocks; ++step) {
      const Index begin = (order == Order::forward ? step : blocks - 1 - step) * buffer_.cols;
      const Range k = Range{begin, tau.rows}.first(buffer_.cols);
      const Matrix<T> V = buffer_({0, factors.rows - begin}, {0, k.size()});
      copy(on_, factors({begin, factors.rows}, k), V, below_diagonal);
      set(on_, V.row_range({0, V.cols}), T(1), upper_triangle);
      block_.load(V, V.cols, tau.data + begin);
      action(k);
    }
  }

  On& on_;
  Matrix<T> buffer_;
  BlockReflector<On, T> block_;
};

}  // namespace lapwing
