// A CLBlast that gives wrong products is found out, and not used.
#include <clblast.h>

#include "support/fixture.hpp"

namespace lapwing::test {
namespace {

LAPWING_SUITE(ClblastDeathTest, (std::vector<Site>{{"opencl", Precision::s}}));

/// CLBlast keeps its parameters for the whole process. These make its tiles no multiple of its threads.
[[noreturn]] void multiply_with_broken_parameters(const Rig& rig, const Dense& A) {
  device::Context& gpu = *lapwing_internal_gpu(rig.ctx);
  gpu.tuning.large_products.fill(device::Multiplier::vendor);
  cl_device_id id = nullptr;
  clGetCommandQueueInfo(static_cast<cl_command_queue>(gpu.interop->callers_queue()), CL_QUEUE_DEVICE,
                        sizeof(id), &id, nullptr);
  clblast::OverrideParameters(id, "XgemmDirect", clblast::Precision::kSingle,
                              {{"WGD", 12},
                               {"KWID", 1},
                               {"MDIMCD", 8},
                               {"NDIMCD", 8},
                               {"MDIMAD", 8},
                               {"NDIMBD", 8},
                               {"VWMD", 1},
                               {"VWND", 1},
                               {"PADA", 0},
                               {"PADB", 0}});
  bool is_right = false;
  {
    const ScopedCache cache;
    is_right = rig.gemm('N', 'N', 1, A, A, 0, A).value == A * A &&
               std::filesystem::exists(cache.folder / "verdicts");
  }
  std::_Exit(is_right && gpu.counters.products_by(device::Multiplier::vendor) == 0 ? 0 : 1);
}

TEST_P(ClblastDeathTest, IsLeftOutIfItMissesAKnownAnswer) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(multiply_with_broken_parameters(rig, Dense(100, 100, 2)), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace lapwing::test
