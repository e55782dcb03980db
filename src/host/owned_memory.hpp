// The device memory that callers hold, so that a wrong or repeated free is an error and not a crash.
#pragma once

#include <string_view>

namespace lapwing {

/// `device` lives as long as the process.
void remember_memory(const void* start, std::string_view device);

/// False if `start` is not a live allocation on that device.
bool forget_memory(const void* start, std::string_view device);

}  // namespace lapwing
