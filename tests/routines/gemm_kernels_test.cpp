// The GEMM kernels, and the choice among them.
#include <filesystem>
#include <fstream>

#include "support/fixture.hpp"

namespace lapwing::test {
namespace {

using device::GemmKernel;

LAPWING_SUITE(GemmKernels, gpu_devices_in_every_precision());

TEST_P(GemmKernels, OfOurOwnAreExactOnIntegersAtAnyAlignment) {
  const ContextHandle ctx = open_route(GetParam().route);
  device::Context& own = *lapwing_internal_gpu(ctx.get());
  const bool has_tensor_cores = own.tuning.tensor_cores && precision == Precision::d;
  own.tuning.vendor_gemm = false;
  own.tuning.min_large_gemm_side = 1;
  const Rig odd{ctx.get(), precision, true, LAPWING_COL_MAJOR, is_complex(precision) ? 2 : 1, 2};
  for (const GemmKernel by : {GemmKernel::small_tiles, GemmKernel::large_tiles, GemmKernel::tensor_cores}) {
    if (by == GemmKernel::tensor_cores && !has_tensor_cores) continue;
    own.tuning.tensor_cores = by == GemmKernel::tensor_cores;
    own.tuning.large_gemm_kernels.fill(by);
    // Partial tiles, whole ones, more than one band of them, and a depth in slices.
    for (const auto& [m, n, k] :
         {std::array<Index, 3>{141, 71, 19}, {128, 128, 16}, {1700, 133, 1}, {19, 67, 1111}}) {
      const Dense A = draw.small_integers(m, k);
      const Dense B = draw.small_integers(k, n);
      const Dense C = draw.small_integers(m, n);
      for (const std::string ops : {"NN", "CN", "NC", "TT"}) {
        SCOPED_TRACE(text("kernel ", static_cast<int>(by), ", ", ops, ", m = ", m));
        own.counters = {};
        const bool adds = ops != "TT";
        const Dense got = odd.gemm(ops[0], ops[1], -2, apply(ops[0], A), apply(ops[1], B), adds ? 3 : 0,
                                   adds ? C : Dense(m, n, NAN))
                              .value;
        EXPECT_TRUE(got == (adds ? 3 : 0) * C - 2 * (A * B));
        EXPECT_EQ(own.counters.gemms_by(by), 1);
      }
    }
  }
}

LAPWING_SUITE(GemmTuning, (std::vector<Config>{{"opencl"}, {"cuda"}}));

TEST_P(GemmTuning, IsFollowedUntilItsFileIsDamaged) {
  const ScopedCache cache;
  const auto choice = [&] {
    return lapwing_internal_gpu(open_route(GetParam().route).get())->tuning.large_gemm_kernels;
  };
  const auto untuned = choice();
  const ContextHandle ctx = open_route(GetParam().route);
  device::Tuning& tuning = lapwing_internal_gpu(ctx.get())->tuning;
  tuning.vendor_gemm = false;  // so that the winner differs from the default on most devices
  const char* fastest = nullptr;
  ASSERT_EQ(lapwing_tune_products(ctx.get(), 'D', &fastest), LAPWING_SUCCESS) << lapwing_last_error();
  EXPECT_STREQ(fastest,
               tuning.large_gemm_kernels[1] == GemmKernel::small_tiles ? "small tiles" : "large tiles");
  EXPECT_EQ(choice(), tuning.large_gemm_kernels);
  EXPECT_EQ(choice()[0], untuned[0]);
  {
    const ScopedVariable disable("LAPWING_DISABLE", "own-gemm");
    EXPECT_EQ(choice()[1], GemmKernel::vendor);
  }

  for (const auto& file : std::filesystem::directory_iterator(cache.folder / "products"))
    std::ofstream(file.path(), std::ios::app) << "\r\n";
  EXPECT_EQ(choice(), untuned);
}

TEST_P(GemmTuning, SaysWhyItCannotBeDone) {
  EXPECT_EQ(lapwing_tune_products(rig.ctx, 'q', nullptr), LAPWING_INVALID_ARGUMENT);
  EXPECT_TRUE(last_error_has("precision must be"));
  EXPECT_EQ(lapwing_tune_products(rig.ctx, '\0', nullptr), LAPWING_INVALID_ARGUMENT);
  EXPECT_EQ(lapwing_tune_products(shared_route("cpu"), 's', nullptr), LAPWING_NO_DEVICE);
}

}  // namespace
}  // namespace lapwing::test
