#pragma once

#include <lapwing/lapwing.h>

#include <memory>

#include "problem.hpp"

namespace lapwing::bench {

/// One library on one case. Its constructor makes all buffers and handles. Failures throw.
class Contender {
 public:
  virtual ~Contender() = default;

  /// Puts the input back. Not timed.
  virtual void reset() = 0;
  /// Timed by the wall clock, so it returns only when the results are complete.
  virtual void run() = 0;
  /// Not timed.
  virtual const Arrays& answer() = 0;
};

/// All take `input` by reference.
std::unique_ptr<Contender> make_lapwing(lapwing_context* ctx, const Case& problem, const Arrays& input);
std::unique_ptr<Contender> make_cpu_peer(const Case& problem, const Arrays& input);
std::string describe_cpu_peer(bool batched);

/// A module of its own, so that the benchmark also starts where there is no CUDA.
struct CusolverPeer {
  std::string (*version)();
  /// Null where cuSOLVER has no such routine.
  std::unique_ptr<Contender> (*make)(int device, const Case& problem, const Arrays& input);
  /// Null unless the routine is gesvd.
  std::unique_ptr<Contender> (*make_gesvdp)(int device, const Case& problem, const Arrays& input);
  /// For a batch: cuSOLVER for gesvd, and cuBLAS for the rest. Null for a shape that they do not take.
  std::unique_ptr<Contender> (*make_batched)(int device, const Case& problem, const Arrays& input);
};

}  // namespace lapwing::bench

extern "C" [[gnu::visibility("default")]] const lapwing::bench::CusolverPeer* lapwing_cusolver_peer();
