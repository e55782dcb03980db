#include "cuda/stream.hpp"

#include "cuda/bf16_launcher.hpp"
#include "device/backend/kernels/constants.h"

namespace lapwing::cuda {
namespace {

cudaEvent_t make_event(unsigned flags = 0) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | flags), "cudaEventCreateWithFlags");
  return event;
}

}  // namespace

Stream::Stream(int priority, int units, LeafLauncher& leaves)
    : stream_(make_stream(priority)),
      event_(make_event()),
      vendor_(stream_.get()),
      units_(units),
      leaves_(leaves) {}

/// The limit on a kernel's dynamic shared memory holds for the whole process, so all contexts must set the
/// same.
void Stream::allow_all_local_memory(const void* kernel) {
  if (allowed_kernels_.contains(kernel)) return;
  int ordinal = 0;
  int max_bytes = 0;
  check(cudaGetDevice(&ordinal), "cudaGetDevice");
  check(cudaDeviceGetAttribute(&max_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal),
        "cudaDeviceGetAttribute");
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             max_bytes - BATCH_STATIC_BYTES),
        "cudaFuncSetAttribute");
  allowed_kernels_.insert(kernel);
}

void Stream::launch(const device::Launch& launch) {
  std::array<void*, device::Launch::max_arguments> arguments{};
  for (std::size_t i = 0; i < launch.argument_count; ++i)
    arguments[i] = const_cast<std::byte*>(launch.arguments[i].bytes.data());
  const auto kernel = static_cast<std::size_t>(launch.kernel);
  const dim3 grid(static_cast<unsigned>(launch.grid.x), static_cast<unsigned>(launch.grid.y));
  const dim3 group(static_cast<unsigned>(launch.grid.threads > 0 ? launch.grid.threads : group_size));
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  const Kernels& compiled = kernels(launch.precision);
  const void* const function =
      launch.grid.override_number < 0
          ? compiled.portable[kernel]
          : compiled.register_batch.at(static_cast<std::size_t>(launch.grid.override_number));
  if (launch.grid.local_bytes > 0) allow_all_local_memory(function);
  const cudaLaunchConfig_t config{
      grid,          group,        static_cast<std::size_t>(launch.grid.local_bytes),
      stream_.get(), &cooperative, launch.grid.cooperative ? 1U : 0U};
  const cudaError_t code = cudaLaunchKernelExC(&config, function, arguments.data());
  if (code != cudaSuccess) check(code, text("launching ", device::kernel_names[kernel]).c_str());
}

void Stream::multiply(const device::GemmArguments& arguments) {
  if (arguments.in_bf16_parts) {
    multiply_in_bf16(arguments, units_, stream_.get());
  } else {
    vendor_.multiply(arguments);
  }
}

void Stream::transfer(device::Direction direction, Matrix<const std::byte> from, Matrix<std::byte> to) {
  start_copy(from, to, stream_.get());
  if (direction != device::Direction::within_device) synchronize();
}

void Stream::order(cudaStream_t earlier, cudaStream_t later) {
  // A wait takes the event as it is now, so the one event can be recorded again at once.
  check(cudaEventRecord(event_.get(), earlier), "cudaEventRecord");
  check(cudaStreamWaitEvent(later, event_.get(), 0), "cudaStreamWaitEvent");
}

void Stream::synchronize() { check(cudaStreamSynchronize(stream_.get()), "cudaStreamSynchronize"); }

device::Event Stream::mark() {
  // Threads that wait for it sleep, and leave the CPUs to the one that queues the work.
  const std::shared_ptr<CUevent_st> event(make_event(cudaEventBlockingSync), cudaEventDestroy);
  check(cudaEventRecord(event.get(), stream_.get()), "cudaEventRecord");
  return [event] { check(cudaEventSynchronize(event.get()), "cudaEventSynchronize"); };
}

}  // namespace lapwing::cuda
