#pragma once

#include <optional>
#include <vector>

#include "report/files.hpp"
#include "results.hpp"

namespace lapwing::bench {

struct Options {
  /// One list of growing shapes for each routine, precision and variant. --tune picks its own shapes.
  std::vector<std::vector<Case>> series;
  std::optional<std::string> device;
  bool cpu_peer = true;
  bool cusolver_peer = true;
  bool gesvdp_peer = false;
  bool cublas_peer = false;
  /// These hold for all cases or none.
  bool batched = false;
  bool deferred = false;
  std::uint64_t memory_limit = 0;
  Method method;
  bool tune = false;
  /// Unless the user names shapes, those that would run past this are left out.
  std::optional<double> budget_seconds;
  Outputs outputs;
  /// JSON files to read, or empty.
  std::string from;
  std::string compare;
  std::vector<std::string> for_google_benchmark;
};

/// Exits after --help or a mistake.
Options parse_options(int argc, char** argv);

}  // namespace lapwing::bench
