#include "support/shuffled_device.hpp"

#include <deque>
#include <functional>
#include <random>

namespace lapwing::test {
namespace {

using namespace device;

struct Schedule {
  Queue& real;
  DeviceInfo info;
  std::mt19937 random;
  Sabotage sabotage;
};

class HeldQueue final : public Queue {
 public:
  explicit HeldQueue(Schedule& schedule) : schedule_(schedule) {}

  void pair_with(HeldQueue& other) {
    other_ = &other;
    other.other_ = this;
  }

  void launch(const Launch& launch) override {
    if (is_double(launch.precision) && !schedule_.info.has_double)
      throw std::logic_error("no double precision");
    hold([launch](Queue& real) { real.launch(launch); });
  }
  void multiply(const Product& product) override {
    hold([product](Queue& real) { real.multiply(product); });
  }
  void factor(const Leaf& leaf) override {
    hold([leaf](Queue& real) { real.factor(leaf); });
  }

  void transfer(Direction direction, Matrix<const std::byte> from, Matrix<std::byte> to) override {
    hold([=](Queue& real) { real.transfer(direction, from, to); });
    if (direction != Direction::within_device) synchronize();
  }

  void wait_for(Queue& /*other*/) override {
    if (schedule_.sabotage.waits_seen++ == schedule_.sabotage.wait_to_drop) return;
    held_.push_back({[](Queue&) {}, other_->done_ + other_->held_.size()});
  }

  void synchronize() override {
    // An even coin would seldom let one queue get far ahead, and that is when races show.
    constexpr std::array biases{0.0, 0.1, 0.5, 0.9, 1.0};
    std::bernoulli_distribution others_turn(biases.at(schedule_.random() % biases.size()));
    while (!held_.empty()) {
      const bool other_goes = !ready() || (other_->ready() && others_turn(schedule_.random));
      (other_goes ? other_ : this)->run_next();
    }
    schedule_.real.synchronize();
  }

  Marker mark() override {
    synchronize();
    return {};
  }

 private:
  struct Step {
    std::function<void(Queue&)> run;
    std::size_t after_others = 0;  // how many steps of the other queue must be done
  };

  void hold(std::function<void(Queue&)> run) { held_.push_back({std::move(run)}); }
  bool ready() const { return !held_.empty() && held_.front().after_others <= other_->done_; }
  void run_next() {
    const Step step = std::move(held_.front());
    held_.pop_front();
    ++done_;
    step.run(schedule_.real);
  }

  Schedule& schedule_;
  HeldQueue* other_ = nullptr;
  std::deque<Step> held_;
  std::size_t done_ = 0;
};

class ShuffledDevice final : public Device {
 public:
  ShuffledDevice(std::unique_ptr<Device> real, const DeviceInfo& info, unsigned seed)
      : real_(std::move(real)), schedule_{real_->main_queue(), info, std::mt19937(seed), {}} {
    main_.pair_with(side_);
  }

  const DeviceInfo& info() const override { return schedule_.info; }
  void enter() override { real_->enter(); }
  void leave() noexcept override { real_->leave(); }
  Queue& main_queue() override { return main_; }
  Queue& side_queue() override { return side_; }
  void* allocate(std::size_t bytes) override {
    return bytes > info().largest_buffer ? nullptr : real_->allocate(bytes);
  }
  void release(void* memory) noexcept override { real_->release(memory); }
  bool can_address(const void* memory, std::size_t bytes) override {
    return real_->can_address(memory, bytes);
  }
  std::unique_ptr<Port> open_port(std::size_t bytes) override { return real_->open_port(bytes); }
  std::size_t product_scratch(Precision precision, Index m, Index n, Index k) override {
    return real_->product_scratch(precision, m, n, k);
  }
  bool can_multiply(const Product& product) override { return real_->can_multiply(product); }
  bool serves_thin_products() const override { return real_->serves_thin_products(); }

  Sabotage& sabotage() { return schedule_.sabotage; }

 private:
  std::unique_ptr<Device> real_;
  Schedule schedule_;
  HeldQueue main_{schedule_};
  HeldQueue side_{schedule_};
};

}  // namespace

Sabotage& shuffle_work(device::Context& context, unsigned seed, void (*change)(device::DeviceInfo&)) {
  DeviceInfo info = context.device->info();
  if (change != nullptr) change(info);
  auto shuffled = std::make_unique<ShuffledDevice>(std::move(context.device), info, seed);
  Sabotage& sabotage = shuffled->sabotage();
  context.device = std::move(shuffled);
  return sabotage;
}

}  // namespace lapwing::test
