#include "cuda/leaf_launcher.hpp"

namespace lapwing::cuda {
namespace {

struct Shape {
  int log_rows_a_thread;
  int threads;
  Index width;
};

/// The first that holds the rows is the fastest. A cluster is a small part of the card and updates its own
/// columns, so tall leaves are narrow and leave more to GEMM.
constexpr std::array<Shape, 5> shapes{
    {{0, 128, 128}, {1, 128, 128}, {1, 256, 128}, {2, 256, 64}, {3, 256, 32}}};

}  // namespace

int LeafLauncher::largest_cluster(const void* kernel) {
  if (const auto known = largest_clusters_.find(kernel); known != largest_clusters_.end())
    return known->second;
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel), "cudaFuncGetAttributes");
  int blocks = 0;
  // Code that the driver compiled from older PTX has no cluster in it, whatever the device.
  if (compiled.ptxVersion >= 90) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
          "cudaFuncSetAttribute");
    const cudaLaunchConfig_t largest{dim3(leaf_most_blocks), dim3(leaf_most_threads), 0, nullptr, nullptr, 0};
    check(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &largest),
          "cudaOccupancyMaxPotentialClusterSize");
  }
  return largest_clusters_[kernel] = blocks;
}

LeafLauncher::Plan LeafLauncher::plan(Precision precision, Index rows) {
  if (!has_clusters_) return {};
  for (const Shape& shape : shapes) {
    const Index blocks = ceil_div(rows, shape.threads << shape.log_rows_a_thread);
    const void* kernel =
        kernels(precision).register_leaf.at(static_cast<std::size_t>(shape.log_rows_a_thread));
    if (blocks <= leaf_most_blocks && blocks <= largest_cluster(kernel)) {
      return {kernel, static_cast<unsigned>(shape.threads), static_cast<unsigned>(blocks), shape.width};
    }
  }
  return {};
}

void LeafLauncher::launch(const device::Leaf& leaf, cudaStream_t stream) {
  const Plan chosen = plan(leaf.precision, leaf.a.rows);
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {chosen.blocks, 1, 1};
  const cudaLaunchConfig_t config{dim3(chosen.blocks), dim3(chosen.threads), 0, stream, &cluster, 1};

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
