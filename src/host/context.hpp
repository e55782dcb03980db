#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "device/context.hpp"
#include "host/crossovers.hpp"
#include "host/settings.hpp"

struct lapwing_context {
 public:
  /// `callers_queue` is a stream or queue of the named back end, or null.
  explicit lapwing_context(const lapwing::DeviceName& name, void* callers_queue = nullptr);

  /// The process's default context if `ctx` is null.
  static lapwing_context& resolve(lapwing_context* ctx);

  bool automatic() const { return automatic_; }
  /// Null on the CPU. Under "auto", the first call looks for a GPU and starts it.
  lapwing::device::Context* gpu();
  /// Null also if "auto" has had no need of one yet.
  lapwing::device::Context* gpu_if_started() { return settled_ ? gpu_.get() : nullptr; }
  /// In the child of a fork, which has neither the threads nor the device that the GPU's end would wait for.
  bool holds_parents_gpu();
  /// Lives as long as the process.
  const char* device_name();
  /// Null if none was saved when the context first asked.
  const lapwing::Crossover* crossover(const std::string& routine);

 private:
  bool automatic_;
  std::size_t memory_limit_;
  lapwing::device::Disabled disabled_;
  std::optional<std::size_t>
      cuda_device_;  // under "auto": the one that was current when the context was made
  std::once_flag crossovers_loaded_;
  lapwing::Crossovers crossovers_;
  int process_ = 0;  // that started the GPU
  std::mutex starting_;
  std::atomic<bool> settled_;
  std::unique_ptr<lapwing::device::Context> gpu_;
};
