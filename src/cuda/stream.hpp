#pragma once

#include <set>

#include "cuda/leaf_launcher.hpp"
#include "cuda/vendor.hpp"

namespace lapwing::cuda {

/// A stream of our own. Each has its own cuBLAS handle, since a handle shared between streams does not give
/// reproducible results.
class Stream final : public device::Queue {
 public:
  Stream(int priority, int units, LeafLauncher& leaves);

  void launch(const device::Launch& launch) override;
  void multiply(const device::GemmArguments& arguments) override;
  void factor(const device::Leaf& leaf) override { leaves_.launch(leaf, stream_.get()); }
  void transfer(device::Direction direction, Matrix<const std::byte> from, Matrix<std::byte> to) override;
  void wait_for(Queue& other) override { follow(static_cast<Stream&>(other).stream_.get()); }
  void synchronize() override;
  device::Event mark() override;

  /// `follow` makes this stream's later work wait for the work queued on `other`. `lead` does the reverse.
  void follow(cudaStream_t other) { order(other, stream_.get()); }
  void lead(cudaStream_t other) { order(stream_.get(), other); }
  Vendor& vendor() { return vendor_; }

 private:
  void order(cudaStream_t earlier, cudaStream_t later);
  void allow_all_local_memory(const void* kernel);

  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Owned<cudaEvent_t, cudaEventDestroy> event_;
  Vendor vendor_;
  int units_;
  LeafLauncher& leaves_;
  std::set<const void*> allowed_kernels_;
};

}  // namespace lapwing::cuda
