#pragma once

#include <mutex>

#include "device/backend/backend.hpp"
#include "device/runtime/pool.hpp"
#include "device/runtime/transfer_engine.hpp"
#include "device/runtime/tuning.hpp"

namespace lapwing::device {

/// The features that LAPWING_DISABLE turns off.
struct Disabled {
  bool clusters = false;
  bool grid_sync = false;
  bool tensor_cores = false;
  bool bf16 = false;
  bool own_gemm = false;
  bool large_groups = false;
};

/// The outcome of checking a driver on problems with known answers, in one precision.
struct DriverStatus {
  std::string wrong_step;  // such as "SVD"; empty if all were right
  bool flushes_subnormals = false;
};

/// A device with the state that lasts from call to call.
struct Context {
  Context(OpenDevice opened, std::optional<std::size_t> memory_limit, Disabled disabled, int cpus);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  /// Waits for the deferred work of every context. For an exiting thread, while no call is under way.
  static void finish_all() noexcept;

  std::unique_ptr<Device> device;
  Interop* interop;
  Pool pool;
  Tuning tuning;
  Counters counters;
  std::array<std::optional<DriverStatus>, 4> driver_statuses;  // by precision; set by the first call in it
  std::mutex mutex;
  std::atomic<bool> has_deferred_work = false;
  TransferEngine transfer_engine{device, tuning};
};

}  // namespace lapwing::device
