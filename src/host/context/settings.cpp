#include "host/context/settings.hpp"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <sstream>

#include "common/environment.hpp"
#include "device/core/error.hpp"
#include "host/base/lazy.hpp"

namespace lapwing {
namespace {

/// Reads a number from the front of `word`, and leaves the rest.
template <class Number>
std::optional<Number> take_number(std::string_view& word) {
  Number number{};
  const auto [rest, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc{}) return std::nullopt;
  word = trimmed({rest, word.end()});
  return number;
}

}  // namespace

std::string normalized(const char* typed) {
  std::string word(trimmed(typed != nullptr ? typed : ""));
  for (char& c : word) c = std::tolower(c, std::locale::classic());
  return word;
}

DeviceName parse_device_name(const char* name) {
  const char* typed = name != nullptr ? name : platform::variable("LAPWING_DEVICE");
  const std::string word = normalized(typed);
  if (word.empty()) return {"auto", {}};
  const std::size_t colon = word.find(':');
  const std::string backend(trimmed(std::string_view(word).substr(0, colon)));
  const bool is_plugin = backend == "cuda" || backend == "opencl";
  if (colon == std::string::npos) {
    if (is_plugin || backend == "auto" || backend == "cpu") return {backend, {}};
  } else if (is_plugin) {
    std::string_view digits = trimmed(std::string_view(word).substr(colon + 1));
    if (const auto index = take_number<std::size_t>(digits); index && digits.empty()) return {backend, index};
  }
  throw Error(LAPWING_INVALID_ARGUMENT,
              text(name != nullptr ? "device" : "LAPWING_DEVICE", " = \"", typed,
                   "\" names no device. Use auto, cpu, cuda, cuda:N, opencl or opencl:N"));
}

std::optional<std::size_t> memory_limit() {
  const char* typed = platform::variable("LAPWING_MEMORY_LIMIT");
  const std::string word = normalized(typed);
  if (word.empty()) return std::nullopt;
  std::string_view unit = word;
  const std::optional<double> number = take_number<double>(unit);
  const std::size_t prefix =
      unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit.front());
  const int powers = prefix == std::string_view::npos ? 0 : static_cast<int>(prefix) + 1;
  if (powers > 0) unit.remove_prefix(1);
  if (!number || !std::isfinite(*number) || *number < 0 ||
      !(unit.empty() || unit == "b" || (powers > 0 && unit == "ib"))) {
    throw Error(LAPWING_INVALID_ARGUMENT,
                text("LAPWING_MEMORY_LIMIT = \"", typed, "\" is no size. Write it as in 512M, 1.5G or 8G"));
  }
  const double bytes = std::ldexp(*number, 10 * powers);
  return bytes < 0x1p63 ? static_cast<std::size_t>(bytes) : SIZE_MAX;
}

device::Disabled disabled_features() {
  const char* typed = platform::variable("LAPWING_DISABLE");
  std::string words = normalized(typed);
  std::ranges::replace(words, ',', ' ');
  std::ranges::replace(words, '_', '-');
  device::Disabled disabled;
  const std::map<std::string, bool*> features{
      {"clusters", &disabled.clusters},         {"waiting", &disabled.grid_sync},
      {"tensor-cores", &disabled.tensor_cores}, {"bf16", &disabled.bf16},
      {"own-gemm", &disabled.own_gemm},         {"large-groups", &disabled.large_groups}};
  std::istringstream list(words);
  for (std::string word; list >> word;) {
    if (!features.contains(word)) {
      throw Error(LAPWING_INVALID_ARGUMENT,
                  text("LAPWING_DISABLE = \"", typed, "\" has the unknown word \"", word,
                       "\". List any of clusters, waiting, tensor-cores, bf16, own-gemm and large-groups"));
    }
    *features.at(word) = true;
  }
  return disabled;
}

bool logging() {
  static Lazy<bool> on;
  return on.get(read_log_setting);
}

}  // namespace lapwing
