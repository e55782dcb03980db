// Part of lapwing.hpp: the routines' options, and their letters in the C API.
#ifndef LAPWING_OPTIONS_HPP
#define LAPWING_OPTIONS_HPP

#include <lapwing/call.hpp>

namespace lapwing {
inline namespace v0 {

/// `adjoint` is the transpose of a real matrix, so it serves every precision.
enum class Op : char { none = 'N', transpose = 'T', adjoint = 'C' };
enum class Uplo : char { upper = 'U', lower = 'L' };
enum class Diag : char { non_unit = 'N', unit = 'U' };
enum class Side : char { left = 'L', right = 'R' };
enum class Norm : char { largest = 'M', one = '1', infinity = 'I', frobenius = 'F' };
/// Stands for U or VT in gesvd: no vectors, or the first min(m, n) in place of A.
enum class Vectors : char { none = 'N', overwrite = 'O' };

namespace detail {

template <class Option>
char letter(Option option) {
  return static_cast<char>(option);
}

/// The real gels and ormqr know the adjoint as T alone.
template <class A>
char op_letter(Op op) {
  return letter(op == Op::adjoint && std::is_floating_point_v<ScalarOf<A>> ? Op::transpose : op);
}

/// The shape of U or VT chooses between all the vectors and the first min(m, n).
inline char job_for(const Operand& vectors, Shape thin) {
  const Shape& given = vectors.shape;
  const Index order = std::max(thin.rows, thin.cols);
  if (given.rows == thin.rows && given.cols == thin.cols) return 'S';
  if (given.rows != order || given.cols != order) {
    vectors.refuse_shape(shape_text(thin.rows, thin.cols) +
                         (thin.rows == thin.cols ? "" : " or " + shape_text(order, order)));
  }
  return 'A';
}

}  // namespace detail
}  // namespace v0
}  // namespace lapwing

#endif
