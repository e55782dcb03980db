// Code that a driver may get wrong is trusted only after it has multiplied small integers exactly.
#pragma once

#include "opencl/programs.hpp"

namespace lapwing::opencl {

/// Runs each check once, on first need, and keeps its verdict in the cache.
class KnownAnswers {
 public:
  explicit KnownAnswers(Programs& programs) : programs_(programs) {}

  bool trusts_tensor_cores();
  /// For the kernel that it would take for this product.
  bool trusts_clblast(const device::Product& product);

 private:
  enum class Subject { tensor_cores, clblast_direct, clblast_in_copies };

  bool trusts(Subject subject, Precision precision);
  template <Scalar T>
  bool passes(Subject subject, Op op);

  Programs& programs_;
  std::map<std::pair<Subject, Precision>, bool> verdicts_;
  std::map<Precision, Index> orders_for_copies_;
};

}  // namespace lapwing::opencl
