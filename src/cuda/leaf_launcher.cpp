#include "cuda/leaf_launcher.hpp"

namespace lapwing::cuda {
namespace {

struct Shape {
  int log_rows_per_thread;
  Index width;
};

/// The first shape that holds a leaf's rows is the fastest. A cluster is a small part of the card and does
/// the updates within its leaf itself, so tall leaves are narrow and leave more work to GEMM.
constexpr std::array<Shape, 4> shapes{{{0, 128}, {1, 128}, {2, 128}, {3, 64}}};

}  // namespace

LeafLauncher::LeafLauncher(const cudaDeviceProp& device)
    : has_clusters_(device.clusterLaunch != 0),
      max_shared_bytes_(device.sharedMemPerBlockOptin),
      half_shared_bytes_(std::max(leaf_min_shared_bytes, device.sharedMemPerMultiprocessor / 2)) {}

int LeafLauncher::largest_cluster(const void* kernel, int threads) {
  if (const auto known = largest_clusters_.find(kernel); known != largest_clusters_.end())
    return known->second;
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel), "cudaFuncGetAttributes");
  int blocks = 0;
  // Code that the driver compiled from older PTX has no cluster in it, whatever the device.
  if (compiled.ptxVersion >= 90) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
          "cudaFuncSetAttribute");
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(max_shared_bytes_)),
          "cudaFuncSetAttribute");
    const cudaLaunchConfig_t largest{
        dim3(leaf_max_blocks), dim3(static_cast<unsigned>(threads)), max_shared_bytes_, nullptr, nullptr, 0};
    check(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &largest),
          "cudaOccupancyMaxPotentialClusterSize");
  }
  return largest_clusters_[kernel] = blocks;
}

LeafLauncher::Plan LeafLauncher::plan(device::LeafKind kind, Precision precision, Index rows) {
  if (!has_clusters_) return {};
  Plan found;
  const auto consider = [&](const void* kernel, int threads, Index blocks, Index width) {
    if (found.kernel == nullptr && blocks <= leaf_max_blocks && blocks <= largest_cluster(kernel, threads))
      found = {kernel, static_cast<unsigned>(threads), static_cast<unsigned>(blocks), width};
  };
  if (kind == device::LeafKind::registers) {
    for (const Shape& shape : shapes) {
      consider(kernels(precision).register_leaf.at(static_cast<std::size_t>(shape.log_rows_per_thread)),
               leaf_max_columns, ceil_div(rows, leaf_max_columns << shape.log_rows_per_thread), shape.width);
    }
    return found;
  }
  for (std::size_t i = 0; i < std::size(reflector_shapes); ++i) {
    const auto [threads, team, bytes_per_slot] = reflector_shapes[i];
    const Index width = Index{team} * reflector_leaf_slots;
    const Index rows_per_block =
        threads / team * bytes_per_slot / static_cast<Index>(element_size(precision));
    const Index blocks = ceil_div(std::max<Index>(rows - width, 1), rows_per_block);
    consider(kernels(precision).reflector_leaf[i], threads, blocks, width);
  }
  return found;
}

void LeafLauncher::launch(const device::Leaf& leaf, cudaStream_t stream) {
  const Plan chosen = plan(leaf.kind, leaf.precision, leaf.a.rows);
  // With over half of a multiprocessor's shared memory, no two blocks of a cluster compete for one. With all
  // of it, no block of the GEMM beside a tall leaf does either. A shorter leaf gains more from its L1 cache.
  constexpr Index max_short_rows = 4096;
  const std::size_t shared_bytes = leaf.a.rows > max_short_rows ? max_shared_bytes_ : half_shared_bytes_;
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {chosen.blocks, 1, 1};
  const cudaLaunchConfig_t config{
      dim3(chosen.blocks), dim3(chosen.threads), shared_bytes, stream, &cluster, 1};
  const auto start = [&](auto... values) {
    std::array arguments{static_cast<void*>(&values)...};
    check(cudaLaunchKernelExC(&config, chosen.kernel, arguments.data()), "launching a leaf's cluster");
  };

  const int rows = as_int(leaf.a.rows);
  const int cols = as_int(leaf.a.cols);
  if (leaf.kind == device::LeafKind::registers) {
    start(leaf.a.data, as_int(leaf.a.ld), rows, cols, leaf.pivots, as_int(leaf.origin));
  } else {
    start(leaf.a.data, leaf.a.ld, rows, cols, leaf.r.data, leaf.r.ld, leaf.tau, as_int(leaf.origin));
  }
}

}  // namespace lapwing::cuda
