// Messages between the blocks of a cluster, which need compute capability 9.0.
#pragma once

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900

namespace lapwing::cuda::cluster {

/// A block's signal that it has written what the others will read.
__device__ inline void arrive() { asm volatile("barrier.cluster.arrive.release;" ::: "memory"); }
/// The same, for a block that has written nothing for them.
__device__ inline void arrive_without_release() {
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}
/// Waits until all threads of the cluster have arrived.
__device__ inline void wait() { asm volatile("barrier.cluster.wait.acquire;" ::: "memory"); }

__device__ inline unsigned local_address(const void* shared) {
  return static_cast<unsigned>(__cvta_generic_to_shared(shared));
}

/// Where the same variable is in another block.
__device__ inline unsigned address_in(int block, const void* shared) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(local_address(shared)), "r"(block));
  return address;
}

__device__ inline void store_in(int block, int* shared, int value) {
  asm volatile("st.shared::cluster.b32 [%0], %1;" ::"r"(address_in(block, shared)), "r"(value) : "memory");
}

/// Stores in this block's shared memory. The condition is a predicate, which is cheaper than the branch that
/// the compiler would put around several stores.
__device__ inline void store_if(bool condition, void* shared, unsigned value) {
  asm volatile(
      "{ .reg .pred go; setp.ne.u32 go, %0, 0; @go st.shared.b32 [%1], %2; }" ::"r"(unsigned{condition}),
      "r"(local_address(shared)), "r"(value)
      : "memory");
}
__device__ inline void store_if(bool condition, void* shared, int2 value) {
  asm volatile("{ .reg .pred go; setp.ne.u32 go, %0, 0; @go st.shared.v2.b32 [%1], {%2, %3}; }" ::"r"(
                   unsigned{condition}),
               "r"(local_address(shared)), "r"(value.x), "r"(value.y)
               : "memory");
}

/// An mbarrier in shared memory, which counts the bytes that reach a block in each round. Waiting on it takes
/// one trip across the cluster, where a barrier after the stores would take two.
class Mailbox {
 public:
  /// One thread calls this, and a cluster barrier follows.
  __device__ void open() {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(local_address(this)) : "memory");
  }

  /// One thread calls this, once a round.
  __device__ void expect(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(local_address(this)),
                 "r"(bytes)
                 : "memory");
  }

  /// Stores `value` at another block's `place`, and counts it in that block's copy of this mailbox.
  /// The condition is a predicate, which is cheaper than the branch that the compiler would put around this.
  __device__ void send_if(bool condition, int block, uint4* place, uint4 value) {
    asm volatile(
        "{ .reg .pred go;\n"
        "  setp.ne.u32 go, %6, 0;\n"
        "  @go st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%1, %2, %3, %4}, "
        "[%5]; }"
        :
        : "r"(address_in(block, place)), "r"(value.x), "r"(value.y), "r"(value.z), "r"(value.w),
          "r"(address_in(block, this)), "r"(unsigned{condition})
        : "memory");
  }

  /// One thread calls this in place of `expect`. It starts a bulk copy from global memory, which ends the
  /// round.
  __device__ void fetch(void* shared, const void* global, unsigned bytes) {
    expect(bytes);
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 :
                 : "r"(local_address(shared)), "l"(global), "r"(bytes), "r"(local_address(this))
                 : "memory");
  }

  __device__ void wait(int round) {
    unsigned complete = 0;
    while (complete == 0) {
      asm volatile(
          "{ .reg .pred done;\n"
          "  mbarrier.try_wait.parity.shared::cta.b64 done, [%1], %2;\n"
          "  selp.u32 %0, 1, 0, done; }"
          : "=r"(complete)
          : "r"(local_address(this)), "r"(round & 1)
          : "memory");
    }
  }

 private:
  unsigned long long state_;
};

}  // namespace lapwing::cuda::cluster

#endif
