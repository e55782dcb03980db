// Our private copy of OpenBLAS.
#include <cblas.h>
#include <pthread.h>

#include <array>
#include <cstring>

#include "device/error.hpp"
#include "host/cpu/library.hpp"
#include "host/quiet_arithmetic.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for a wrapped symbol
extern "C" {
char* __real_getenv(const char* name);
char* __wrap_getenv(const char* name);
decltype(pthread_create) __real_pthread_create, __wrap_pthread_create;
void gotoblas_init();
// Only a build with kernels for several processors has these.
[[gnu::weak]] void gotoblas_dynamic_quit();
[[gnu::weak]] void gotoblas_dynamic_init();
// Only a build with threads of its own has this. Thread i gets the address `first` + i * `stride`.
[[gnu::weak]] int gotoblas_pthread(int threads, void (*function)(void*), void* first, int stride);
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
void replace_fallback_kernel() noexcept {
  if (gotoblas_dynamic_init == nullptr || __real_getenv("OPENBLAS_CORETYPE") != nullptr) return;
  gotoblas_dynamic_init();  // does nothing if OpenBLAS's own constructor came first
  if (std::strcmp(openblas_get_corename(), "Prescott") != 0) return;
  kernel_to_force = kernel_for_this_processor();
  gotoblas_dynamic_quit();
  gotoblas_dynamic_init();
}

}  // namespace

char* __wrap_getenv(const char* name) {
  if (kernel_to_force != nullptr && std::strcmp(name, "OPENBLAS_CORETYPE") == 0)
    return const_cast<char*>(kernel_to_force);
  return __real_getenv(name);
}

/// OpenBLAS starts its threads as we are loaded, and they would inherit that thread's traps.
int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                          void* argument) noexcept {
  const lapwing::QuietArithmetic quiet;
  return __real_pthread_create(thread, attributes, start, argument);
}
// NOLINTEND(bugprone-reserved-identifier)

void lapwing::cpu::start_library() noexcept {
  replace_fallback_kernel();
  gotoblas_init();  // OpenBLAS's constructor, which does nothing a second time
}

lapwing::cpu::Library lapwing::cpu::describe_library() {
  const std::string configuration = openblas_get_config();  // "OpenBLAS 0.3.21 NO_LAPACKE ..."
  const std::string version = configuration.substr(0, configuration.find(' ', std::strlen("OpenBLAS ")));
  return {text(version, ", linked privately, kernel ", openblas_get_corename()), openblas_get_num_threads()};
}

int lapwing::cpu::thread_count() { return openblas_get_num_threads(); }

void lapwing::cpu::share_out(Range all, const std::function<void(Range)>& work) {
  struct Share {
    const std::function<void(Range)>* work;
    Range range;
  };
  // The shares are on the stack, since a scan of the results must not run out of memory.
  std::array<Share, 64> shares;
  const Index threads = std::min({Index{openblas_get_num_threads()}, all.size(), std::ssize(shares)});
  if (gotoblas_pthread == nullptr || threads < 2) {
    work(all);
    return;
  }
  for (Index i = 0; i < threads; ++i) {
    const Range share = all.first(ceil_div(all.size(), threads - i));
    shares[static_cast<std::size_t>(i)] = {&work, share};
    all = all.after(share);
  }
  const auto serve = [](void* address) {
    const Share& share = *static_cast<Share*>(address);
    (*share.work)(share.range);
  };
  gotoblas_pthread(as_int(threads), serve, shares.data(), sizeof(Share));
}
