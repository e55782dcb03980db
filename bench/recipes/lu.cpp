#include <cblas.h>

#include "probes.hpp"
#include "recipes.hpp"

namespace lapwing::bench::recipes {
namespace {

Arrays draw(const Case& problem) {
  const bool factors = problem.routine != Routine::getrs;
  Arrays arrays;
  arrays[slot::a] = draw_a(problem, factors ? Use::in_out : Use::in);
  arrays[slot::b] = draw_right_sides(problem, problem.n);
  arrays[slot::ipiv] = Array(std::min(problem.m, problem.n), 1, sizeof(Pivot), factors ? Use::out : Use::in);
  return arrays;
}

/// (A - P L U) x, relative to A x.
template <Scalar T>
double factor_error(const Array& A, const Array& LU, std::span<const Pivot> ipiv) {
  const Vector<T> x = probe<T>(A.cols());
  Vector<T> ax = times<T>(A, x);
  for (std::size_t j = 0; j < ipiv.size(); ++j) {
    if (ipiv[j] < 1 || ipiv[j] > A.rows()) return NAN;
    std::swap(ax[j], ax[as_size(ipiv[j] - 1)]);
  }
  const Vector<T> ux = times<T>(LU, x, Part::upper);
  const Vector<T> below = times<T>(LU, resized(ux, std::ssize(ipiv)), Part::strictly_lower);
  return length(ax - ux - below) / (gain<T>(A) * length(x));
}

/// R -= A X.
template <Scalar T>
void subtract_product(const Array& A, const Array& X, Array& R) {
  const int n = as_int(A.cols());
  // The threads that check a batch would queue at the BLAS's lock.
  if (A.rows() * n * X.cols() <= Index{1} << 16) {
    for (Index j = 0; j < X.cols(); ++j) {
      for (Index i = 0; i < n; ++i)
        add_multiple(-X.data<T>()[i + j * n], column<T>(A, i), R.data<T>() + j * n);
    }
    return;
  }
  const std::array<T, 2> scalars{-1, 1};
  const auto multiply = [&](auto alpha, auto beta) {
    for_type<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
        CblasColMajor, CblasNoTrans, CblasNoTrans, n, as_int(X.cols()), n, alpha, A.data<T>(), n, X.data<T>(),
        n, beta, R.data<T>(), n);
  };
  if constexpr (Complex<T>) {
    multiply(scalars.data(), &scalars[1]);
  } else {
    multiply(scalars[0], scalars[1]);
  }
}

/// The worst b - A x, relative to A x.
template <Scalar T>
double solve_error(const Array& A, const Array& X, Array R) {
  subtract_product<T>(A, X, R);
  return worst(by_column(X, [&](Index j) { return length(column<T>(R, j)) / length(column<T>(X, j)); })) /
         gain<T>(A);
}

double error(const Trial& trial) {
  const Case& problem = trial.problem;
  const Arrays& answer = trial.answer;
  const Array& A = trial.drawn[slot::a];
  const std::span ipiv(answer[slot::ipiv].data<Pivot>(), as_size(answer[slot::ipiv].rows()));
  return with_type(problem.precision, [&]<Scalar T>(T) {
    const double of_lu = A.is_written() ? factor_error<T>(A, answer[slot::a], ipiv) : 0;
    const double of_x = problem.nrhs > 0 ? solve_error<T>(A, answer[slot::b], trial.drawn[slot::b]) : 0;
    return worst({of_lu, of_x}) / static_cast<double>(problem.n);
  });
}

}  // namespace

const Recipe getrf{.routine = Routine::getrf,
                   .name = "getrf",
                   .has_batches = true,
                   .can_defer = true,
                   .runs_out_of_core = true,
                   .hardest = Matrix::half_rank,  // equal columns cancel to a pivot of exactly zero
                   .flops = [](double m, double n, double) { return lu_flops(m, n); },
                   .draw = draw,
                   .error = error};

const Recipe getrs{.routine = Routine::getrs,
                   .name = "getrs",
                   .shapes = Shapes::square,
                   .has_nrhs = true,
                   .has_batches = true,
                   .can_defer = true,
                   .runs_out_of_core = true,
                   .hardest = Matrix::gaussian,
                   .after = Routine::getrf,
                   .flops = [](double, double n, double nrhs) { return 2 * n * n * nrhs; },
                   .draw = draw,
                   .error = error};

const Recipe gesv{.routine = Routine::gesv,
                  .name = "gesv",
                  .shapes = Shapes::square,
                  .has_nrhs = true,
                  .has_batches = true,
                  .can_defer = true,
                  .runs_out_of_core = true,
                  .hardest = Matrix::gaussian,
                  .flops = [](double, double n, double nrhs) { return lu_flops(n, n) + 2 * n * n * nrhs; },
                  .draw = draw,
                  .error = error};

}  // namespace lapwing::bench::recipes
