// A driver that gets a small LU, QR or SVD wrong is refused.
#include <lapwing/opencl.h>

#include <fstream>

#include "support/batch_rig.hpp"
#include "support/fixture.hpp"
#include "support/forwarding_device.hpp"
#include "support/mixed_calls.hpp"

namespace lapwing::test {
namespace {

/// How a mock driver misbehaves, and what it has seen.
struct MockDriver {
  std::optional<device::Kernel> miscompiled = {};  // this kernel does nothing
  bool has_memory = true;
  int checks = 0;
};

class MiscompiledQueue final : public device::Queue {
 public:
  MiscompiledQueue(Queue& real, const MockDriver& driver) : real_(real), driver_(driver) {}

  void launch(const device::Launch& launch) override {
    if (launch.kernel != driver_.miscompiled) real_.launch(launch);
  }
  void multiply(const device::GemmArguments& product) override { real_.multiply(product); }
  void factor(const device::Leaf& leaf) override { real_.factor(leaf); }
  void transfer(device::Direction direction, Matrix<const std::byte> from, Matrix<std::byte> to) override {
    real_.transfer(direction, from, to);
  }
  void wait_for(Queue& other) override { real_.wait_for(static_cast<MiscompiledQueue&>(other).real_); }
  void synchronize() override { real_.synchronize(); }
  device::Event mark() override { return real_.mark(); }

 private:
  Queue& real_;
  const MockDriver& driver_;
};

class DeviceOfMockDriver final : public ForwardingDevice {
 public:
  DeviceOfMockDriver(std::unique_ptr<Device> real, MockDriver& driver)
      : ForwardingDevice(std::move(real)), driver_(driver) {}

  device::Queue& main_queue() override { return main_; }
  device::Queue& side_queue() override { return side_; }
  void* allocate(std::size_t bytes) override { return driver_.has_memory ? real_->allocate(bytes) : nullptr; }
  std::string check_driver(Precision precision, const std::string& variant,
                           const device::DriverCheck& check) override {
    return real_->check_driver(precision, variant, [&](std::unique_ptr<Device> other) {
      ++driver_.checks;
      return check(std::make_unique<DeviceOfMockDriver>(std::move(other), driver_));
    });
  }

 private:
  MockDriver& driver_;
  MiscompiledQueue main_{real_->main_queue(), driver_};
  MiscompiledQueue side_{real_->side_queue(), driver_};
};

class WithMockDriver : public ConfigTest {
 protected:
  void SetUp() override {
    ConfigTest::SetUp();
    if (IsSkipped()) return;
    ASSERT_TRUE(solves());  // which builds the kernels while the usual cache still has them
    cache = std::make_unique<ScopedCache>();
  }

  /// The rig's calls go to this context from now on.
  void use(ContextHandle opened) {
    ctx = std::move(opened);
    rig.ctx = ctx.get();
    gpu()->device = std::make_unique<DeviceOfMockDriver>(std::move(gpu()->device), driver);
  }
  void use_new_context() { use(open_route("opencl")); }

  bool solves() const {
    return rig.gesv(by_rows({{2, 1}, {4, 6}}), by_rows({{4}, {16}})).X == by_rows({{1}, {2}});
  }
  std::filesystem::path results() const { return cache->folder / "drivers"; }

