#include <cuda_bf16.h>

#include "cuda/bf16_gemm.hpp"
#include "cuda/wgmma.cuh"

#define UNROLL _Pragma("unroll")

namespace lapwing::cuda {
namespace {

constexpr int tile = BF16_TILE;
constexpr int step = BF16_STEP;
constexpr int mma_depth = 16;
constexpr int mmas = step / mma_depth;
constexpr int parts = 3;
constexpr int part_bytes = BF16_TILE_BYTES / parts;
constexpr int block_threads = 2 * wgmma::threads;
constexpr int stages = 3;
constexpr int stage_alignment = 1024;
constexpr int shared_bytes = stages * BF16_TILE_BYTES + stage_alignment;

/// The last bit of a float can be 2^16 times smaller than the smallest BF16 number. After this scaling, the
/// parts of every float are exact. If a sum then overflows, it is computed again without the tensor cores.
constexpr float scale = 0x1p16F;

__host__ __device__ constexpr int count_of(int length, int piece) { return (length + piece - 1) / piece; }

/// Takes the next part off two numbers, and returns both parts in one word.
__device__ unsigned take_part(float& first, float& second) {
  const __nv_bfloat162 rounded = __floats2bfloat162_rn(first, second);
  unsigned word;
  memcpy(&word, &rounded, sizeof(word));
  first -= __uint_as_float(word << 16);
  second -= __uint_as_float(word & 0xFFFF0000);
  return word;
}

/// An entry of X, as a real matrix with zeros past its ends.
template <bool Complex>
__device__ float real_x(const Bf16Product& p, int i, int k) {
  if (i >= p.rows || k >= p.depth) return 0;
  return p.x.data[i * p.x.row_stride + (k >> Complex) * p.x.column_stride + (k & Complex)];
}

/// Likewise for Y, which also takes on the conjugation of X.
template <bool Complex>
__device__ float real_y(const Bf16Product& p, int k, int j) {
  if (k >= p.depth || j >= p.cols) return 0;
  const bool is_imaginary = (k ^ j) & Complex;
  const bool meets_imaginary_x = k & Complex;
  const float y = p.y.data[(k >> Complex) * p.y.row_stride + (j >> Complex) * p.y.column_stride + is_imaginary];
  const bool is_negated = (is_imaginary && p.conjugates_y) != (meets_imaginary_x && p.conjugates_x != is_imaginary);
  return is_negated ? -y : y;
}

/// Writes each tile of Y exactly as the tensor cores want it in shared memory. A thread cuts 16 entries of a
/// column, and reorders them so that the matching entries of X are neighbours in each thread of `multiply`.
template <bool Complex>
__global__ __launch_bounds__(tile * mmas) void cut_y(const Bf16Product p) {
  const int steps = count_of(p.depth, step);
  const int column = threadIdx.x / mmas, mma = threadIdx.x % mmas;
  const int j = blockIdx.x / steps * tile + column, first_k = blockIdx.x % steps * step + mma * mma_depth;
  float y[mma_depth];
  UNROLL
  for (int k = 0; k < mma_depth; ++k) y[k] = scale * real_y<Complex>(p, first_k + k, j);
  std::byte* const out = p.parts_of_y + std::size_t{blockIdx.x} * BF16_TILE_BYTES + column * step * 2;
  UNROLL
  for (int part = 0; part < parts; ++part) {
    UNROLL
    for (int h = 0; h < 2; ++h) {
      const auto word = [&](int t) { return take_part(y[4 * t + 2 * h], y[4 * t + 2 * h + 1]); };
      reinterpret_cast<uint4*>(out + part * part_bytes)[(2 * mma + h) ^ (column % 8)] = {word(0), word(1), word(2), word(3)};
    }
  }
}

/// A place in a block's work: one step of the depth, in one tile of one slice.
struct Cursor {
  int item;
  int top;
  int left;
  int slice;
  int k;
  int end_k;

  /// Tiles go in bands of 8 columns, so that the blocks that run together share their factors in the L2 cache.
  __device__ Cursor(const Bf16Product& p, int new_item) : item(new_item) {
    constexpr int band = 8;
    const int down = count_of(p.rows, tile), across = count_of(p.cols, tile);
    const int index = item % (down * across), first = index / (band * down) * band;
    const int in_band = index - first * down, width = min(band, across - first);
    top = in_band / width * tile;
    left = (first + in_band % width) * tile;
    slice = item / (down * across);
    k = slice * p.slice_depth;
    end_k = min(k + p.slice_depth, p.depth);
  }

