// The first failure among a context's deferred calls.
#pragma once

#include <atomic>
#include <optional>

#include "device/context.hpp"
#include "host/outcome.hpp"

namespace lapwing {

/// What a check on the device stands for.
struct Site {
  const char* function = "";
  /// Gets the place of the fault, from 1.
  Outcome (*describe)(const Site&, Index place) = nullptr;
  int position = 0;  // of an argument
  const char* name = "";

  bool operator==(const Site&) const = default;
};

class Ledger {
 public:
  Ledger() = default;
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;

  std::atomic<bool> defers = false;

  // On a GPU, within a turn.
  /// Takes the device memory, unless it has that already.
  void open(device::Lane& lane);
  void close(device::Device& device) noexcept;
  /// The number of the site, from 1, and the place of the fault. Both are 0 until a check fails.
  int* entry() const { return entry_.data; }
  int number_of(const Site& site);
  /// Waits for the device, and clears the entry.
  Outcome collect(device::Lane& lane);

  // On the CPU, from any thread.
  void note(const char* function, Outcome failure);
  Outcome collect();

 private:
  Matrix<int> entry_;
  std::uint64_t epoch_ = 0;
  std::vector<Site> sites_;
  std::optional<Outcome> on_cpu_;
};

}  // namespace lapwing
