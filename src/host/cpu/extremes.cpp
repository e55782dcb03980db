#include "host/cpu/extremes.hpp"

#include <algorithm>
#include <bit>

// Every call scans its input and its output, so the loop gets the widest vectors that the processor has.
#ifdef __x86_64__
#define FOR_EACH_VECTOR_WIDTH [[gnu::target_clones("default", "avx2", "avx512f")]]
#else
#define FOR_EACH_VECTOR_WIDTH
#endif

namespace lapwing::cpu {
namespace {

/// Compares bit patterns, which vectorizes without fast-math. They order as the sizes do, with NaN last.
template <class Bits, class R>
[[gnu::always_inline]] inline void widen_by_bits(Extremes<R>& seen, const R* values, Index count) {
  constexpr Bits size_mask = std::numeric_limits<Bits>::max();
  Bits most = std::bit_cast<Bits>(seen.largest);
  Bits least = std::bit_cast<Bits>(seen.smallest) - 1;
  for (Index i = 0; i < count; ++i) {
    const Bits size = std::bit_cast<Bits>(values[i]) & size_mask;
    const Bits below = (size - 1) & size_mask;  // zero wraps round to the top
    most = size > most ? size : most;
    least = below < least ? below : least;
  }
  seen = {std::bit_cast<R>(most), std::bit_cast<R>(least + 1)};
}

FOR_EACH_VECTOR_WIDTH void widen_singles(Extremes<float>& seen, const float* values, Index count) {
  widen_by_bits<std::int32_t>(seen, values, count);
}

FOR_EACH_VECTOR_WIDTH void widen_doubles(Extremes<double>& seen, const double* values, Index count) {
  widen_by_bits<std::int64_t>(seen, values, count);
}

}  // namespace

void widen(Extremes<float>& seen, const float* values, Index count) { widen_singles(seen, values, count); }
void widen(Extremes<double>& seen, const double* values, Index count) { widen_doubles(seen, values, count); }

}  // namespace lapwing::cpu