  /// The place after a block's last step has no depth left.
  __device__ bool is_past_end() const { return k >= end_k; }
  __device__ bool ends_tile() const { return k + step >= end_k; }
  __device__ void advance(const Bf16Product& p) {
    k += step;
    if (k >= end_k) *this = Cursor(p, item + gridDim.x);
  }
};

/// Two warpgroups share a tile of D, with 64 rows each. They take turns on the tensor cores: while one
/// multiplies, the other cuts its next entries of X. The tensor cores round sums toward zero, so they only add
/// the terms of one step, smallest first. The steps are added by ordinary arithmetic.
template <bool Complex, bool AlongDepth>
class Multiplier {
 public:
  __device__ Multiplier(const Bf16Product& p, std::byte* tiles_of_y, cluster::Mailbox* arrivals)
      : p_(p), tiles_of_y_(tiles_of_y), arrivals_(arrivals) {}

  __device__ void run() {
    const int warpgroup = __shfl_sync(~0U, threadIdx.x / wgmma::threads, 0);
    const bool fetches_y = threadIdx.x == wgmma::threads;
    Cursor next(p_, blockIdx.x);
    if (fetches_y) fetch_y(next, 0);
    load_x(next);
    if (warpgroup == 1) wgmma::give_turn_to(0);
    wgmma::Result sum = {};
    for (int round = 0; !next.is_past_end(); ++round) {
      const Cursor now = next;
      next.advance(p_);
      cut_x();
      if (!next.is_past_end()) {
        // This stage was last read two rounds ago. Both warpgroups have passed a barrier since, so it is free.
        if (fetches_y) fetch_y(next, round + 1);
        load_x(next);
      }
      if (now.ends_tile()) prefetch_d(now);
      arrivals_[round % stages].wait(round / stages);

      wgmma::wait_for_turn(warpgroup);
      wgmma::Result product;
      start_product(product, tiles_of_y_ + round % stages * BF16_TILE_BYTES);
      if (warpgroup == 0 || !next.is_past_end()) wgmma::give_turn_to(1 - warpgroup);
      wgmma::wait(product);

      each_entry([&](int j, int r, int c) { sum[j][r][c] += product[j][r][c]; });
      if (now.ends_tile()) {
        finish_tile(now, sum);
        each_entry([&](int j, int r, int c) { sum[j][r][c] = 0; });
      }
    }
  }

 private:
  template <class Action>
  __device__ static void each_entry(const Action& action) {
    UNROLL
    for (int j = 0; j < tile / 8; ++j) {
      UNROLL
      for (int e = 0; e < 4; ++e) action(j, e / 2, e % 2);
    }
  }

  template <class Action>
  __device__ static void each_of_x(const Action& action) {
    UNROLL
    for (int e = 0; e < mmas * 8; ++e) action(e / 8, e / 4 % 2, e % 4);
  }

  /// The tensor cores do not care which rows a thread takes. Real rows are neighbours, to move as a pair.
  __device__ static int row(const Cursor& at, int r) {
    const int g = threadIdx.x % 32 / 4;
    return at.top + threadIdx.x / 32 * 16 + (Complex ? g + 8 * r : 2 * g + r);
  }
  __device__ static int column(const Cursor& at, int j, int c) { return at.left + 8 * j + threadIdx.x % 4 * 2 + c; }

  __device__ static bool is_aligned(const float* data, std::int64_t stride, int floats) {
    return ((reinterpret_cast<std::uintptr_t>(data) / sizeof(float) | stride) & (floats - 1)) == 0;
  }

  __device__ void fetch_y(const Cursor& at, int round) const {
    const std::size_t index = std::size_t(at.left / tile) * count_of(p_.depth, step) + at.k / step;
    arrivals_[round % stages].fetch(tiles_of_y_ + round % stages * BF16_TILE_BYTES,
                                    p_.parts_of_y + index * BF16_TILE_BYTES, BF16_TILE_BYTES);
  }

  /// A row past the end stands for the last one. Its results are not stored.
  __device__ void load_x(const Cursor& at) {
    const int first_k = at.k + threadIdx.x % 4 * 4;
    const std::int64_t row_stride = AlongDepth ? p_.x.row_stride : 1 + Complex;
    const std::int64_t column_stride = AlongDepth ? 1 + Complex : p_.x.column_stride;
    const auto start_of = [&](int r) {
      return p_.x.data + min(row(at, r), p_.rows - 1) * row_stride + (first_k >> Complex) * column_stride;
    };
    const float* const starts[2] = {start_of(0), start_of(1)};
    const auto place = [&](int m, int r, int k) {
      return starts[r] + ((m * mma_depth + k) >> Complex) * column_stride + (k & Complex);
    };
    const bool moves_vectors = at.top + tile <= p_.rows && at.k + step <= p_.depth &&
                               is_aligned(p_.x.data, AlongDepth ? row_stride : column_stride, AlongDepth ? 4 : 2);
    if (!moves_vectors) {
      each_of_x([&](int m, int r, int k) {
        x_[m][r][k] = m * mma_depth + k < p_.depth - first_k ? __ldg(place(m, r, k)) : 0;
      });
      return;
    }
    each_of_x([&](int m, int r, int k) {
      float(&x)[2][4] = x_[m];
      if (AlongDepth && k == 0) {
        const float4 four = __ldg(reinterpret_cast<const float4*>(place(m, r, k)));
        x[r][0] = four.x, x[r][1] = four.y, x[r][2] = four.z, x[r][3] = four.w;
      } else if (!AlongDepth && (Complex ? k % 2 : r) == 0) {
        const float2 pair = __ldg(reinterpret_cast<const float2*>(place(m, r, k)));
        x[r][k] = pair.x;
        (Complex ? x[r][k | 1] : x[1][k]) = pair.y;
      }
    });
  }

