// The way of every routine: checks, the choice of a route, the log, and the report.
#pragma once

#include <functional>

#include "host/arguments.hpp"
#include "host/cpu/route.hpp"
#include "host/gpu_route.hpp"
#include "host/routing.hpp"

namespace lapwing {

/// What all routines take besides LAPACK's own arguments.
struct Entry {
  const char* function;
  Residence residence;
  lapwing_context* ctx;
  lapwing_layout layout;
  Index* info;
};

class Call : public Arguments {
 public:
  Call(const Entry& entry, const Problem& problem)
      : Arguments(entry.layout), entry_(entry), problem_(problem) {}

  /// If the arguments passed, gives `body` the route to run on: a GpuRoute or a cpu::Route.
  template <class Body>
  Outcome run(const Body& body) {
    return dispatch(std::cref(body), std::cref(body));
  }

  const char* route() const { return route_; }
  std::string reason() const { return choice_.explanation() + refusal_; }

 private:
  using OnGpu = std::function<Outcome(GpuRoute&)>;
  using OnCpu = std::function<Outcome(cpu::Route&)>;

  Outcome dispatch(const OnGpu& on_gpu, const OnCpu& on_cpu);
  template <class Route, class Body>
  Outcome run_on(Route& route, const Body& body);
  Outcome run_on_gpu(device::Context& gpu, const OnGpu& body);
  Outcome run_on_cpu(const OnCpu& body);

  const Entry& entry_;
  const Problem& problem_;
  const char* route_ = "";
  bool has_written_ = false;
  Choice choice_{nullptr, "refused"};
  std::string refusal_;  // the GPU's words, if the CPU took over
};

lapwing_status run_call(const Entry& entry, const Problem& problem,
                        const std::function<Outcome(Call&)>& body) noexcept;

/// `body` checks the arguments of a Call and runs it.
template <class Body>
lapwing_status enter(const Entry& entry, const Problem& problem, const Body& body) noexcept {
  return run_call(entry, problem, std::cref(body));
}

}  // namespace lapwing
