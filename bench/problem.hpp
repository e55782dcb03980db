// What is timed, and how its answer is checked.
#pragma once

#include <string>
#include <vector>

#include "device/scalar.hpp"

namespace lapwing::bench {

enum class Routine { getrf, getrs, gesv };

/// A is m x n, and B is n x nrhs.
struct Case {
  Routine routine{};
  Precision precision{};
  Index m = 0;
  Index n = 0;
  Index nrhs = 0;
  bool host_pointers = false;

  bool factors() const { return routine != Routine::getrs; }
  bool solves() const { return routine != Routine::getrf; }
};

/// Column-major, without padding.
struct Arrays {
  std::vector<std::byte> a;
  std::vector<std::byte> b;
  std::vector<Pivot> ipiv;
};

/// "dgesv".
std::string name_of(const Case& problem);
/// "4096", or "8192x64".
std::string shape_of(const Case& problem);
double flops(const Case& problem);

/// Gaussian, and the same in every run.
Arrays draw(const Case& problem);

/// ||residual|| / (||A x|| n eps), for an x of random direction: LAPACK's ratio in the Frobenius norm, which
/// passes under 30. For getrf the residual is (A - P L U) x, which takes O(n^2) work; for a solve, the worst
/// of b - A x.
double residual_ratio(const Case& problem, const Arrays& drawn, const Arrays& answer);
constexpr double passing_ratio = 30;

}  // namespace lapwing::bench