  __device__ void cut_x() {
    UNROLL
    for (int m = 0; m < mmas; ++m) {
      UNROLL
      for (int e = 0; e < 4; ++e) {
        const int h = e / 2, r = e % 2;
        float first = scale * x_[m][r][2 * h], second = scale * x_[m][r][2 * h + 1];
        UNROLL
        for (int part = 0; part < parts; ++part) {
          parts_of_x_[part][m][h][r] = take_part(first, second);
          // This keeps the compiler from putting the work off until it is our turn on the tensor cores.
          asm volatile("" : "+r"(parts_of_x_[part][m][h][r]));
        }
      }
    }
  }

  __device__ void start_product(wgmma::Result& product, const std::byte* parts_of_y) const {
    const std::uint64_t y = wgmma::describe(parts_of_y);
    bool adds = false;
    wgmma::fence();
    UNROLL
    for (int smallness = parts - 1; smallness >= 0; --smallness) {
      UNROLL
      for (int part = 0; part <= smallness; ++part) {
        UNROLL
        for (int m = 0; m < mmas; ++m) {
          const int offset = (smallness - part) * part_bytes + m * mma_depth * 2;
          wgmma::multiply(product, parts_of_x_[part][m], y + offset / 16, adds);
          adds = true;
        }
      }
    }
    wgmma::commit();
  }

  __device__ bool reads_d() const { return p_.beta.x != 0 || p_.beta.y != 0; }
  __device__ float* place_in_d(const Cursor& at, int i, int j) const {
    return p_.d.data + at.slice * p_.slice_stride + i * p_.d.row_stride + (j >> Complex) * p_.d.column_stride +
           (j & Complex);
  }

  __device__ void prefetch_d(const Cursor& at) const {
    if (!reads_d()) return;
    constexpr int line = 32;
    const bool is_by_columns = p_.d.row_stride < p_.d.column_stride;
    const int length = is_by_columns ? tile << Complex : tile;
    UNROLL
    for (int first = 0; first < tile * tile; first += block_threads * line) {
      const int along = (first + threadIdx.x * line) % length, across = (first + threadIdx.x * line) / length;
      const int i = at.top + (is_by_columns ? along >> Complex : across);
      const int j = at.left + (is_by_columns ? across << Complex : along);
      if (i < p_.rows && j < p_.cols) asm volatile("prefetch.global.L2 [%0];" ::"l"(place_in_d(at, i, j)));
    }
  }

  __device__ void finish_tile(const Cursor& at, wgmma::Result& sum) const {
    float nan_unless_finite = 0;
    each_entry([&](int j, int r, int c) {
      sum[j][r][c] *= 1 / (scale * scale);
      nan_unless_finite = fmaf(sum[j][r][c], 0, nan_unless_finite);
    });
    if (__builtin_expect(__any_sync(~0U, isnan(nan_unless_finite)), 0)) multiply_plainly(at, sum);

    const bool is_whole = at.top + tile <= p_.rows && at.left + tile <= p_.cols;
    const auto has_pairs = [&](std::int64_t inner, std::int64_t outer) {
      return is_whole && (Complex || inner == 1) && is_aligned(p_.d.data, outer | p_.slice_stride, 2);
    };
    if (has_pairs(p_.d.column_stride, p_.d.row_stride)) {
      store<Pairs::in_rows>(at, sum);
    } else if (!Complex && has_pairs(p_.d.row_stride, p_.d.column_stride)) {
      store<Pairs::in_columns>(at, sum);
    } else {
      store<Pairs::none>(at, sum);
    }
  }

