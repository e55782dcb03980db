#include "opencl/addresses.hpp"

#include <map>
#include <mutex>

#include "platform/platform.hpp"

namespace lapwing::opencl {
namespace {

struct Mapping {
  cl_context context;
  BufferHandle buffer;
  std::size_t bytes;
};

struct Table {
  std::mutex mutex;
  std::map<std::uintptr_t, Mapping, std::greater<>> by_start;
};

Table& table() {
  static auto* const process_wide = new Table;  // at exit the driver may be gone before us
  return *process_wide;
}

}  // namespace

void* give_address(BufferHandle buffer) {
  const auto bytes = query<std::size_t>(clGetMemObjectInfo, buffer.get(), cl_mem_info{CL_MEM_SIZE});
  auto* context = query<cl_context>(clGetMemObjectInfo, buffer.get(), cl_mem_info{CL_MEM_CONTEXT});
  const auto release = [bytes](void* range) { platform::release_addresses(range, bytes); };
  std::unique_ptr<void, decltype(release)> start(platform::reserve_addresses(bytes), release);
  if (!start) throw std::bad_alloc();
  const std::scoped_lock lock(table().mutex);
  table().by_start.emplace(reinterpret_cast<std::uintptr_t>(start.get()),
                           Mapping{context, std::move(buffer), bytes});
  return start.release();
}

void release_address(void* start) noexcept {
  std::unique_lock lock(table().mutex);
  const auto node = table().by_start.extract(reinterpret_cast<std::uintptr_t>(start));
  lock.unlock();
  if (node) platform::release_addresses(start, node.mapped().bytes);
}

Location locate(const void* address) {
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  const std::scoped_lock lock(table().mutex);
  const auto below = table().by_start.lower_bound(place);
  if (below == table().by_start.end()) return {};
  const auto& [start, mapping] = *below;
  if (place - start >= mapping.bytes) return {};
  return {mapping.context, mapping.buffer.get(), place - start, mapping.bytes - (place - start)};
}

}  // namespace lapwing::opencl
