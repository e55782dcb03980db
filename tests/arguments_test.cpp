#include "support/fixture.hpp"

namespace lapwing::test {
namespace {

constexpr Result invalid_elsewhere{LAPWING_INVALID_ARGUMENT, -1001};
constexpr Index too_large = Index{1} << 31;

std::vector<Site> plain_sites() {
  std::vector<Site> sites = every_site();
  std::erase_if(sites, [](const Site& site) { return !site.has_default_tuning(); });
  return sites;
}

LAPWING_SUITE(Arguments, plain_sites());

TEST_P(Arguments, AreNamedByTheirFortranPosition) {
  const Array matrix(rig, identity(3));
  const Array sides(rig, identity(3));
  const PivotArray p(rig, Swaps{1, 2, 3});
  const Raw a = matrix;
  const Raw b = sides;
  const Raw narrow{a.data, 2};
  const Raw null{nullptr, 3};
  double value = 0;
  const auto expect_positions = [](std::initializer_list<std::pair<Result, Index>> calls) {
    for (const auto& [result, position] : calls) EXPECT_EQ(result, invalid_at(position));
  };
  expect_positions({{rig.getrf(-1, 3, a, p), 1},
                    {rig.getrf(3, too_large, a, p), 2},
                    {rig.getrf(3, 3, null, p), 3},
                    {rig.getrf(3, 3, narrow, p), 4},
                    {rig.getrf(3, 3, {a.data, too_large}, p), 4},
                    {rig.getrf(3, 3, {nullptr, 2}, p), 4},
                    {rig.getrf(3, 3, a, nullptr), 5}});
  expect_positions({{rig.gesv(INT64_MIN, 3, a, p, b), 1},
                    {rig.gesv(3, -1, a, p, b), 2},
                    {rig.gesv(3, 3, null, p, b), 3},
                    {rig.gesv(3, 3, narrow, p, b), 4},
                    {rig.gesv(3, 3, a, nullptr, b), 5},
                    {rig.gesv(3, 3, a, p, null), 6},
                    {rig.gesv(3, 3, a, p, narrow), 7}});
  expect_positions({{rig.getrs('X', 3, 3, a, p, b), 1},
                    {rig.getrs('N', -1, 3, a, p, b), 2},
                    {rig.getrs('N', 3, -1, a, p, b), 3},
                    {rig.getrs('N', 3, 3, null, p, b), 4},
                    {rig.getrs('N', 3, 3, narrow, p, b), 5},
                    {rig.getrs('N', 3, 3, a, nullptr, b), 6},
                    {rig.getrs('N', 3, 3, a, p, null), 7},
                    {rig.getrs('N', 3, 3, a, p, narrow), 8}});
  expect_positions({{rig.trtrs('\0', 'N', 'N', 3, 3, a, b), 1},
                    {rig.trtrs('U', 'U', 'N', 3, 3, a, b), 2},
                    {rig.trtrs('U', 'N', 'T', 3, 3, a, b), 3},
                    {rig.trtrs('U', 'N', 'N', -1, 3, a, b), 4},
                    {rig.trtrs('U', 'N', 'N', 3, -1, a, b), 5},
                    {rig.trtrs('U', 'N', 'N', 3, 3, null, b), 6},
                    {rig.trtrs('U', 'N', 'N', 3, 3, narrow, b), 7},
                    {rig.trtrs('U', 'N', 'N', 3, 3, a, null), 8},
                    {rig.trtrs('U', 'N', 'N', 3, 3, a, narrow), 9}});
  expect_positions({{rig.gemm('x', 'N', 3, 3, 3, 1, a, a, 1, b), 1},
                    {rig.gemm('N', 'x', 3, 3, 3, 1, a, a, 1, b), 2},
                    {rig.gemm('N', 'N', -1, 3, 3, 1, a, a, 1, b), 3},
                    {rig.gemm('N', 'N', 3, -1, 3, 1, a, a, 1, b), 4},
                    {rig.gemm('N', 'N', 3, 3, -1, 1, a, a, 1, b), 5},
                    {rig.gemm('N', 'N', 3, 3, 3, 1, null, a, 1, b), 7},
                    {rig.gemm('N', 'N', 3, 3, 3, 1, narrow, a, 1, b), 8},
                    {rig.gemm('N', 'N', 3, 3, 3, 1, a, null, 1, b), 9},
                    {rig.gemm('N', 'N', 3, 3, 3, 1, a, narrow, 1, b), 10},
                    {rig.gemm('N', 'N', 3, 3, 3, 1, a, a, 1, null), 12},
                    {rig.gemm('N', 'N', 3, 3, 3, 1, a, a, 1, narrow), 13}});
  expect_positions({{rig.lange('2', 3, 3, a, &value), 1},
                    {rig.lange('M', -1, 3, a, &value), 2},
                    {rig.lange('M', 3, -1, a, &value), 3},
                    {rig.lange('M', 3, 3, null, &value), 4},
                    {rig.lange('M', 3, 3, narrow, &value), 5}});
  EXPECT_EQ(rig.lange('M', 3, 3, a, nullptr), invalid_elsewhere);
  EXPECT_TRUE(matrix.untouched() && sides.untouched() && p.untouched());
}

TEST_P(Arguments, MessagesNameTheArgumentAndItsValue) {
  const Array matrix(rig, identity(3));
  const PivotArray p(rig, 3);
  const Raw a = matrix;
  rig.getrf(3, 3, {a.data, 2}, p);
  EXPECT_TRUE(last_error_has(text(letter(precision), "getrf: lda = 2 must be from 3")));
  EXPECT_STREQ(lapwing_last_route(), "");
  rig.getrs('q', 3, 3, a, p, a);
  EXPECT_TRUE(last_error_has("trans = 'q'"));
  EXPECT_EQ(rig.getrf(3, 3, {static_cast<char*>(a.data) + 1, 3}, p), invalid_at(3));
  EXPECT_TRUE(last_error_has("not aligned"));
  EXPECT_EQ(rig.getrf(INT32_MAX, INT32_MAX, {a.data, INT32_MAX}, p), invalid_at(3));

  Rig confused = rig;
  confused.layout = static_cast<lapwing_layout>(0);
  EXPECT_EQ(confused.getrf(3, 3, a, p), invalid_elsewhere);
  EXPECT_TRUE(last_error_has("layout = 0"));
}

TEST_P(Arguments, APointerOfTheWrongKindIsRefused) {
  if (gpu() == nullptr) GTEST_SKIP() << "the CPU has one kind of memory";
  Rig other = rig;
  other.on_device = !rig.on_device;
  const Array right(rig, identity(3));
  const Array wrong(other, identity(3));
  const PivotArray right_pivots(rig, 3);
  const PivotArray wrong_pivots(other, 3);
  EXPECT_EQ(rig.getrf(3, 3, wrong, right_pivots), invalid_at(3));
  EXPECT_EQ(rig.getrf(3, 3, right, wrong_pivots), invalid_at(5));
  EXPECT_EQ(rig.gesv(3, 3, right, right_pivots, wrong), invalid_at(6));
  if (!rig.on_device) {
    for (const bool device_call : {false, true}) {
      EXPECT_EQ((Rig{shared_route("cpu"), precision, device_call}.getrf(3, 3, wrong, right_pivots)),
                invalid_at(3));
    }
  }
  EXPECT_TRUE(right.untouched() && wrong.untouched());
}

LAPWING_SUITE(InfoOnADevice, (std::vector<Site>{{"opencl", Precision::s}, {"cuda", Precision::s}}));

TEST_P(InfoOnADevice, IsRefused) {
  const Array a(rig, identity(4));
  const PivotArray ipiv(rig, 4);
  const Raw raw = a;
  EXPECT_EQ(lapwing_device_sgetrf(rig.ctx, LAPWING_COL_MAJOR, 4, 4, static_cast<float*>(raw.data), raw.ld,
                                  ipiv, static_cast<Index*>(raw.data)),
            LAPWING_INVALID_ARGUMENT);
  EXPECT_TRUE(last_error_has("info = "));
  EXPECT_TRUE(a.untouched());
}

TEST(Info, MayBeNull) {
  double a = 4;
  double b = 2;
  Pivot ipiv = 0;
  EXPECT_EQ(lapwing_dgesv(shared_route("cpu"), LAPWING_COL_MAJOR, 1, 1, &a, 1, &ipiv, &b, 1, nullptr),
            LAPWING_SUCCESS);
  EXPECT_EQ(b, 0.5);
  EXPECT_EQ(lapwing_dgesv(shared_route("cpu"), LAPWING_COL_MAJOR, -1, 1, &a, 1, &ipiv, &b, 1, nullptr),
            LAPWING_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace lapwing::test