  static constexpr Result refused{LAPWING_UNSUPPORTED, -1009};
  MockDriver driver;
  std::unique_ptr<ScopedCache> cache;
  ContextHandle ctx;
};

LAPWING_SUITE_OF(WithMockDriver, WrongDriver,
                 (std::vector<Config>{{"opencl", Precision::s},
                                      {"opencl", Precision::d},
                                      {"opencl", Precision::c},
                                      {"opencl", Precision::z}}));

TEST_P(WrongDriver, IsRefusedWhicheverFactorizationItSpoils) {
  using enum device::Kernel;
  for (const auto& [kernel, step] : {std::pair{swap_rows, "LU"}, {split_leaf, "QR"}, {apply_chase, "SVD"}}) {
    std::filesystem::remove_all(results());
    driver.miscompiled = kernel;
    use_new_context();
    EXPECT_EQ(rig.lange('1', identity(2)).first, refused);
    EXPECT_TRUE(last_error_has(text("got a small ", step, " wrong in precision ", letter(precision))));
    EXPECT_TRUE(last_error_has(gpu()->device->info().driver));
  }
}

LAPWING_SUITE_OF(WithMockDriver, DriverCheck, (std::vector<Config>{{"opencl", Precision::s, false}}));

TEST_P(DriverCheck, RefusesEveryFormOfCallAndLeavesItsArrays) {
  driver.miscompiled = device::Kernel::apply_chase;
  use_new_context();
  for (const bool on_device : {false, true}) {
    rig.on_device = on_device;
    for (const MixedCall& call : mixed_calls(precision, 5)) {
      Operands operands(rig, call.input);
      EXPECT_EQ(call.run(rig, operands), refused) << call.name;
      EXPECT_TRUE(operands.untouched()) << call.name;
    }
    const Array a(rig, Dense(2, 4, 1));
    const PivotArray ipiv(rig, 4);
    std::array<Index, 2> info{};
    const Index lda = RawMatrix(a).ld;
    EXPECT_EQ((on_device ? lapwing_device_sgetrf_batched : lapwing_sgetrf_batched)(
                  rig.ctx, rig.layout, 2, 2, static_cast<float*>(RawMatrix(a).data), lda, 2 * lda, ipiv, 2, 2,
                  info.data()),
              LAPWING_UNSUPPORTED);
    EXPECT_EQ(info, (std::array<Index, 2>{-1009, -1009}));
    EXPECT_TRUE(a.untouched() && ipiv.untouched());
  }
  ASSERT_EQ(lapwing_set_deferred(rig.ctx, 1), LAPWING_SUCCESS);
  rig.call_kind = CallKind::queued;
  EXPECT_EQ(rig.getrf(identity(3)).result.status, LAPWING_UNSUPPORTED);

  // Too little memory for the matrix, which would go out of core.
  const ScopedVariable little("LAPWING_MEMORY_LIMIT", "200K");
  rig = {nullptr, precision};
  use_new_context();
  EXPECT_EQ(rig.getrf(identity(260)).result, refused);
  EXPECT_EQ(driver.checks, 1);
}

TEST_P(DriverCheck, RefusesACallersOwnQueue) {
  cl_command_queue queue = nullptr;
  ASSERT_EQ(lapwing_opencl_get_queue(rig.ctx, &queue), LAPWING_SUCCESS);
  lapwing_context* adopted = nullptr;
  ASSERT_EQ(lapwing_opencl_create(&adopted, queue), LAPWING_SUCCESS);
  driver.miscompiled = device::Kernel::swap_rows;
  use(ContextHandle(adopted));
  EXPECT_EQ(rig.getrf(identity(3)).result, refused);
}

TEST_P(DriverCheck, SendsAutoToTheCpu) {
  driver.miscompiled = device::Kernel::apply_chase;
  use_new_context();
  lapwing_internal_pose_as_auto(rig.ctx);
  const Dense A = draw.gaussian(5, 5);
  expect_svd(A, rig.gesvd('A', 'A', A));
  EXPECT_STREQ(lapwing_last_route(), "cpu");
  for (const SvdResult& member : BatchRig{rig}.gesvd('A', 'A', {A, A})) expect_svd(A, member);
  EXPECT_STREQ(lapwing_last_route(), "cpu");
}

TEST_P(DriverCheck, RunsOnceUntilItsFileIsDamagedOrTheKernelsChange) {
  for (int contexts = 0; contexts < 2; ++contexts) {
    use_new_context();
    EXPECT_TRUE(solves() && solves());
  }
  EXPECT_EQ(driver.checks, 1);

  for (const auto& file : std::filesystem::directory_iterator(results()))
    std::ofstream(file.path(), std::ios::app) << "\r\n";
  for (int contexts = 0; contexts < 2; ++contexts) {
    use_new_context();
    EXPECT_TRUE(solves());
  }
  EXPECT_EQ(driver.checks, 2);

  use_new_context();
  device::GemmKernel& products = gpu()->tuning.large_gemm_kernels[0];
  products = products == device::GemmKernel::small_tiles ? device::GemmKernel::large_tiles
                                                         : device::GemmKernel::small_tiles;
  EXPECT_TRUE(solves());
  EXPECT_EQ(driver.checks, 3);
}

TEST_P(DriverCheck, IsTriedAgainAfterItFoundNoMemory) {
  driver.has_memory = false;
  use_new_context();
  EXPECT_EQ(rig.lange('1', identity(2)).first.status, LAPWING_OUT_OF_MEMORY);
  EXPECT_FALSE(std::filesystem::exists(results()));
  driver.has_memory = true;
  EXPECT_TRUE(solves());
  EXPECT_EQ(driver.checks, 2);
}

TEST_P(DriverCheck, TakesNothingFromTheCallersMemoryLimitOrCounters) {
  const ScopedVariable little("LAPWING_MEMORY_LIMIT", "4K");  // less than one matrix of the check
  use_new_context();
  EXPECT_EQ(rig.lange('1', identity(2)), std::pair(success, 1.0));
  const std::size_t with_check = lapwing_last_workspace();
  EXPECT_EQ(driver.checks, 1);
  EXPECT_EQ(gpu()->pool.held(), with_check);
  EXPECT_EQ(gpu()->counters.gemms, (decltype(device::Counters::gemms){}));
  EXPECT_EQ(rig.lange('1', identity(2)), std::pair(success, 1.0));
  EXPECT_EQ(lapwing_last_workspace(), with_check);
}

}  // namespace
}  // namespace lapwing::test
