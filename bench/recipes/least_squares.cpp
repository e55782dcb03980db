#include "probes.hpp"
#include "recipes.hpp"

namespace lapwing::bench::recipes {
namespace {

/// What A^H r is measured against. Only n of r's m directions reach it: with all of ||r||, x = 0 could pass
/// on a tall matrix.
template <Scalar T>
double gradient_scale(const Array& A, const Vector<T>& x, const Vector<T>& r) {
  const double of_a = gain<T>(A);
  return of_a * (of_a * length(x) + length(r) * std::sqrt(A.cols()) / std::sqrt(A.rows()));
}

// ---- gels ----

double gels_flops(double m, double n, double nrhs) {
  const double k = std::min(m, n);
  return qr_flops(m, n) + reflection_flops(std::max(m, n), k, nrhs) + k * k * nrhs;
}

Arrays draw_gels(const Case& problem) {
  Arrays arrays;
  arrays[slot::a] = draw_a(problem, Use::in_out);
  arrays[slot::b] = draw_right_sides(problem, std::max(problem.m, problem.n));
  return arrays;
}

/// r is orthogonal to A's columns, and the rest of `solved` is as long as r. R keeps A's lengths.
template <Scalar T>
double least_squares_error(const Array& A, const Array& QR, const Vector<T>& b, const Vector<T>& solved) {
  const Vector<T> x = resized(solved, A.cols());
  const Vector<T> ax = times<T>(A, x);
  const Vector<T> r = b - ax;
  const double of_ax = gain<T>(A) * length(x);
  return worst({length(adjoint_times<T>(A, r)) / gradient_scale<T>(A, x, r),
                std::abs(length(std::span(solved).subspan(x.size())) - length(r)) / (of_ax + length(r)),
                std::abs(length(times<T>(QR, x, Part::upper)) - length(ax)) / of_ax});
}

/// (L L^H)^-1 y.
template <Scalar T>
Vector<T> solve_twice(const Array& L, Vector<T> y) {
  const auto from_diagonal = [&](std::size_t j) { return column<T>(L, static_cast<Index>(j)).subspan(j); };
  for (std::size_t j = 0; j < y.size(); ++j) {
    y[j] /= Wide<T>(from_diagonal(j)[0]);
    add_multiple(-y[j], from_diagonal(j).subspan(1), y.data() + j + 1);
  }
  for (std::size_t j = y.size(); j-- > 0;) {
    y[j] -= dot(from_diagonal(j).subspan(1), y.data() + j + 1);
    y[j] /= Wide<T>(conjugate(from_diagonal(j)[0]));
  }
  return y;
}

/// A x = b, and x is the shortest such if it is A^H y for any y. The answer's L gives that y.
template <Scalar T>
double least_norm_error(const Array& A, const Array& LQ, const Vector<T>& b, const Vector<T>& x) {
  const Vector<T> y = solve_twice<T>(LQ, b);
  const double row_length = gain<T>(A) * std::sqrt(A.cols()) / std::sqrt(A.rows());
  return worst({length(b - times<T>(A, x)) / (row_length * length(x)),
                length(x - adjoint_times<T>(A, y)) / (row_length * length(y))});
}

/// The solution is linear in b, so one random mixture of the right-hand sides stands for all.
double gels_error(const Trial& trial) {
  const Case& problem = trial.problem;
  return with_type(problem.precision, [&]<Scalar T>(T) {
    const Vector<T> mixture = probe<T>(problem.nrhs);
    const Vector<T> b = resized(times<T>(trial.input[slot::b], mixture), problem.m);
    const Vector<T> solved = times<T>(trial.answer[slot::b], mixture);
    const auto error = problem.m >= problem.n ? least_squares_error<T> : least_norm_error<T>;
    return error(trial.input[slot::a], trial.answer[slot::a], b, solved) / reflection_growth(problem);
  });
}

// ---- gglse ----

constexpr int unknowns_per_constraint = 4;

double gglse_flops(double m, double n, double /*nrhs*/) {
  const double p = std::floor(n / unknowns_per_constraint);
  return qr_flops(p, n) + reflection_flops(n, p, m) + qr_flops(m, n);
}

/// Makes B z = 0 for the probe z. The check then has a random direction that the constraints leave free,
/// without factoring B.
template <Scalar T>
void free_the_probe(Array& B) {
  const Vector<T> z = probe<T>(B.cols());
  const Vector<T> bz = times<T>(B, z);
  const double square = squares(z);
  in_parallel(B.cols(), 64, [&](Index begin, Index end) {
    for (Index j = begin; j < end; ++j) {
      T* entries = B.data<T>() + j * B.rows();
      const Wide<T> share = conjugate(z[as_size(j)]) / square;
      for (std::size_t i = 0; i < bz.size(); ++i) entries[i] -= static_cast<T>(bz[i] * share);
    }
  });
}

Arrays draw_gglse(const Case& problem) {
  const Index p = problem.n / unknowns_per_constraint;
  Arrays arrays;
  arrays[slot::a] = draw_a(problem, Use::in_out);
  arrays[slot::b] = gaussian(problem.precision, p, problem.n, Use::in_out, 2);
  arrays[slot::c] = gaussian(problem.precision, problem.m, 1, Use::in_out, 3);
  arrays[slot::d] = gaussian(problem.precision, p, 1, Use::in_out, 4);
  arrays[slot::x] = Array(problem.n, 1, element_size(problem.precision), Use::out);
  with_type(problem.precision, [&]<Scalar T>(T) {
    free_the_probe<T>(arrays[slot::b]);
    // So that c moves x as much as d does, however tall A is.
    const auto balance = static_cast<Real<T>>(std::sqrt(problem.n) / std::sqrt(problem.m));
    for (T& entry : std::span(arrays[slot::d].data<T>(), as_size(p))) entry *= balance;
  });
  return arrays;
}

/// B x = d, and the residual's length has no slope along the free direction.
double gglse_error(const Trial& trial) {
  return with_type(trial.problem.precision, [&]<Scalar T>(T) {
    const auto widened = [](const Array& vector) { return times<T>(vector, {1}); };
    const Array& A = trial.input[slot::a];
    const Array& B = trial.input[slot::b];
    const Vector<T> x = widened(trial.answer[slot::x]);
    const Vector<T> r = widened(trial.input[slot::c]) - times<T>(A, x);
    const Vector<T> az = times<T>(A, probe<T>(A.cols()));
    const double slope = std::abs(dot(std::span(az), r.data())) / gradient_scale<T>(A, x, r);
    const double violation =
        B.rows() > 0 ? length(widened(trial.input[slot::d]) - times<T>(B, x)) / (gain<T>(B) * length(x)) : 0;
    return worst({slope, violation}) / reflection_growth(trial.problem);
  });
}

}  // namespace

const Recipe gels{.routine = Routine::gels,
                  .name = "gels",
                  .has_nrhs = true,
                  .has_batches = true,
                  .runs_out_of_core = true,
                  .hardest = Matrix::gaussian,
                  .flops = gels_flops,
                  .draw = draw_gels,
                  .error = gels_error};

const Recipe gglse{.routine = Routine::gglse,
                   .name = "gglse",
                   .shapes = Shapes::not_wide,
                   .hardest = Matrix::gaussian,
                   .flops = gglse_flops,
                   .draw = draw_gglse,
                   .error = gglse_error};

}  // namespace lapwing::bench::recipes
