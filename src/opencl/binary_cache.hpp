// Compiled programs on disk. The cache is disposable: a missing, stale, damaged or read-only one only costs
// time.
#pragma once

#include <string>

namespace lapwing::opencl {

/// `key` holds all that the binary depends on. Empty if there is no sound entry.
std::string read_cached_binary(const std::string& key);
void write_cached_binary(const std::string& key, const std::string& binary);

}  // namespace lapwing::opencl
