// Chooses and launches the clusters of the leaves that work in registers.
#pragma once

#include <map>

#include "cuda/runtime.hpp"

namespace lapwing::cuda {

class LeafLauncher {
 public:
  explicit LeafLauncher(const cudaDeviceProp& device);

  /// 0 if no cluster of this device holds that many rows.
  Index width(device::LeafKind kind, Precision precision, Index rows) {
    return plan(kind, precision, rows).width;
  }
  void launch(const device::Leaf& leaf, cudaStream_t stream);

 private:
  struct Plan {
    const void* kernel = nullptr;
    unsigned threads = 0;
    unsigned blocks = 0;
    Index width = 0;
  };

  Plan plan(device::LeafKind kind, Precision precision, Index rows);
  int largest_cluster(const void* kernel, int threads);

  bool has_clusters_;
  std::size_t max_shared_bytes_;
  std::size_t half_shared_bytes_;
  std::map<const void*, int> largest_clusters_;
};

}  // namespace lapwing::cuda
