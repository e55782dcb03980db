#include "host/call.hpp"

#include <chrono>
#include <cstdio>
#include <iomanip>

#include "host/cpu/library.hpp"
#include "host/quiet_arithmetic.hpp"
#include "platform/platform.hpp"

namespace lapwing {
namespace {

using Clock = std::chrono::steady_clock;

void write_log(const Entry& entry, const Problem& problem, const Call& call, const Outcome& outcome,
               Clock::duration time) {
  std::string line = text("lapwing: ", problem.routine.name_in(problem.precision));
  for (std::size_t i = 0; i < problem.sizes.size() && problem.routine.size_names[i] != nullptr; ++i) {
    line += text(" ", problem.routine.size_names[i], "=", problem.sizes[i]);
  }
  line += text(" route=", *call.route() != '\0' ? call.route() : "none", " time=", std::fixed,
               std::setprecision(3), std::chrono::duration<double, std::milli>(time).count(),
               "ms reason=", std::quoted(call.reason()),
               " pointers=", entry.residence == Residence::host ? "host" : "device",
               " workspace=", lapwing_last_workspace(),
               " status=", std::quoted(lapwing_status_string(outcome.status)), "\n");
  std::fputs(line.c_str(), stderr);
}

bool is_failure_of_system(lapwing_status status) {
  return status == LAPWING_OUT_OF_MEMORY || status == LAPWING_NO_DEVICE || status == LAPWING_DEVICE_ERROR;
}

}  // namespace

/// Once the caller's arrays have changed, OUT_OF_MEMORY would promise too much.
template <class Route, class Body>
Outcome Call::run_on(Route& route, const Body& body) {
  Outcome outcome = attempt([&] {
    Outcome result = body(route);
    route.finish();
    return result;
  });
  has_written_ = route.has_written;
  if (outcome.status == LAPWING_OUT_OF_MEMORY && has_written_) outcome.status = LAPWING_DEVICE_ERROR;
  return outcome;
}

Outcome Call::dispatch(const OnGpu& on_gpu, const OnCpu& on_cpu) {
  if (failure().failed()) return failure();
  lapwing_context& ctx = lapwing_context::resolve(entry_.ctx);
  const bool on_device = entry_.residence == Residence::device;
  if (!on_device || ctx.gpu() == nullptr) {
    for (const Extent& extent : extents()) {
      if (Outcome outcome = extent.check_on_host(on_device); outcome.failed()) return outcome;
    }
  }
  choice_ = choose_route(ctx, entry_.residence, problem_);
  if (choice_.gpu != nullptr) {
    Outcome outcome = attempt([&] { return run_on_gpu(*choice_.gpu, on_gpu); });
    if (!is_failure_of_system(outcome.status) || has_written_ || on_device || !ctx.automatic())
      return outcome;
    choice_ = {nullptr, "the GPU cannot take it: "};
    refusal_ = std::move(outcome.message);
  }
  return run_on_cpu(on_cpu);
}

Outcome Call::run_on_gpu(device::Context& gpu, const OnGpu& body) {
  const device::DeviceInfo& info = gpu.device->info();
  route_ = info.id.c_str();
  if (is_double(problem_.precision) && !info.has_double) {
    return {LAPWING_UNSUPPORTED,
            text(info.id, " (", info.name, ") has no double precision. Use single precision, or \"cpu\"")};
  }
  device::Turn turn(gpu);
  if (entry_.residence == Residence::device) {
    for (const Extent& extent : extents()) {
      if (Outcome outcome = extent.check_on_device(*gpu.device); outcome.failed()) return outcome;
    }
  }
  const device::Step step(turn.main(), entry_.function);
  GpuRoute route(turn, entry_.residence);
  Outcome outcome = run_on(route, body);
  set_last_workspace(gpu.pool.taken());
  return outcome;
}

Outcome Call::run_on_cpu(const OnCpu& body) {
  set_last_workspace(0);
  route_ = "cpu";
  Outcome outcome;
  const auto work = [&] {
    cpu::Route route;
    outcome = run_on(route, body);
  };
  // The sizes alone do not tell of all the vectors of an SVD.
  cpu::pass_gate(std::max(problem_.work().entries, entries_of_largest_array()), std::cref(work));
  return outcome;
}

lapwing_status run_call(const Entry& entry, const Problem& problem,
                        const std::function<Outcome(Call&)>& body) noexcept {
  const QuietArithmetic quiet;
  set_last_route("");
  set_last_workspace(0);
  const bool info_on_device = entry.info != nullptr && platform::is_device_memory(entry.info);
  const Outcome outcome = attempt([&] {
    if (info_on_device)
      return invalid("info = ", entry.info, " must point to host memory, also in a device call");
    const Clock::time_point start = logging() ? Clock::now() : Clock::time_point{};
    Call call(entry, problem);
    Outcome result = attempt([&] { return body(call); });
    set_last_route(call.route());
    if (logging()) {
      // A line that cannot be written does not change what the call did.
      attempt([&] {
        write_log(entry, problem, call, result, Clock::now() - start);
        return Outcome{};
      });
    }
    return result;
  });
  return report(entry.function, outcome, info_on_device ? nullptr : entry.info);
}

}  // namespace lapwing
