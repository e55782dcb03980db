// The waits between queues, on the back end that runs work in a random legal order.
#include "support/fixture.hpp"
#include "support/shuffled_device.hpp"

namespace lapwing::test {
namespace {

LAPWING_SUITE(Ordering, std::vector<Site>{{"shuffled"}});

TEST_P(Ordering, EveryLegalOrderGivesTheSameBitsAndADroppedWaitDoesNot) {
  const Dense A = draw.gaussian(60, 60);
  const Solved in_order = Rig{shared_route("openclPortable"), precision, true}.getrf(A);
  expect_factors(A, in_order);

  const ContextHandle ctx = open_route("openclPortable");
  Sabotage& sabotage = shuffle_work(*lapwing_internal_gpu(ctx.get()), 2);
  const Rig shuffled{ctx.get(), precision, true};
  const auto ever_differs = [&](Index wait_to_drop) {
    for (int order = 0; order < 40; ++order) {
      sabotage = {.waits_seen = 0, .wait_to_drop = wait_to_drop};
      if (!(shuffled.getrf(A) == in_order)) return true;
    }
    return false;
  };
  EXPECT_FALSE(ever_differs(-1));

  // Two waits a panel: the side's for its columns, and the main's for its factors. Those before the first
  // panel is stored stay, since poisoned pivots would send the swaps out of bounds. The last precedes no
  // work.
  const Index waits = sabotage.waits_seen;
  ASSERT_GE(waits, 10);
  for (Index wait = 3; wait < waits - 1; ++wait)
    EXPECT_TRUE(ever_differs(wait)) << "wait " << wait << " of " << waits;
}

}  // namespace
}  // namespace lapwing::test
