// What is timed, and how its answer is checked.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "matrices.hpp"

namespace lapwing::bench {

/// Each has a recipe, and a call in every contender.
enum class Routine { getrf, getrs, gesv, geqrf, orgqr, ormqr, gels, gglse, gesvd, gelsd };

/// The leading dimension and offset of Lapwing's device arrays.
enum class Padding { lapwing, none, odd, to_32 };
constexpr std::array padding_names{"lapwing", "none", "odd", "32"};

inline const char* name_of(Padding padding) { return padding_names.at(static_cast<std::size_t>(padding)); }

/// A is m x n.
struct Case {
  Routine routine{};
  Precision precision{};
  Matrix matrix{};
  Index m = 0;
  Index n = 0;
  Index nrhs = 0;        // 0 if the routine has none
  bool vectors = false;  // gesvd's thin U and VT
  bool host_pointers = false;
  Padding padding{};
  // At most one of these three is not 0.
  Index batch = 0;                 // problems in one batched call
  Index deferred = 0;              // calls before one lapwing_synchronize, each on a problem of its own
  std::uint64_t memory_limit = 0;  // in bytes

  /// The problems of one run.
  Index members() const { return std::max({batch, deferred, Index{1}}); }
  /// Lapwing's, in one run.
  Index calls() const { return std::max<Index>(deferred, 1); }

  bool operator==(const Case&) const = default;
};

/// They differ in shape at most.
bool same_series(const Case& one, Case other);

/// Those of A's singular values that are known without an SVD, in their places.
using Spectrum = std::vector<std::optional<double>>;

/// One member of one run, to be checked. `input` differs from `drawn` if the routine starts from factors.
struct Trial {
  const Case& problem;
  const Arrays& drawn;
  const Arrays& input;
  const Spectrum& spectrum;
  const Arrays& answer;
};

enum class Shapes { any, square, not_wide };

/// All that the contenders share about a routine.
struct Recipe {
  Routine routine{};
  const char* name = nullptr;
  const char* complex_name = name;
  Shapes shapes = Shapes::any;
  bool has_nrhs = false;
  bool has_vectors = false;
  bool has_batches = false;
  bool can_defer = false;
  bool runs_out_of_core = false;
  /// A large case takes so long that it warms up on a smaller one.
  bool slow = false;
  /// Past this one, the routine might rightly refuse the matrix.
  Matrix hardest = Matrix::repeated;
  /// The factorization that turns the drawn arrays into the input.
  std::optional<Routine> after{};
  /// LAPACK's count, in real arithmetic.
  double (*flops)(double m, double n, double nrhs) = nullptr;
  double (*flops_with_vectors)(double m, double n, double nrhs) = nullptr;
  Arrays (*draw)(const Case& problem) = nullptr;
  /// Found once for all trials, if the check needs it.
  Spectrum (*spectrum)(const Case& problem, const Array& A) = nullptr;
  /// The answer's relative error, over the share of it that the routine's size excuses.
  double (*error)(const Trial& trial) = nullptr;
};

std::span<const Recipe> all_recipes();
const Recipe& recipe_of(Routine routine);
/// By its real or complex name, without a precision. Null if there is none.
const Recipe* recipe_named(std::string_view name);

/// "dgesv".
std::string name_of(const Case& problem);
/// "4096", or "8192x64".
std::string shape_of(const Case& problem);
/// "2048", in MiB.
std::string limit_of(const Case& problem);
/// "thin" or "none", and "" if the routine has no such choice.
const char* vectors_of(const Case& problem);
/// What else sets the case apart, as in ", nrhs 8, half-rank".
std::string variant_of(const Case& problem);
/// "dgesv 4096, nrhs 8".
std::string title_of(const Case& problem);
/// Of one call.
double flops(const Case& problem);
double roundoff(Precision precision);

/// What a case's answers are checked against.
struct Material {
  Arrays drawn;
  /// Empty unless the routine starts from them.
  Arrays factors;
  /// One for each member.
  std::vector<Spectrum> spectra;
};

/// All but the factors. The members differ from each other.
Material draw_material(const Case& problem);
const Arrays& input_of(const Case& problem, const Material& material);

/// The recipe's error in units of roundoff, for the worst member.
double residual_ratio(const Case& problem, const Material& material, const Arrays& answer);
constexpr double passing_ratio = 30;

/// For every contender, as a negative one means another thing to each.
double gelsd_rcond(const Case& problem);

}  // namespace lapwing::bench
