// Chooses and launches the register leaf's cluster.
#pragma once

#include <map>

#include "cuda/runtime.hpp"

namespace lapwing::cuda {

class LeafLauncher {
 public:
  explicit LeafLauncher(const cudaDeviceProp& device);

  /// 0 if no cluster of this device holds that many rows.
  Index width(Precision precision, Index rows);
  void launch(const device::Leaf& leaf, cudaStream_t stream);

 private:
  struct Plan {
    const void* kernel = nullptr;
    unsigned threads = 0;
    unsigned blocks = 0;
    Index width = 0;
  };
  /// What the device grants one kernel.
  struct Grant {
    int blocks = 0;
    std::size_t padding = 0;  // shared memory that keeps other blocks off the multiprocessor
  };

  Plan plan(Precision precision, Index rows);
  const Grant& grant(const void* kernel);

  bool has_clusters_;
  std::size_t shared_memory_;
  std::map<const void*, Grant> grants_;
};

}  // namespace lapwing::cuda
