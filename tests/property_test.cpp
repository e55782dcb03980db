// Relations between calls on seeded random problems. LAPWING_TEST_SEED draws others.
#include "support/draw_case.hpp"
#include "support/fixture.hpp"

namespace lapwing::test {
namespace {

LAPWING_SUITE(Property, every_route_and_precision());

TEST_P(Property, APowerOfTwoScalesUAndChangesNothingElse) {
  Generator random(precision, chosen_seed());
  for (int round = 0; round < 4; ++round) {
    const Dense A = random.gaussian(random.between(1, 70), random.between(1, 70));
    const int shift = static_cast<int>(random.between(-30, 30));
    const Solved plain = rig.getrf(A);
    const Solved scaled = rig.getrf(shifted(A, shift));
    EXPECT_EQ(scaled.ipiv, plain.ipiv);
    EXPECT_EQ(triangle('L', 'U', scaled.LU), triangle('L', 'U', plain.LU));
    EXPECT_EQ(triangle('U', 'N', scaled.LU), shifted(triangle('U', 'N', plain.LU), shift));
  }
}

}  // namespace
}  // namespace lapwing::test
