// Single precision on the BF16 tensor cores must be as accurate as plain arithmetic.
#include "support/fixture.hpp"

namespace lapwing::test {
namespace {

/// `rig` takes the tensor cores for every product that they can serve, and `plain` for none.
class Bf16Test : public ConfigTest {
 protected:
  void SetUp() override {
    ConfigTest::SetUp();
    if (IsSkipped()) return;
    if (!gpu()->tuning.bf16_gemm) GTEST_SKIP() << "this card has no GEMM in BF16 parts";
    forced_ = open_route("cuda");
    const ScopedVariable disable("LAPWING_DISABLE", " BF16 ");
    disabled_ = open_route("cuda");
    plain = rig;
    plain.ctx = disabled_.get();
    rig.ctx = forced_.get();
    gpu()->tuning.bf16_min_gain = 0;
    gpu()->tuning.bf16_min_workspace = 256 << 10;
  }

  void TearDown() override {
    if (IsSkipped()) return;
    EXPECT_GT(gpu()->counters.gemms_by(device::GemmKernel::bf16_parts), 0);
    EXPECT_EQ(lapwing_internal_gpu(plain.ctx)->counters.gemms_by(device::GemmKernel::bf16_parts), 0);
  }

  static Dense product(const Rig& by, const Dense& A, const Dense& B) {
    const MatrixResult made = by.gemm('N', 'N', 1, A, B, 0, Dense(A.rows, B.cols, NAN));
    EXPECT_EQ(made.result, success);
    return made.value;
  }

  static Dense absolute(Dense A) {
    for (Number& x : A.entries) x = std::abs(x);
    return A;
  }

  /// Every entry, in roundoffs of |A| |B|.
  void expect_accurate_product(const Dense& A, const Dense& B) {
    const Dense exact = A * B;
    const Dense sizes = absolute(A) * absolute(B);
    for (const CallKind kind : {CallKind::blocking, CallKind::deferred}) {
      rig.call_kind = kind;
      const Dense error = product(rig, A, B) - exact;
      double worst = 0;
      for (std::size_t e = 0; e < error.entries.size(); ++e)
        worst = max_or_nan(worst, std::abs(error.entries[e]) / sizes.entries[e].real());
      EXPECT_LT(worst / limit.epsilon, 16);
    }
  }

  Rig plain;

