#include "probes.hpp"
#include "recipes.hpp"
#include "spectrum.hpp"

namespace lapwing::bench::recipes {
namespace {

/// Of the reduction to a bidiagonal, after a QR if that makes it less.
double values_flops(double m, double n, double /*nrhs*/) {
  const double k = std::min(m, n);
  return std::min(2 * qr_flops(m, n), qr_flops(m, n) + 2 * qr_flops(k, k));
}

Array room_for_values(const Case& problem) {
  return {std::min(problem.m, problem.n), 1, is_double(problem.precision) ? sizeof(double) : sizeof(float),
          Use::out};
}

/// Sorted and non-negative, as long as A is, and equal to those that are known.
template <Scalar T>
double values_error(const Trial& trial) {
  const Array& A = trial.input[slot::a];
  const std::span s = column<Real<T>>(trial.answer[slot::s], 0);
  if (!std::ranges::is_sorted(s, std::greater{}) || s.back() < 0) return INFINITY;
  const double frobenius = gain<T>(A) * std::sqrt(A.cols());
  std::vector<double> errors{std::abs(squares(s) / (frobenius * frobenius) - 1) / 2};
  for (std::size_t i = 0; i < s.size(); ++i) {
    if (const std::optional<double> known = trial.spectrum[i])
      errors.push_back(std::abs(s[i] - *known) / s.front());
  }
  return worst(errors);
}

// ---- gesvd ----

/// The classical algorithm's, with QR iteration, after a QR if that makes it less.
double thin_flops(double m, double n, double /*nrhs*/) {
  const double k = std::min(m, n);
  const double longer = std::max(m, n);
  return k * k * std::min(14 * longer + 8 * k, 6 * longer + 20 * k);
}

Arrays draw_gesvd(const Case& problem) {
  Arrays arrays;
  arrays[slot::a] = draw_a(problem, Use::scratch);
  arrays[slot::s] = room_for_values(problem);
  if (problem.vectors) {
    const Index k = arrays[slot::s].rows();
    arrays[slot::u] = Array(problem.m, k, element_size(problem.precision), Use::out);
    arrays[slot::vt] = Array(k, problem.n, element_size(problem.precision), Use::out);
  }
  return arrays;
}

/// (A - U S VT) x relative to A x, and the orthogonality of U's columns and VT's rows.
template <Scalar T>
double vectors_error(const Trial& trial) {
  const Array& A = trial.input[slot::a];
  const Array& U = trial.answer[slot::u];
  const Array& VT = trial.answer[slot::vt];
  const Vector<T> x = probe<T>(A.cols());
  Vector<T> stretched = times<T>(VT, x);
  std::ranges::transform(stretched, column<Real<T>>(trial.answer[slot::s], 0), stretched.begin(),
                         [](Wide<T> entry, double value) { return entry * value; });
  const Vector<T> y = probe<T>(U.cols());
  return worst({length(times<T>(A, x) - times<T>(U, stretched)) / (gain<T>(A) * length(x)),
                length(adjoint_times<T>(U, times<T>(U, y)) - y) / length(y),
                length(times<T>(VT, adjoint_times<T>(VT, y)) - y) / length(y)});
}

double gesvd_error(const Trial& trial) {
  return with_type(trial.problem.precision, [&]<Scalar T>(T) {
    return worst({values_error<T>(trial), trial.problem.vectors ? vectors_error<T>(trial) : 0}) /
           reflection_growth(trial.problem);
  });
}

// ---- gelsd ----

double gelsd_flops(double m, double n, double nrhs) {
  const double k = std::min(m, n);
  return values_flops(m, n, nrhs) + reflection_flops(m, k, nrhs) + reflection_flops(n, k, nrhs);
}

Arrays draw_gelsd(const Case& problem) {
  Arrays arrays;
  arrays[slot::a] = draw_a(problem, Use::scratch);
  arrays[slot::b] = draw_right_sides(problem, std::max(problem.m, problem.n));
  arrays[slot::s] = room_for_values(problem);
  arrays[slot::rank] = Array(1, 1, sizeof(Index), Use::out);
  return arrays;
}

/// A value that is within rounding of the cut may fall on either side.
template <Scalar R>
bool is_rank(Index rank, std::span<const R> s, double rcond) {
  const auto above = [&](double cut) {
    return std::ranges::count_if(s, [&](R value) { return value > cut; });
  };
  const double cut = rcond * s.front();
  const double doubt = 16 * roundoff(precision_of<R>) * cut;
  return rank >= std::max<Index>(above(cut + doubt), 1) && rank <= above(cut - doubt);
}

/// On one random mixture of the right-hand sides. Only the dropped values reach A^H r, and only the kept ones
/// stretch x. Without that bound on its length, any huge x near the null space would pass.
template <Scalar T>
double solution_error(const Trial& trial) {
  const Case& problem = trial.problem;
  const Array& A = trial.input[slot::a];
  const std::span s = column<Real<T>>(trial.answer[slot::s], 0);
  const Index rank = *trial.answer[slot::rank].data<Index>();
  if (!is_rank(rank, s, gelsd_rcond(problem))) return INFINITY;
  const double largest = s.front();
  const double least_kept = s[as_size(rank - 1)];
  const double largest_dropped = rank < std::ssize(s) ? s[as_size(rank)] : 0;

  const Vector<T> mixture = probe<T>(problem.nrhs);
  const Vector<T> x = resized(times<T>(trial.answer[slot::b], mixture), problem.n);
  const Vector<T> ax = times<T>(A, x);
  const Vector<T> r = resized(times<T>(trial.input[slot::b], mixture), problem.m) - ax;
  const double of_ax = largest * length(x);
  const double of_r = length(r) * std::sqrt(rank) / std::sqrt(problem.m);
  return worst({(length(adjoint_times<T>(A, r)) - largest_dropped * length(r)) / (largest * (of_ax + of_r)),
                (least_kept * length(x) - length(ax)) / of_ax});
}

double gelsd_error(const Trial& trial) {
  return with_type(trial.problem.precision, [&]<Scalar T>(T) {
    return worst({values_error<T>(trial), solution_error<T>(trial)}) / reflection_growth(trial.problem);
  });
}

}  // namespace

const Recipe gesvd{.routine = Routine::gesvd,
                   .name = "gesvd",
                   .has_vectors = true,
                   .has_batches = true,
                   .slow = true,
                   .flops = values_flops,
                   .flops_with_vectors = thin_flops,
                   .draw = draw_gesvd,
                   .spectrum = known_spectrum,
                   .error = gesvd_error};

const Recipe gelsd{.routine = Routine::gelsd,
                   .name = "gelsd",
                   .has_nrhs = true,
                   .slow = true,
                   .flops = gelsd_flops,
                   .draw = draw_gelsd,
                   .spectrum = known_spectrum,
                   .error = gelsd_error};

}  // namespace lapwing::bench::recipes
