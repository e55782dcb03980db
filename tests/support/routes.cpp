#include "support/routes.hpp"

#include <cstdlib>
#include <map>

#include "platform/environment.hpp"
#include "support/pairwise.hpp"
#include "support/shuffled_device.hpp"
#include "support/system.hpp"

namespace lapwing::test {

const std::vector<std::string>& route_names() {
  static const std::vector<std::string> names{"cpu",         "opencl", "openclSmall", "openclPortable",
                                              "shuffled",    "cuda",   "cudaSmall",   "cudaPlain",
                                              "cudaPortable"};
  return names;
}

ContextHandle open_route(const std::string& name) {
  const bool shuffled = name == "shuffled";
  const std::string device = back_end_of(name);
  lapwing_context* made = nullptr;
  const lapwing_status status = lapwing_create(&made, device.c_str());
  EXPECT_TRUE(status == LAPWING_SUCCESS || status == LAPWING_NO_DEVICE) << lapwing_last_error();
  ContextHandle ctx(made);
  device::Context* gpu = ctx ? lapwing_internal_gpu(made) : nullptr;
  if (gpu == nullptr) return ctx;

  device::Tuning& tuning = gpu->tuning;
  // Tools that look for reads of uninitialized memory need it left that way.
  tuning.poison_workspace = std::getenv("LAPWING_TEST_NO_POISON") == nullptr;
  const bool portable = shuffled || name.ends_with("Portable");
  if (portable || name.ends_with("Small")) {
    tuning.lu_panels = tuning.qr_panels = tuning.q_blocks = tuning.cholesky_panels = {8, 32, 3};
    tuning.cholesky_leaf_width = 4;
    tuning.cholesky_min_columns_to_stop = 40;
    tuning.triangle_tile = 24;
    tuning.qr_look_ahead_min_columns = 20;
    tuning.look_ahead_max_rows = 300;
    tuning.lu_min_width_to_delay_swaps = 16;
    tuning.lu_rows_sent_at_once = 64;
    tuning.min_swaps_to_plan = 12;
    tuning.min_columns_to_plan_swaps = 6;
    tuning.min_swaps_to_permute = 20;
    tuning.bf16_min_gain = 0;
    tuning.min_large_gemm_side = 8;
    tuning.trsm_many_columns = 30;
    tuning.trsm_leaf_for_many = 12;
    tuning.qr_leaf_width = 5;
    tuning.qr_short_leaf_rows = 24;
    tuning.cholesky_qr_min_rows = 36;
    tuning.cholesky_qr_over_registers_rows = 60;
    tuning.cholesky_qr_over_grid_rows = 50;
    tuning.thin_gemm_depth = 64;
    tuning.vendor_gemm_depth = 96;
    tuning.compensated_max_multiplications = 0;
    tuning.lu_leaf_width = 5;
    tuning.lu_short_leaf_rows = 24;
    tuning.svd_sweeps_per_run = 24;
    tuning.svd_sweeps_per_launch = 50;
    tuning.svd_small_merge = 12;
    tuning.min_staged_bytes = 4096;
    tuning.transfer_buffer = 16384;
    tuning.transfer_threads = 3;
    tuning.min_slabbed_order = 36;
    tuning.trsm_leaf = 20;
    tuning.streamed_block_width = 8;
    tuning.streamed_min_width_to_beat_cpu = 4;
    tuning.batch_max_local_bytes = 0;
    tuning.register_batch = false;
    tuning.batch_min_count_to_spill = 2;
  }
  if (portable || name.ends_with("Plain")) tuning.register_leaf = false;
  if (name.ends_with("Plain")) tuning.cholesky_qr_leaf = tuning.grid_sync = tuning.register_batch = false;
  if (portable) tuning.vendor_gemm = tuning.grid_sync = tuning.tensor_cores = tuning.bf16_gemm = false;
  if (name == "openclSmall" || name == "cudaPortable")
    tuning.large_gemm_kernels.fill(device::GemmKernel::large_tiles);
  if (name == "openclPortable" || shuffled) tuning.large_gemm_kernels.fill(device::GemmKernel::small_tiles);
  if (name == "openclSmall" && is_pocl(*gpu)) {
    tuning.grid_sync = true;
    tuning.grid_leaf_max_groups = 1;
  }
  // Oclgrind cannot be called from several threads.
  if (is_oclgrind(*gpu)) tuning.transfer_threads = 0;
  // Oclgrind's check for uninitialized reads misreports the QR and the SVD, which the driver's check runs.
  if (is_oclgrind(*gpu) && !tuning.poison_workspace) gpu->driver_statuses.fill(device::DriverStatus{});
  if (shuffled) shuffle_work(*gpu, 1);
  return ctx;
}

bool is_oclgrind(const device::Context& gpu) { return gpu.device->info().name.starts_with("Oclgrind"); }

bool is_pocl(const device::Context& gpu) { return gpu.device->info().driver.starts_with("Portable"); }

lapwing_context* shared_route(const std::string& name) {
  static auto* const contexts = new std::map<std::string, ContextHandle>;
  if (!contexts->contains(name)) (*contexts)[name] = open_route(name);
  return contexts->at(name).get();
}

ScopedVariable::ScopedVariable(const char* name, const std::string& value) : name_(name) {
  if (const char* before = platform::variable(name)) before_ = before;
  set_variable(name, value);
}

ScopedVariable::~ScopedVariable() { set_variable(name_, before_); }

::testing::AssertionResult last_error_has(const std::string& words) {
  const std::string message = lapwing_last_error();
  if (message.find(words) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "the message is: " << message;
}

}  // namespace lapwing::test
