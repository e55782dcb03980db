// Hopper's instructions for a warpgroup, which is four warps. They need the architecture sm_90a.
#pragma once

#include <cstdint>

#include "cuda/cluster.cuh"

namespace lapwing::cuda::wgmma {

constexpr int threads = 128;

/// A thread's share of a 64 x 128 result. With g = lane / 4 and t = lane % 4, entry [j][r][c] is in row
/// 16 warp + g + 8 r, and column 8 j + 2 t + c.
using Result = float[16][2][2];
/// A thread's share of a 64 x 16 left factor. Word [h][r] has the BF16 numbers of the row as above, in
/// columns 8 h + 2 t and the next.
using LeftFactor = unsigned[2][2];

/// Describes a right factor in shared memory. Each of its columns takes 128 bytes, whose 16-byte pieces are
/// at their index XOR the column modulo 8.
__device__ inline std::uint64_t describe(const void* shared) {
  constexpr std::uint64_t swizzles_128_bytes = std::uint64_t{1} << 62;
  constexpr std::uint64_t bytes_of_8_columns = 1024;
  return swizzles_128_bytes | bytes_of_8_columns >> 4 << 32 | (cluster::local_address(shared) & 0x3FFFF) >> 4;
}

/// Call this between writing registers and the products that read them.
__device__ inline void fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

/// Starts d = a b, or d += a b.
__device__ inline void multiply(Result& d, const LeftFactor& a, std::uint64_t b, bool adds) {
#define FOUR(j) "+f"(d[j][0][0]), "+f"(d[j][0][1]), "+f"(d[j][1][0]), "+f"(d[j][1][1])
  asm volatile(
      "{ .reg .pred adds;\n"
      "  setp.ne.u32 adds, %69, 0;\n"
      "  wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
      "{%64, %65, %66, %67}, %68, adds, 1, 1, 0; }"
      : FOUR(0), FOUR(1), FOUR(2), FOUR(3), FOUR(4), FOUR(5), FOUR(6), FOUR(7), FOUR(8), FOUR(9), FOUR(10),
        FOUR(11), FOUR(12), FOUR(13), FOUR(14), FOUR(15)
      : "r"(a[0][0]), "r"(a[0][1]), "r"(a[1][0]), "r"(a[1][1]), "l"(b), "r"(unsigned{adds}));
#undef FOUR
}

__device__ inline void commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

/// Waits for the committed products.
__device__ inline void wait(Result& d) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  // This keeps the compiler from reading the result before the wait.
#pragma unroll
  for (auto& block : d)
    asm volatile("" : "+f"(block[0][0]), "+f"(block[0][1]), "+f"(block[1][0]), "+f"(block[1][1])::"memory");
}

/// Two warpgroups of a block take turns by these.
__device__ inline void wait_for_turn(int warpgroup) {
  asm volatile("bar.sync %0, %1;" ::"r"(1 + warpgroup), "n"(2 * threads) : "memory");
}
__device__ inline void give_turn_to(int warpgroup) {
  asm volatile("bar.arrive %0, %1;" ::"r"(1 + warpgroup), "n"(2 * threads) : "memory");
}

}  // namespace lapwing::cuda::wgmma
