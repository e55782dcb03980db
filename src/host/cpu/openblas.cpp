// Our private copy of OpenBLAS.
#include <cblas.h>

#include <cstring>

#include "device/error.hpp"
#include "host/cpu/library.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for a wrapped symbol
extern "C" {
char* __real_getenv(const char* name);
char* __wrap_getenv(const char* name);
// Only a build with kernels for several processors has these.
[[gnu::weak]] void gotoblas_dynamic_quit();
[[gnu::weak]] void gotoblas_dynamic_init();
}

namespace {

const char* kernel_to_force = nullptr;

const char* kernel_for_this_processor() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq"))
    return "SkylakeX";
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return "Haswell";
#endif
  return nullptr;
}

/// OpenBLAS goes by model numbers, and gives a processor newer than itself a kernel from 2004, several times
/// slower. Its one override is OPENBLAS_CORETYPE, which we answer for our copy alone, without touching the
/// environment.
bool replace_fallback_kernel() noexcept {
  if (gotoblas_dynamic_init == nullptr || __real_getenv("OPENBLAS_CORETYPE") != nullptr) return false;
  gotoblas_dynamic_init();  // does nothing if OpenBLAS's own constructor came first
  if (std::strcmp(openblas_get_corename(), "Prescott") != 0) return false;
  kernel_to_force = kernel_for_this_processor();
  gotoblas_dynamic_quit();
  gotoblas_dynamic_init();
  return true;
}

[[maybe_unused]] const bool kernel_replaced = replace_fallback_kernel();

}  // namespace

char* __wrap_getenv(const char* name) {
  if (kernel_to_force != nullptr && std::strcmp(name, "OPENBLAS_CORETYPE") == 0)
    return const_cast<char*>(kernel_to_force);
  return __real_getenv(name);
}
// NOLINTEND(bugprone-reserved-identifier)

lapwing::cpu::Library lapwing::cpu::describe_library() {
  const std::string configuration = openblas_get_config();  // "OpenBLAS 0.3.21 NO_LAPACKE ..."
  const std::string version = configuration.substr(0, configuration.find(' ', std::strlen("OpenBLAS ")));
  return {text(version, ", linked privately, kernel ", openblas_get_corename()), openblas_get_num_threads()};
}
