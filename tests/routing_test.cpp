// The cost model, on devices that no test machine has, and the saved crossovers.
#include <filesystem>
#include <fstream>

#include "host/cost.hpp"

#include "support/fixture.hpp"

namespace lapwing::test {
namespace {

bool gains(const device::DeviceInfo& gpu, int threads, const char* routine, Sizes sizes) {
  const std::optional<Problem> problem = find_problem(routine, sizes);
  if (!problem) throw std::invalid_argument(routine);
  return gpu_seconds(*problem, threads, gpu) < cpu_seconds(*problem, threads);
}

TEST(CostModel, KeepsSmallAndLightCallsOnTheCpu) {
  for (const int threads : {1, 4, 16, 128}) {
    SCOPED_TRACE(text(threads, " threads"));
    for (const char* routine : {"dgetrf", "zgeqrf", "sgels", "dgesvd", "dgelsd", "dgemm"}) {
      EXPECT_FALSE(gains(best_gpu(), threads, routine, {30, 30, 30})) << routine;
      EXPECT_TRUE(gains(best_gpu(), threads, routine, {12000, 12000, 12000})) << routine;
    }
    EXPECT_FALSE(gains(best_gpu(), threads, "dgetrs", {20000, 1}));
    EXPECT_FALSE(gains(best_gpu(), threads, "dgecon", {500}));
    EXPECT_FALSE(gains(best_gpu(), threads, "dlange", {20000, 20000}));
  }
  EXPECT_FALSE(gains(best_gpu(), 16, "dgesv", {200, 1}));
  EXPECT_TRUE(gains(best_gpu(), 16, "dgesv", {500, 1}));
  EXPECT_FALSE(gains(best_gpu(), 16, "dgesv", {50, 5000}));
  EXPECT_TRUE(gains(best_gpu(), 16, "dgesv", {100, 5000}));
  EXPECT_TRUE(gains(best_gpu(), 16, "sgesv", {5000, 5000}));
  EXPECT_TRUE(gains(best_gpu(), 16, "dgels", {1000000, 64, 1}));
}

TEST(CostModel, KnowsSlowDoublePrecision) {
  device::DeviceInfo consumer = best_gpu();
  consumer.single_rate = 4e12;
  consumer.double_rate = consumer.single_rate / 64;
  consumer.step_seconds = 3e-6;
  EXPECT_TRUE(gains(consumer, 16, "sgetrf", {8000, 8000}));
  EXPECT_FALSE(gains(consumer, 16, "dgetrf", {8000, 8000}));
  EXPECT_TRUE(gains(consumer, 2, "dgetrf", {8000, 8000}));
}

LAPWING_SUITE(Crossovers, (std::vector<Site>{{"opencl"}, {"cuda"}}));

/// That of a new "auto" context.
std::string route_of(const char* routine, Index n) {
  const ContextHandle ctx = open_route("auto");
  const char* route = "";
  EXPECT_EQ(lapwing_host_route(ctx.get(), routine, n, n, 0, &route), LAPWING_SUCCESS);
  return route;
}

TEST_P(Crossovers, AreFollowedUntilTheirFileIsDamaged) {
  const ScopedCache cache;
  const std::string best = route_of("dgetrf", 3000);
  const bool is_autos = best == lapwing_context_device(rig.ctx);
  ASSERT_EQ(lapwing_save_crossover(rig.ctx, " DGETRF", 4000), LAPWING_SUCCESS);
  ASSERT_EQ(lapwing_save_crossover(rig.ctx, "dgeqrf", 0), LAPWING_SUCCESS);
  // They count for the device that they were saved for.
  EXPECT_EQ(route_of("dgetrf", 3900), is_autos ? "cpu" : best);
  EXPECT_EQ(route_of("dgeqrf", 9000), is_autos ? "cpu" : best);
  EXPECT_EQ(route_of("dgetrf", 4100), best);
  EXPECT_EQ(route_of("sgetrf", 3900), best);

  int files = 0;
  for (const auto& file : std::filesystem::directory_iterator(cache.folder / "crossovers")) {
    std::ofstream(file.path(), std::ios::app) << "dgetrf 9000 \"\"\r\n";
    ++files;
  }
  EXPECT_EQ(files, 1);
  EXPECT_EQ(route_of("dgetrf", 3900), best);
}

TEST_P(Crossovers, ThatCannotBeSavedSayWhy) {
  const ScopedVariable cache("LAPWING_CACHE_DIR", "/dev/null/lapwing");
  EXPECT_EQ(lapwing_save_crossover(rig.ctx, "dgetrf", 100), LAPWING_INVALID_ARGUMENT);
  EXPECT_TRUE(last_error_has("LAPWING_CACHE_DIR"));
  EXPECT_EQ(lapwing_save_crossover(rig.ctx, "getrf", 100), LAPWING_INVALID_ARGUMENT);
  EXPECT_TRUE(last_error_has("is unknown"));
  EXPECT_EQ(lapwing_save_crossover(rig.ctx, "dgetrf", -1), LAPWING_INVALID_ARGUMENT);
  EXPECT_TRUE(last_error_has("n = -1"));
  EXPECT_EQ(lapwing_save_crossover(shared_route("cpu"), "dgetrf", 100), LAPWING_NO_DEVICE);
}

}  // namespace
}  // namespace lapwing::test
