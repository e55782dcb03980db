#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <span>

#include "device/backend.hpp"

namespace lapwing::device {

/// A context's workspace. A block stays taken until the call ends, so no block is reused under running work.
class Pool {
 public:
  Pool(const std::unique_ptr<Device>& device, std::size_t limit);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// Throws OUT_OF_MEMORY if the block cannot be had even with all caches emptied.
  std::span<std::byte> take(std::size_t bytes);
  void end_call() noexcept;
  /// Releases idle blocks, the least recently used first, until they hold at most `kept` bytes.
  void trim(std::size_t kept = 0) noexcept;
  /// For blocks that ended with a reset of the device.
  void forget() noexcept;

  std::size_t limit() const { return limit_; }
  std::size_t taken() const { return taken_bytes_; }
  std::size_t held() const { return taken_bytes_ + idle_bytes_; }

  /// Empties the cache of every context, since one card can go by two names. False if all were empty.
  static bool trim_all() noexcept;

 private:
  using Blocks = std::list<std::span<std::byte>>;

  bool take_idle(std::size_t size);

  const std::unique_ptr<Device>& device_;
  std::size_t limit_;
  Blocks taken_;
  std::size_t taken_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
  std::mutex mutex_;  // for the idle blocks, which any thread may release
  Blocks idle_;
  std::atomic<std::size_t> idle_bytes_ = 0;
};

/// Runs `action`, and again with all caches emptied if it ran out of memory. Failing, it must have had no
/// effect.
template <class Action>
auto making_room(const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.status() != LAPWING_OUT_OF_MEMORY || !Pool::trim_all()) throw;
  }
  return action();
}

/// "1.5 GiB".
std::string amount(std::size_t bytes);

/// Throws OUT_OF_MEMORY with the cause. Empties all caches before it gives up.
void* allocate(Device& device, std::size_t bytes);

}  // namespace lapwing::device
