#include "cuda/stream.hpp"

namespace lapwing::cuda {
namespace {

cudaStream_t make_stream(int priority) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority),
        "cudaStreamCreateWithPriority");
  return stream;
}

cudaEvent_t make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreateWithFlags");
  return event;
}

}  // namespace

Stream::Stream(int priority, LeafLauncher& leaves)
    : stream_(make_stream(priority)), event_(make_event()), vendor_(stream_.get()), leaves_(leaves) {}

void Stream::launch(const device::Launch& launch) {
  std::array<void*, device::Launch::most_arguments> arguments{};
  for (std::size_t i = 0; i < launch.argument_count; ++i)
    arguments[i] = const_cast<std::byte*>(launch.arguments[i].bytes.data());
  const auto kernel = static_cast<std::size_t>(launch.kernel);
  const dim3 grid(static_cast<unsigned>(launch.grid.x), static_cast<unsigned>(launch.grid.y));
  const cudaError_t code = cudaLaunchKernel(kernels(launch.precision).portable[kernel], grid,
                                            dim3(group_size), arguments.data(), 0, stream_.get());
  if (code != cudaSuccess) check(code, text("launching ", device::kernel_names[kernel]).c_str());
}

void Stream::factor(const device::Leaf& leaf) {
  if (leaf.kind == device::LeafKind::vendor) {
    vendor_.getrf(leaf);
  } else {
    leaves_.launch(leaf, stream_.get());
  }
}

void Stream::transfer(device::Direction direction, Matrix<const std::byte> from, Matrix<std::byte> to) {
  const auto size = [](Index bytes) { return static_cast<std::size_t>(bytes); };
  if (from.cols == 1) {
    check(cudaMemcpyAsync(to.data, from.data, size(from.rows), cudaMemcpyDefault, stream_.get()),
          "cudaMemcpyAsync");
  } else {
    check(cudaMemcpy2DAsync(to.data, size(to.ld), from.data, size(from.ld), size(from.rows), size(from.cols),
                            cudaMemcpyDefault, stream_.get()),
          "cudaMemcpy2DAsync");
  }
  if (direction != device::Direction::within_device) synchronize();
}

void Stream::follow(cudaStream_t other) {
  // A wait takes the event as it is now, so the one event can be recorded again at once.
  check(cudaEventRecord(event_.get(), other), "cudaEventRecord");
  check(cudaStreamWaitEvent(stream_.get(), event_.get(), 0), "cudaStreamWaitEvent");
}

void Stream::synchronize() { check(cudaStreamSynchronize(stream_.get()), "cudaStreamSynchronize"); }

}  // namespace lapwing::cuda
