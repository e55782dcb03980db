// The system maps and clears each page of a new array at its first touch, which takes longer than a download.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <thread>
#include <vector>

namespace lapwing::mex {

constexpr std::size_t small_page = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20;

/// False if the memory is small, or if its last huge page shows that malloc has used it before.
inline bool is_large_and_fresh(void* memory, std::size_t bytes) {
  if (std::align(huge_page, huge_page, memory, bytes) == nullptr) return false;
  unsigned char state = 0;
  mincore(static_cast<char*>(memory) + (bytes / huge_page - 1) * huge_page, 1, &state);
  return state % 2 == 0;
}

inline void prefer_huge_pages(void* memory, std::size_t bytes) {
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr)
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);  // a refusal costs time alone
}

/// Writes to each page, until the threads are destroyed. One alone would take longer than a GPU's solve.
inline std::vector<std::jthread> touch_in_background(void* memory, std::size_t bytes) {
  constexpr std::size_t bytes_worth_a_thread = 6 * huge_page;
  const std::size_t count =
      1 + std::min<std::size_t>({bytes / bytes_worth_a_thread, std::thread::hardware_concurrency() / 4, 3});
  const std::size_t share = bytes / count;
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (std::size_t t = 0; t < count; ++t) {
    threads.emplace_back(
        [start = static_cast<char*>(memory) + t * share, share](const std::stop_token& stop) {
          for (std::size_t i = 0; i < share && !stop.stop_requested(); i += small_page) start[i] = 0;
        });
  }
  return threads;
}

}  // namespace lapwing::mex
