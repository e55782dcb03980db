#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "device/core/scalar.hpp"

namespace lapwing::device {

/// What a plug-in reports about a device, without opening it.
struct DeviceInfo {
  std::string id;
  std::string name;
  std::string driver;
  std::uint64_t memory = 0;
  std::uint64_t largest_buffer = 0;
  int units = 0;
  int clock_mhz = 0;
  int group_size = 0;      // threads per group in every portable kernel: a power of two from 64 to 256
  Index local_memory = 0;  // the most bytes of local (CUDA: shared) memory that a group can get
  bool is_gpu = false;
  bool is_integrated = false;  // a GPU whose memory is the host's
  bool has_watchdog = false;   // the driver may end a kernel that holds up the display for seconds
  bool has_double = false;
  /// Whether a group may wait for another group that has started: the other one keeps running, and its stores
  /// become visible.
  bool has_grid_sync = false;
  /// Whether it has tensor cores that tensor_gemm.h can use, and that beat plain arithmetic.
  bool has_tensor_cores = false;
  /// Whether the plug-in has a GEMM in single precision on BF16 tensor cores, which beats plain arithmetic.
  bool has_bf16_gemm = false;
  bool prefers_own_gemm = false;  // for large GEMMs, until they are tuned
  // Estimates for the choice of a route.
  double single_rate = 0;  // multiply-adds per second in GEMM
  double double_rate = 0;
  double step_seconds = 0;  // the time for one column of an LU panel

  /// Higher for the GPU that "auto" prefers.
  std::pair<bool, double> preference() const { return {!is_integrated, single_rate}; }
  /// The most workspace of a context, unless the user sets a limit. Some drivers grant more memory than the
  /// device has, and then page it slowly, so an allocation that fails cannot be the only limit. An integrated
  /// GPU must leave memory for the host's arrays.
  std::uint64_t default_memory_limit() const { return is_integrated ? memory / 2 : memory; }
};

}  // namespace lapwing::device
