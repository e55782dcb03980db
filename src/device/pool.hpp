#pragma once

#include <list>
#include <span>

#include "device/backend.hpp"

namespace lapwing::device {

/// A context's workspace. A block stays taken until the call ends and both queues are idle, so no block is
/// reused under running work.
class Pool {
 public:
  explicit Pool(std::size_t limit) : limit_(limit) {}

  /// Throws OUT_OF_MEMORY if the block cannot be had even with the cache emptied.
  std::span<std::byte> take(Device& device, std::size_t bytes);
  void end_call() noexcept;
  /// Releases idle blocks, the least recently used first, until they hold at most `kept` bytes.
  void trim(Device& device, std::size_t kept = 0) noexcept;

  std::size_t limit() const { return limit_; }
  std::size_t taken() const { return taken_bytes_; }
  std::size_t held() const { return taken_bytes_ + idle_bytes_; }

 private:
  std::size_t limit_;
  std::list<std::span<std::byte>> taken_;
  std::list<std::span<std::byte>> idle_;
  std::size_t taken_bytes_ = 0;
  std::size_t idle_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

/// "1.5 GiB".
std::string amount(std::size_t bytes);

/// Throws OUT_OF_MEMORY with the cause. Empties the pool's cache before it gives up.
void* allocate(Device& device, Pool& pool, std::size_t bytes);

}  // namespace lapwing::device
