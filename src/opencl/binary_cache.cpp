#include "opencl/binary_cache.hpp"

#include <fstream>
#include <random>

#include "device/error.hpp"
#include "platform/platform.hpp"

namespace lapwing::opencl {
namespace {

std::string digest(const std::string& bytes) { return text(std::hex, std::hash<std::string>{}(bytes)); }

/// Empty if there is no cache folder.
std::filesystem::path file_of(const std::string& key) {
  const std::filesystem::path folder = platform::cache_folder();
  return folder.empty() ? folder : folder / "opencl" / (digest(key) + ".bin");
}

}  // namespace

// A file is a line with the digest of the key and the binary, then the binary. Drivers crash on damaged ones.
std::string read_cached_binary(const std::string& key) {
  std::ifstream file(file_of(key), std::ios::binary);
  std::string seal;
  if (!std::getline(file, seal)) return {};
  const std::string binary = text(file.rdbuf());
  return seal == digest(key + binary) ? binary : "";
}

void write_cached_binary(const std::string& key, const std::string& binary) {
  const std::filesystem::path target = file_of(key);
  if (target.empty() || binary.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(target.parent_path(), ignored);
  const std::filesystem::path draft = text(target.string(), ".", std::random_device{}());
  std::ofstream file(draft, std::ios::binary);
  file << digest(key + binary) << '\n' << binary;
  file.close();
  if (file) std::filesystem::rename(draft, target, ignored);
  std::filesystem::remove(draft, ignored);
}

}  // namespace lapwing::opencl
