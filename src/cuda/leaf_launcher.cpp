#include "cuda/leaf_launcher.hpp"

#include <cstdio>

namespace lapwing::cuda {
namespace {

struct Shape {
  int log_rows_a_thread;
  int threads;
  Index width;
};

/// The first that holds the rows is the fastest. The cluster updates its own columns with a sixteenth of the
/// card, so tall leaves are narrow and leave more to GEMM.
std::array<Shape, 5> shapes{{{0, 128, 128}, {1, 128, 128}, {1, 256, 128}, {2, 256, 64}, {3, 256, 32}}};
bool lab_padding = true;

}  // namespace

LeafLauncher::LeafLauncher(const cudaDeviceProp& device)
    : has_clusters_(device.clusterLaunch != 0), shared_memory_(device.sharedMemPerBlockOptin) {
  if (const char* e = getenv("LAB_SHAPES")) {  // LAB
    for (auto& s : shapes) {
      int n = 0;
      if (sscanf(e, "%d,%d,%ld%n", &s.log_rows_a_thread, &s.threads, &s.width, &n) == 3) e += n;
    }
  }
  lab_padding = getenv("LAB_NOPAD") == nullptr;
}

const LeafLauncher::Grant& LeafLauncher::grant(const void* kernel) {
  if (const auto known = grants_.find(kernel); known != grants_.end()) return known->second;
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel), "cudaFuncGetAttributes");
  Grant granted;
  // Code that the driver compiled from older PTX has no cluster in it, whatever the device.
  if (compiled.ptxVersion >= 90) {
    granted.padding = lab_padding ? shared_memory_ - compiled.sharedSizeBytes : 0;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(granted.padding)),
          "cudaFuncSetAttribute");
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
          "cudaFuncSetAttribute");
    const cudaLaunchConfig_t largest{
        dim3(leaf_most_blocks), dim3(leaf_most_threads), granted.padding, nullptr, nullptr, 0};
    check(cudaOccupancyMaxPotentialClusterSize(&granted.blocks, kernel, &largest),
          "cudaOccupancyMaxPotentialClusterSize");
    granted.blocks = std::min(granted.blocks, leaf_most_blocks);
  }
  return grants_[kernel] = granted;
}

LeafLauncher::Plan LeafLauncher::plan(Precision precision, Index rows) {
  if (!has_clusters_) return {};
  for (const Shape& shape : shapes) {
    const Index blocks = ceil_div(rows, shape.threads << shape.log_rows_a_thread);
    const void* kernel =
        kernels(precision).register_leaf.at(static_cast<std::size_t>(shape.log_rows_a_thread));
    if (blocks <= leaf_most_blocks && blocks <= grant(kernel).blocks) {
      return {kernel, static_cast<unsigned>(shape.threads), static_cast<unsigned>(blocks), shape.width};
    }
  }
  return {};
}

Index LeafLauncher::width(Precision precision, Index rows) { return plan(precision, rows).width; }

void LeafLauncher::launch(const device::Leaf& leaf, cudaStream_t stream) {
  const Plan chosen = plan(leaf.precision, leaf.a.rows);
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {chosen.blocks, 1, 1};
  const cudaLaunchConfig_t config{
      dim3(chosen.blocks), dim3(chosen.threads), grant(chosen.kernel).padding, stream, &cluster, 1};

  void* a = leaf.a.data;
  int ld = as_int(leaf.a.ld);  // a panel's buffer, so the kernel's 32-bit offsets reach all of a leaf
  int rows = as_int(leaf.a.rows);
  int cols = as_int(leaf.a.cols);
  Pivot* pivots = leaf.pivots;
  int origin = as_int(leaf.origin);
  std::array<void*, 6> arguments{&a, &ld, &rows, &cols, &pivots, &origin};
  check(cudaLaunchKernelExC(&config, chosen.kernel, arguments.data()), "launching register_leaf");
}

}  // namespace lapwing::cuda
