#include "device/pool.hpp"

#include <iomanip>

namespace lapwing::device {
namespace {

/// Sizes within a sixteenth share blocks. A block serves its own class alone, so whether a call fits the
/// limit does not depend on the calls before it.
std::size_t size_class(std::size_t bytes, std::size_t largest) {
  if (bytes >= largest) return bytes;
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 16, 256);
  return std::min((bytes + step - 1) / step * step, largest);
}

}  // namespace

std::string amount(std::size_t bytes) {
  constexpr std::array units{" bytes", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
  const std::size_t unit = bytes == 0 ? 0 : static_cast<std::size_t>(std::bit_width(bytes) - 1) / 10;
  return text(std::setprecision(4), std::ldexp(static_cast<double>(bytes), -10 * static_cast<int>(unit)),
              units[unit]);
}

void* allocate(Device& device, Pool& pool, std::size_t bytes) {
  const DeviceInfo& info = device.info();
  if (bytes > info.largest_buffer) {
    throw Error(LAPWING_OUT_OF_MEMORY,
                text(info.id, " cannot hold ", amount(bytes), " in one piece: its largest is ",
                     amount(info.largest_buffer), ". Use a smaller problem, or \"cpu\""));
  }
  if (void* memory = device.allocate(bytes)) return memory;
  pool.trim(device);
  if (void* memory = device.allocate(bytes)) return memory;
  throw Error(LAPWING_OUT_OF_MEMORY, text(info.id, " has no room for ", amount(bytes), " more, of its ",
                                          amount(info.memory), ". Free some of its memory, or use \"cpu\""));
}

std::span<std::byte> Pool::take(Device& device, std::size_t bytes) {
  if (bytes == 0) return {};
  const std::size_t size = size_class(bytes, device.info().largest_buffer);
  const auto cached = std::ranges::find(idle_, size, &std::span<std::byte>::size);
  if (cached != idle_.end()) {
    taken_.splice(taken_.end(), idle_, cached);
    idle_bytes_ -= size;
  } else {
    if (size > limit_ - taken_bytes_) {
      throw Error(LAPWING_OUT_OF_MEMORY, text("the call needs at least ", amount(taken_bytes_ + size), " on ",
                                              device.info().id, ", and LAPWING_MEMORY_LIMIT allows ",
                                              amount(limit_), ". Raise the limit, or use \"cpu\""));
    }
    // No more stays idle than the largest call took, so changing sizes do not pile up.
    trim(device, std::min(peak_bytes_, limit_ - taken_bytes_ - size));
    std::list<std::span<std::byte>> fresh(1);
    fresh.front() = {static_cast<std::byte*>(allocate(device, *this, size)), size};
    taken_.splice(taken_.end(), fresh);
  }
  taken_bytes_ += size;
  peak_bytes_ = std::max(peak_bytes_, taken_bytes_);
  return taken_.back().first(bytes);
}

void Pool::end_call() noexcept {
  idle_.splice(idle_.end(), taken_);
  idle_bytes_ += taken_bytes_;
  taken_bytes_ = 0;
}

void Pool::trim(Device& device, std::size_t kept) noexcept {
  while (idle_bytes_ > kept) {
    device.release(idle_.front().data());
    idle_bytes_ -= idle_.front().size();
    idle_.pop_front();
  }
}

}  // namespace lapwing::device