  __device__ void multiply_plainly(const Cursor& at, wgmma::Result& sum) const {
    each_entry([&](int j, int r, int c) { sum[j][r][c] = 0; });
#pragma unroll 1
    for (int first = at.slice * p_.slice_depth; first < at.end_k; first += step) {
      wgmma::Result product = {};
#pragma unroll 1
      for (int k = first; k < first + step; ++k) {
        const float x[2] = {real_x<Complex>(p_, row(at, 0), k), real_x<Complex>(p_, row(at, 1), k)};
        float y[tile / 32];  // a row of Y, spread over the warp
        UNROLL
        for (int q = 0; q < tile / 32; ++q) y[q] = real_y<Complex>(p_, k, at.left + 32 * q + threadIdx.x % 32);
        each_entry([&](int j, int r, int c) {
          if (r == 1) return;
          const float entry = __shfl_sync(~0U, y[j / 4], column(at, j, c) % 32);
          product[j][0][c] += x[0] * entry;
          product[j][1][c] += x[1] * entry;
        });
      }
      each_entry([&](int j, int r, int c) { sum[j][r][c] += product[j][r][c]; });
    }
  }

  /// Which two of a thread's floats are neighbours in memory, and aligned.
  enum class Pairs { in_rows, in_columns, none };

  __device__ static float2 times(float2 factor, float2 pair) {
    if (!Complex) return {factor.x * pair.x, factor.x * pair.y};
    return {factor.x * pair.x - factor.y * pair.y, factor.x * pair.y + factor.y * pair.x};
  }

  template <Pairs Kind>
  __device__ void store(const Cursor& at, const wgmma::Result& sum) const {
    float* const first = place_in_d(at, row(at, 0), column(at, 0, 0));
    // Pair e of block j starts at this row and column of the block.
    const auto r_of = [](int e) { return Kind == Pairs::in_columns ? 0 : e; };
    const auto c_of = [](int e) { return Kind == Pairs::in_columns ? e : 0; };
    const auto place = [&](int j, int r, int c) {
      return first + r * (Complex ? 8 : 1) * p_.d.row_stride + ((8 * j + c) >> Complex) * p_.d.column_stride + (c & Complex);
    };
    const auto exists = [&](int j, int r, int c) { return row(at, r) < p_.rows && column(at, j, c) < p_.cols; };

    float2 old[tile / 8][2] = {};
    if (reads_d()) {
      each_entry([&](int j, int e, int half) {
        if constexpr (Kind == Pairs::none) {
          if (exists(j, e, half)) (half == 0 ? old[j][e].x : old[j][e].y) = *place(j, e, half);
        } else if (half == 0) {
          old[j][e] = __ldcs(reinterpret_cast<const float2*>(place(j, r_of(e), c_of(e))));
        }
      });
    }
    each_entry([&](int j, int e, int half) {
      const float2 second = Kind == Pairs::in_columns ? float2{sum[j][0][e], sum[j][1][e]} : float2{sum[j][e][0], sum[j][e][1]};
      const float2 ours = times(p_.alpha, second), kept = times(p_.beta, old[j][e]);
      const float2 value{ours.x + kept.x, ours.y + kept.y};
      if constexpr (Kind == Pairs::none) {
        if (exists(j, e, half)) *place(j, e, half) = half == 0 ? value.x : value.y;
      } else if (half == 0) {
        *reinterpret_cast<float2*>(place(j, r_of(e), c_of(e))) = value;
      }
    });
  }

  const Bf16Product& p_;
  std::byte* tiles_of_y_;
  cluster::Mailbox* arrivals_;
  float x_[mmas][2][4];
  wgmma::LeftFactor parts_of_x_[parts][mmas];
};

/// `AlongDepth` says that the entries of a row of X are neighbours in memory.
template <bool Complex, bool AlongDepth>
__global__ __launch_bounds__(block_threads, 1) void multiply(const __grid_constant__ Bf16Product p) {
  extern __shared__ std::byte shared[];
  __shared__ cluster::Mailbox arrivals[stages];
  if (threadIdx.x < stages) arrivals[threadIdx.x].open();
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  std::byte* const aligned = shared + (0 - cluster::local_address(shared)) % stage_alignment;
  Multiplier<Complex, AlongDepth>(p, aligned, arrivals).run();
}

template <bool Complex>
cudaError_t launch(const Bf16Product& p, cudaStream_t stream) {
  const auto kernel = p.x.column_stride == 1 + Complex ? multiply<Complex, true> : multiply<Complex, false>;
  const cudaError_t code = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  if (code != cudaSuccess) return code;
  const int across = count_of(p.cols, tile);
  const int tiles = across * count_of(p.rows, tile) * count_of(p.depth, p.slice_depth);
  cudaGetLastError();  // forgets an earlier failure that has been handled, such as that of an allocation
  cut_y<Complex><<<across * count_of(p.depth, step), tile * mmas, 0, stream>>>(p);
  kernel<<<count_of(tiles, p.tiles_per_block), block_threads, shared_bytes, stream>>>(p);
  return cudaGetLastError();
}

}  // namespace

cudaError_t launch_bf16_gemm(const Bf16Product& product, cudaStream_t stream) {
  return product.is_complex ? launch<true>(product, stream) : launch<false>(product, stream);
}

}  // namespace lapwing::cuda