 private:
  ContextHandle forced_;
  ContextHandle disabled_;
};

LAPWING_SUITE_OF(Bf16Test, Bf16Gemm, (std::vector<Config>{{"cuda", Precision::s}, {"cuda", Precision::c}}));

TEST_P(Bf16Gemm, IsExactOnSmallIntegersInEveryShapeAndAlignment) {
  const Number alpha(-2, is_complex(precision) ? 1 : 0);
  const Number beta(3, is_complex(precision) ? -1 : 0);
  // Partial and whole tiles, a wide result, over one band of tiles, and a depth in slices.
  for (const auto& [m, n, k] : {std::array<Index, 3>{141, 71, 19},
                                {256, 128, 192},
                                {128, 384, 64},
                                {67, 301, 130},
                                {700, 1100, 5},
                                {128, 128, 2048},
                                {19, 67, 1111}}) {
    const Dense A = draw.small_integers(m, k);
    const Dense B = draw.small_integers(k, n);
    const Dense C = draw.small_integers(m, n);
    const Dense exact = alpha * (A * B);
    for (const bool is_aligned : {true, false}) {
      rig.offset = is_aligned ? 0 : is_complex(precision) ? 2 : 1;
      rig.padding = is_aligned ? 4 : 3;
      for (const std::string ops : {"NN", "CN", "NC", "TT", "CC"}) {
        SCOPED_TRACE(text(ops, ", m = ", m, ", n = ", n, ", offset ", rig.offset));
        const bool adds = ops != "TT";
        const Dense got = rig.gemm(ops[0], ops[1], alpha, apply(ops[0], A), apply(ops[1], B), adds ? beta : 0,
                                   adds ? C : Dense(m, n, NAN))
                              .value;
        EXPECT_TRUE(got == exact - (adds ? -beta : 0) * C);
      }
    }
  }
}

TEST_P(Bf16Gemm, IsExactWithTheIdentityOverTheWholeRange) {
  constexpr Index n = 260;
  // Without the largest entries, no tile is computed again by plain arithmetic.
  for (const int largest : {90, 125}) {
    const Dense A = draw.rounded(ldexp_rows(draw.gaussian(n, n), graded_exponents(n, -149, largest)));
    EXPECT_TRUE(product(rig, A, identity(n)) == A) << largest;
    EXPECT_TRUE(product(rig, identity(n), A) == A) << largest;
  }
}

TEST_P(Bf16Gemm, KeepsTheAccuracyOfTinyAndHugeRowsAndColumns) {
  constexpr Index n = 200;
  const ScaleExponents tiny = graded_exponents(n, -135, 0);
  const ScaleExponents some_tiny = graded_exponents(n, -125, 60);
  const Dense A = draw.gaussian(n, n);
  const Dense B = draw.gaussian(n, n);
  expect_accurate_product(draw.rounded(ldexp_rows(A, tiny)), ldexp(B, 30));
  expect_accurate_product(ldexp(A, 30), draw.rounded(ldexp_columns(B, tiny)));
  // Every term counts here, although its factors are tiny or huge beside their neighbours.
  expect_accurate_product(draw.rounded(ldexp_columns(A, some_tiny)),
                          draw.rounded(ldexp_rows(B, negated(some_tiny))));
  expect_accurate_product(draw.rounded(ldexp_columns(A, tiny)),
                          draw.rounded(ldexp_rows(ldexp(B, -50), negated(tiny))));
  expect_accurate_product(ldexp(A, 48), ldexp(B, 48));
}

TEST_P(Bf16Gemm, KeepsTheAccuracyOfLongSumsOfOneSign) {
  const Dense A = draw.rounded(absolute(draw.gaussian(130, 5000)));
  expect_accurate_product(A, apply('T', A));
  expect_accurate_product(draw.rounded(Dense(130, 5000, 0.1)), draw.rounded(Dense(5000, 130, 0.7)));
}

TEST_P(Bf16Gemm, AtMostDoublesTheBackwardErrorOfAFactorization) {
  constexpr Index n = 1100;
  Dense kernel(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) kernel(i, j) = std::exp(-std::pow(static_cast<double>(i - j) / 20, 2));
  }
  const Dense gaussian = draw.gaussian(n, n);
  const std::map<std::string, Dense> matrices{
      {"gaussian", gaussian},
      {"positive", absolute(gaussian)},
      {"constant", Dense(n, n, 0.1)},
      {"graded",
       ldexp_columns(ldexp_rows(gaussian, graded_exponents(n, 0, -20)), graded_exponents(n, 10, -10))},
      {"kernel", kernel}};
  using Rebuild = Dense (*)(const Rig&, const Dense&);
  const std::map<std::string, Rebuild> factorizations{
      {"lu",
       [](const Rig& by, const Dense& A) {
         const LuResult factors = by.getrf(A);
         return rebuild(factors.LU, factors.ipiv);
       }},
      {"qr",
       [](const Rig& by, const Dense& A) {
         const QrResult factors = by.geqrf(A);
         return lapack_orgqr(factors.QR, factors.tau) * triangle('U', 'N', factors.QR);
       }},
      {"svd", [](const Rig& by, const Dense& A) {
         const SvdResult factors = by.gesvd('S', 'S', A);
         return factors.U * scaled_rows(factors.s, factors.VT);
       }}};

  for (const auto& [kind, unrounded] : matrices) {
    const Dense A = draw.rounded(unrounded);
    for (const auto& [name, rebuilt] : factorizations) {
      gpu()->counters = {};
      const double with_parts = length(rebuilt(rig, A) - A) / length(A) / limit.epsilon;
      const double without = length(rebuilt(plain, A) - A) / length(A) / limit.epsilon;
      EXPECT_GT(gpu()->counters.gemms_by(device::GemmKernel::bf16_parts), 0) << name;
      RecordProperty(text(name, "_", kind), text(with_parts, " against ", without));
      EXPECT_LE(with_parts, std::max(2 * without, 16.0)) << name << " of the " << kind << " matrix";
    }
  }
}

}  // namespace
}  // namespace lapwing::test
