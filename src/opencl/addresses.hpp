// Device pointers for OpenCL 1.2, which has none: each buffer stands behind a reserved range of addresses, so
// callers can do arithmetic on a pointer, and a stray access faults. One table serves the whole process.
#pragma once

#include "opencl/runtime.hpp"

namespace lapwing::opencl {

struct Location {
  cl_context context = nullptr;  // null if the address stands for no buffer
  cl_mem buffer = nullptr;
  std::size_t offset = 0;
  std::size_t bytes_left = 0;
};

void* give_address(BufferHandle buffer);
void release_address(void* start) noexcept;
Location locate(const void* address);

}  // namespace lapwing::opencl
