#include "device/context.hpp"

#include "device/elementwise.hpp"
#include "device/large_products.hpp"

namespace lapwing::device {
namespace {

std::mutex listing;
auto* const all_contexts = new std::list<Context*>;  // they may end after the library's statics

/// For steps after a failure, which is the one to report, and for those with nobody to report to.
void quietly(const auto& step) noexcept {
  try {
    step();
  } catch (const std::exception&) {
    return;
  }
}

void finish_deferred_work(Context& context) noexcept {
  if (context.has_deferred_work) quietly([&] { const Turn waits(context); });
}

}  // namespace

Context::Context(OpenDevice opened, std::size_t memory_limit, Disabled disabled, int cpus)
    : device(std::move(opened.device)), interop(opened.interop), pool(device, memory_limit) {
  tuning.register_leaf = !disabled.clusters;
  tuning.groups_wait = device->info().groups_can_wait && !disabled.waiting;
  tuning.tensor_cores = device->info().has_tensor_cores && !disabled.tensor_cores;
  for (std::size_t p = 0; p < tuning.large_products.size(); ++p)
    tuning.large_products.at(p) = disabled.own_gemm
                                      ? Multiplier::vendor
                                      : choice_for_large_products(device->info(), static_cast<Precision>(p));
  tuning.transfer_threads = std::min<Index>(tuning.transfer_threads, cpus);
  const std::scoped_lock lock(listing);
  all_contexts->push_back(this);
}

Context::~Context() {
  finish_deferred_work(*this);
  const std::scoped_lock lock(listing);
  std::erase(*all_contexts, this);
}

void Context::finish_all() noexcept {
  const std::scoped_lock lock(listing);
  for (Context* context : *all_contexts) finish_deferred_work(*context);
}

bool empty_all_caches() noexcept {
  const std::scoped_lock lock(listing);
  bool released = false;
  for (Context* context : *all_contexts) released = context->pool.trim() || released;
  return released;
}

void Lane::transfer(Direction direction, Matrix<const std::byte> from, Matrix<std::byte> to) {
  if (from.empty()) return;
  if (direction != Direction::within_device && is_large(from)) {
    queue_.synchronize();
    (direction == Direction::to_device ? start_upload(from, to) : start_download(from, to)).wait();
    return;
  }
  const auto run = [&](const std::byte* source, std::byte* target, Index bytes) {
    queue_.transfer(direction, {source, bytes, 1, 0}, {target, bytes, 1, 0});
  };
  if (from.extent() == from.rows * from.cols && to.extent() == from.extent()) {
    run(from.data, to.data, from.extent());
  } else if (std::max(from.ld, to.ld) <= INT32_MAX) {
    queue_.transfer(direction, from, to);
  } else {
    for (Index j = 0; j < from.cols; ++j) run(from.data + j * from.ld, to.data + j * to.ld, from.rows);
  }
}

Delivery Lane::start_upload(Matrix<const std::byte> from, Matrix<std::byte> to, const Marker& after) {
  if (!is_large(from)) {
    transfer(Direction::to_device, from, to);
    return {};
  }
  if (tuning().poison_workspace && !after) queue_.synchronize();
  ++counters().carried_transfers;
  return context_.courier.send(Direction::to_device, from, to, after);
}

Delivery Lane::start_download(Matrix<const std::byte> from, Matrix<std::byte> to) {
  if (from.empty()) return {};
  ++counters().carried_transfers;
  return context_.courier.send(Direction::to_host, from, to, queue_.mark());
}

std::size_t Lane::bytes_of(Index ld, Index cols, std::size_t element_size) {
  Index bytes = 0;
  const bool overflows =
      __builtin_mul_overflow(ld, cols, &bytes) || __builtin_mul_overflow(bytes, element_size, &bytes);
  return static_cast<std::size_t>(overflows ? INT64_MAX : bytes);
}

std::span<std::byte> Lane::take_bytes(std::size_t bytes) {
  const std::span<std::byte> block = context_.pool.take(bytes);
  if (tuning().poison_workspace) {
    const auto words = static_cast<Index>(bytes / sizeof(int));
    fill(*this, {reinterpret_cast<int*>(block.data()), words, 1, words}, -1);
  }
  return block;
}

std::size_t Lane::memory_to_spare() const {
  const DeviceInfo& info = device().info();
  return std::min({tuning().most_spare_bytes, context_.pool.limit() / 4, std::size_t{info.memory} / 16,
                   std::size_t{info.largest_buffer}});
}

void Lane::leave_room_for_driver() {
  if (context_.pool.limit() >= device().info().memory)
    device().release(allocate(device(), memory_to_spare()));
}

void Lane::reserve_products(Precision precision, Index m, Index n, Index k) {
  if (m == 0 || n == 0 || k == 0) return;
  // Products run with less scratch, only more slowly, so it gets a small share of a limit.
  const std::size_t wanted = making_room([&] { return device().product_scratch(precision, m, n, k); });
  const std::size_t bytes = std::min(
      {wanted, context_.pool.limit() / 16, std::size_t{device().info().largest_buffer}, most_scratch_});
  if (bytes > product_scratch_.size()) product_scratch_ = take_bytes(bytes);
}

void Lane::reserve_all_products(Precision precision, Index m, Index n, Index k, std::size_t most_bytes) {
  most_scratch_ = most_bytes;
  reserve_products(precision, m, n, k);
  most_scratch_ = 0;
}

Turn::Entered::Entered(Context& context) : device(*context.device) {
  const auto forget_resources = [&] {
    context.pool.forget();
    context.courier.dismiss();
  };
  device.enter(std::cref(forget_resources));
}

Turn::Turn(Context& context, Ending ending)
    : context_(context),
      lock_(context.turn),
      entered_(context),
      main_(context, context.device->main_queue(), ending == Ending::waits),
      side_(context, context.device->side_queue(), ending == Ending::waits) {
  const std::uint64_t recording = context.device->recording();
  if (recording != 0 && main_.may_wait()) {
    throw Error(LAPWING_UNSUPPORTED,
                "this call waits for the device, so it cannot be captured in a graph. Only deferred calls "
                "can: see lapwing_set_deferred");
  }
  context.pool.begin_call(recording, main_.may_wait());
  context.device->follow_caller(main_.may_wait());
  if (!main_.may_wait()) {
    context.has_deferred_work = true;
    side_.wait_for(main_);
  } else if (context.has_deferred_work.exchange(false)) {
    main_.queue().synchronize();
  }
}

void Turn::hand_back() {
  main_.wait_for(side_);
  context_.device->lead_caller();
  is_handed_back_ = true;
}

Turn::~Turn() {
  context_.courier.abandon();
  if (main_.may_wait()) {
    for (const Lane* lane : {&side_, &main_}) quietly([&] { lane->queue().synchronize(); });
  } else if (!is_handed_back_) {
    quietly([&] { hand_back(); });
  }
  context_.pool.end_call();
}

}  // namespace lapwing::device
