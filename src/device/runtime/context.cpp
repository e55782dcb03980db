#include "device/runtime/context.hpp"

#include "device/runtime/call_scope.hpp"
#include "device/runtime/gemm_choice.hpp"

namespace lapwing::device {
namespace {

std::mutex all_contexts_mutex;
auto* const all_contexts = new std::list<Context*>;  // never freed: contexts may outlive the statics

void finish_deferred_work(Context& context) noexcept {
  if (context.has_deferred_work) ignoring_errors([&] { const CallScope waits(context); });
}

}  // namespace

Context::Context(OpenDevice opened, std::optional<std::size_t> memory_limit, Disabled disabled, int cpus)
    : device(std::move(opened.device)), interop(opened.interop), pool(device, memory_limit) {
  tuning.register_leaf = !disabled.clusters;
  tuning.grid_sync = device->info().has_grid_sync && !disabled.grid_sync;
  tuning.tensor_cores = device->info().has_tensor_cores && !disabled.tensor_cores;
  tuning.bf16_gemm =
      device->info().has_bf16_gemm && !disabled.tensor_cores && !disabled.bf16 && !disabled.own_gemm;
  for (std::size_t p = 0; p < tuning.large_gemm_kernels.size(); ++p)
    tuning.large_gemm_kernels.at(p) =
        disabled.own_gemm ? GemmKernel::vendor
                          : choose_large_gemm_kernel(device->info(), static_cast<Precision>(p));
  tuning.transfer_threads = std::min<Index>(tuning.transfer_threads, cpus);
  const std::scoped_lock lock(all_contexts_mutex);
  all_contexts->push_back(this);
}

Context::~Context() {
  finish_deferred_work(*this);
  const std::scoped_lock lock(all_contexts_mutex);
  std::erase(*all_contexts, this);
}

void Context::finish_all() noexcept {
  const std::scoped_lock lock(all_contexts_mutex);
  for (Context* context : *all_contexts) finish_deferred_work(*context);
}

bool empty_all_caches() noexcept {
  const std::scoped_lock lock(all_contexts_mutex);
  bool released = false;
  for (Context* context : *all_contexts) released = context->pool.trim() || released;
  return released;
}

}  // namespace lapwing::device
