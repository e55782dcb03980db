#include <stdexcept>

#include "contender.hpp"

namespace lapwing::bench {
namespace {

void check(lapwing_status status) {
  if (status != LAPWING_SUCCESS) throw std::runtime_error(lapwing_last_error());
}

struct Pointer {
  void* data = nullptr;
  Index ld = 1;
  /// In elements, from one member to the next.
  Index stride = 0;
};
using Pointers = std::array<Pointer, slot::count>;

#define FUNCTIONS_OF(real, complex)                                                             \
  (problem.host_pointers                                                                        \
       ? for_type<T>(lapwing_s##real, lapwing_d##real, lapwing_c##complex, lapwing_z##complex)  \
       : for_type<T>(lapwing_device_s##real, lapwing_device_d##real, lapwing_device_c##complex, \
                     lapwing_device_z##complex))
#define FUNCTION_OF(routine) FUNCTIONS_OF(routine, routine)

template <Scalar T>
lapwing_status call_as(lapwing_context* ctx, const Case& problem, const Arrays& input, const Pointers& p) {
  const auto invoke = [&](auto function, auto... arguments) {
    return function(ctx, LAPWING_COL_MAJOR, arguments..., nullptr);
  };
  const auto at = [&](std::size_t which) { return static_cast<T*>(p[which].data); };
  const Index m = problem.m;
  const Index n = problem.n;
  const Index nrhs = problem.nrhs;
  T* a = at(slot::a);
  T* b = at(slot::b);
  T* tau = at(slot::tau);
  const Index lda = p[slot::a].ld;
  const Index ldb = p[slot::b].ld;
  auto* ipiv = static_cast<Pivot*>(p[slot::ipiv].data);
  auto* s = static_cast<Real<T>*>(p[slot::s].data);
  const char job = problem.vectors ? 'S' : 'N';
  switch (problem.routine) {
    case Routine::getrf:
      return invoke(FUNCTION_OF(getrf), m, n, a, lda, ipiv);
    case Routine::getrs:
      return invoke(FUNCTION_OF(getrs), 'N', n, nrhs, a, lda, ipiv, b, ldb);
    case Routine::gesv:
      return invoke(FUNCTION_OF(gesv), n, nrhs, a, lda, ipiv, b, ldb);
    case Routine::geqrf:
      return invoke(FUNCTION_OF(geqrf), m, n, a, lda, tau);
    case Routine::orgqr:
      return invoke(FUNCTIONS_OF(orgqr, ungqr), m, n, n, a, lda, tau);
    case Routine::ormqr:
      return invoke(FUNCTIONS_OF(ormqr, unmqr), 'L', Complex<T> ? 'C' : 'T', m, nrhs, std::min(m, n), a, lda,
                    tau, at(slot::c), p[slot::c].ld);
    case Routine::gels:
      return invoke(FUNCTION_OF(gels), 'N', m, n, nrhs, a, lda, b, ldb);
    case Routine::gglse:
      return invoke(FUNCTION_OF(gglse), m, n, input[slot::b].rows(), a, lda, b, ldb, at(slot::c), at(slot::d),
                    at(slot::x));
    case Routine::gesvd:
      return invoke(FUNCTION_OF(gesvd), job, job, m, n, a, lda, s, at(slot::u), p[slot::u].ld, at(slot::vt),
                    p[slot::vt].ld);
    case Routine::gelsd:
      return invoke(FUNCTION_OF(gelsd), m, n, nrhs, a, lda, b, ldb, s,
                    static_cast<Real<T>>(gelsd_rcond(problem)), static_cast<Index*>(p[slot::rank].data));
  }
  throw std::logic_error("no such routine");
}

template <Scalar T>
lapwing_status call_batched(lapwing_context* ctx, const Case& problem, const Pointers& p) {
  // Each list stands for an array's arguments.
  const auto invoke = [&](auto function, auto... lists) {
    return std::apply(function, std::tuple_cat(std::tuple{ctx, LAPWING_COL_MAJOR}, lists...,
                                               std::tuple{problem.batch, nullptr}));
  };
  const auto matrix = [&](std::size_t which) {
    return std::tuple{static_cast<T*>(p[which].data), p[which].ld, p[which].stride};
  };
  const auto a = matrix(slot::a);
  const auto b = matrix(slot::b);
  const std::tuple ipiv{static_cast<Pivot*>(p[slot::ipiv].data), p[slot::ipiv].stride};
  const std::tuple tau{static_cast<T*>(p[slot::tau].data), p[slot::tau].stride};
  const std::tuple s{static_cast<Real<T>*>(p[slot::s].data), p[slot::s].stride};
  const Index m = problem.m;
  const Index n = problem.n;
  const Index nrhs = problem.nrhs;
  const char job = problem.vectors ? 'S' : 'N';
  switch (problem.routine) {
    case Routine::getrf:
      return invoke(FUNCTION_OF(getrf_batched), std::tuple{m, n}, a, ipiv);
    case Routine::getrs:
      return invoke(FUNCTION_OF(getrs_batched), std::tuple{'N', n, nrhs}, a, ipiv, b);
    case Routine::gesv:
      return invoke(FUNCTION_OF(gesv_batched), std::tuple{n, nrhs}, a, ipiv, b);
    case Routine::geqrf:
      return invoke(FUNCTION_OF(geqrf_batched), std::tuple{m, n}, a, tau);
    case Routine::gels:
      return invoke(FUNCTION_OF(gels_batched), std::tuple{'N', m, n, nrhs}, a, b);
    case Routine::gesvd:
      return invoke(FUNCTION_OF(gesvd_batched), std::tuple{job, job, m, n}, a, s, matrix(slot::u),
                    matrix(slot::vt));
    default:
      throw std::logic_error("no such batched routine");
  }
}

/// One run. Whether its calls wait is the context's affair.
void call(lapwing_context* ctx, const Case& problem, const Arrays& input, Pointers p) {
  for (Index made = 0; made < problem.calls(); ++made) {
    check(with_type(problem.precision, [&]<Scalar T>(T) {
      return problem.batch > 0 ? call_batched<T>(ctx, problem, p) : call_as<T>(ctx, problem, input, p);
    }));
    for (std::size_t i = 0; i < slot::count; ++i)
      p[i].data =
          static_cast<std::byte*>(p[i].data) + p[i].stride * static_cast<Index>(input[i].element_size());
  }
  if (problem.deferred > 0) check(lapwing_synchronize(ctx, nullptr));
}

class FromHost final : public Contender {
 public:
  FromHost(lapwing_context* ctx, const Case& problem, const Arrays& input)
      : ctx_(ctx), problem_(problem), input_(input), work_(input) {
    for (std::size_t i = 0; i < slot::count; ++i)
      pointers_[i] = {work_[i].data(), work_[i].ld(), work_[i].rows() * work_[i].cols()};
  }

  void reset() override { restore(input_, work_); }
  void run() override { call(ctx_, problem_, input_, pointers_); }
  const Arrays& answer() override { return work_; }

 private:
  lapwing_context* ctx_;
  Case problem_;
  const Arrays& input_;
  Arrays work_;
  Pointers pointers_;
};

class FromDevice final : public Contender {
 public:
  FromDevice(lapwing_context* ctx, const Case& problem, const Arrays& input)
      : ctx_(ctx), problem_(problem), input_(input), fetched_(input) {
    for (std::size_t i = 0; i < slot::count; ++i) {
      if (on_device(i)) allocate(i);
    }
    pointers_[slot::rank].data = fetched_[slot::rank].data();
  }

  void reset() override {
    for (std::size_t i = 0; i < slot::count; ++i) {
      const Array& host = input_[i];
      if (!on_device(i)) continue;
      check(lapwing_upload(ctx_, host.rows(), host.cols() * host.members(), host.element_size(), host.data(),
                           host.ld(), pointers_[i].data, pointers_[i].ld));
    }
    std::copy_n(input_[slot::rank].data(), input_[slot::rank].bytes(), fetched_[slot::rank].data());
  }

  void run() override { call(ctx_, problem_, input_, pointers_); }

  const Arrays& answer() override {
    for (std::size_t i = 0; i < slot::count; ++i) {
      Array& host = fetched_[i];
      if (!on_device(i) || !host.is_result()) continue;
      check(lapwing_download(ctx_, host.rows(), host.cols() * host.members(), host.element_size(),
                             pointers_[i].data, pointers_[i].ld, host.data(), host.ld()));
    }
    return fetched_;
  }

 private:
  void allocate(std::size_t which) {
    const Array& host = input_[which];
    // A batch is packed, as the peers' is.
    const Padding padding = problem_.batch > 0 ? Padding::none : problem_.padding;
    auto& [data, ld, stride] = pointers_[which];
    ld = host.rows();
    if (padding == Padding::odd) ld |= 1;
    if (padding == Padding::to_32) ld += 32 - ld % 32;
    // One more column makes room for the offset.
    const Index offset = padding == Padding::odd ? 1 : 0;
    check(lapwing_device_malloc(ctx_, &data, padding == Padding::lapwing ? &ld : nullptr, ld,
                                host.cols() * host.members() + offset, host.element_size()));
    stride = ld * host.cols();
    owners_[which] = {data, [ctx = ctx_](void* memory) { lapwing_device_free(ctx, memory); }};
    data = static_cast<std::byte*>(data) + offset * static_cast<Index>(host.element_size());
  }

  /// A single result is in host memory in a device call too.
  bool on_device(std::size_t which) const { return input_[which].bytes() > 0 && which != slot::rank; }

  lapwing_context* ctx_;
  Case problem_;
  const Arrays& input_;
  Arrays fetched_;
  Pointers pointers_;
  std::array<std::shared_ptr<void>, slot::count> owners_;
};

}  // namespace

std::unique_ptr<Contender> make_lapwing(lapwing_context* ctx, const Case& problem, const Arrays& input) {
  if (problem.host_pointers) return std::make_unique<FromHost>(ctx, problem, input);
  return std::make_unique<FromDevice>(ctx, problem, input);
}

}  // namespace lapwing::bench
