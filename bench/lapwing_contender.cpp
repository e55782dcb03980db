#include <stdexcept>

#include "contender.hpp"

namespace lapwing::bench {
namespace {

void check(lapwing_status status) {
  if (status != LAPWING_SUCCESS) throw std::runtime_error(lapwing_last_error());
}

struct Pointers {
  void* a;
  Index lda;
  Pivot* ipiv;
  void* b;
  Index ldb;
};

#define FUNCTION_OF(routine)                                                                          \
  (problem.host_pointers                                                                              \
       ? for_type<T>(lapwing_s##routine, lapwing_d##routine, lapwing_c##routine, lapwing_z##routine)  \
       : for_type<T>(lapwing_device_s##routine, lapwing_device_d##routine, lapwing_device_c##routine, \
                     lapwing_device_z##routine))

void call(lapwing_context* ctx, const Case& problem, Pointers p) {
  check(with_type(problem.precision, [&]<Scalar T>(T) {
    T* a = static_cast<T*>(p.a);
    T* b = static_cast<T*>(p.b);
    const lapwing_layout layout = LAPWING_COL_MAJOR;
    if (!problem.solves())
      return FUNCTION_OF(getrf)(ctx, layout, problem.m, problem.n, a, p.lda, p.ipiv, nullptr);
    if (problem.factors())
      return FUNCTION_OF(gesv)(ctx, layout, problem.n, problem.nrhs, a, p.lda, p.ipiv, b, p.ldb, nullptr);
    return FUNCTION_OF(getrs)(ctx, layout, 'N', problem.n, problem.nrhs, a, p.lda, p.ipiv, b, p.ldb, nullptr);
  }));
}

class FromHost final : public Contender {
 public:
  FromHost(lapwing_context* ctx, const Case& problem, const Arrays& input)
      : ctx_(ctx), problem_(problem), input_(input) {}

  void reset() override { work_ = input_; }
  void run() override {
    call(ctx_, problem_, {work_.a.data(), problem_.m, work_.ipiv.data(), work_.b.data(), problem_.n});
  }
  const Arrays& answer() override { return work_; }

 private:
  lapwing_context* ctx_;
  Case problem_;
  const Arrays& input_;
  Arrays work_;
};

class DeviceMatrix {
 public:
  DeviceMatrix(lapwing_context* ctx, Index rows, Index cols, std::size_t element_size)
      : ctx_(ctx), rows_(rows), cols_(cols), size_(element_size) {
    check(lapwing_device_malloc(ctx, &data, &ld, rows, cols, element_size));
  }
  DeviceMatrix(const DeviceMatrix&) = delete;
  DeviceMatrix& operator=(const DeviceMatrix&) = delete;
  ~DeviceMatrix() { lapwing_device_free(ctx_, data); }

  void upload(const void* host) { check(lapwing_upload(ctx_, rows_, cols_, size_, host, rows_, data, ld)); }
  void download(void* host) const {
    check(lapwing_download(ctx_, rows_, cols_, size_, data, ld, host, rows_));
  }

  void* data = nullptr;
  Index ld = 0;

 private:
  lapwing_context* ctx_;
  Index rows_;
  Index cols_;
  std::size_t size_;
};

class FromDevice final : public Contender {
 public:
  FromDevice(lapwing_context* ctx, const Case& problem, const Arrays& input)
      : ctx_(ctx),
        problem_(problem),
        input_(input),
        fetched_(input),
        a_(ctx, problem.m, problem.n, element_size(problem.precision)),
        b_(ctx, problem.n, problem.nrhs, element_size(problem.precision)),
        ipiv_(ctx, std::ssize(input.ipiv), 1, sizeof(Pivot)) {}

  void reset() override {
    a_.upload(input_.a.data());
    b_.upload(input_.b.data());
    ipiv_.upload(input_.ipiv.data());
  }
  void run() override {
    call(ctx_, problem_, {a_.data, a_.ld, static_cast<Pivot*>(ipiv_.data), b_.data, b_.ld});
  }
  const Arrays& answer() override {
    a_.download(fetched_.a.data());
    b_.download(fetched_.b.data());
    ipiv_.download(fetched_.ipiv.data());
    return fetched_;
  }

 private:
  lapwing_context* ctx_;
  Case problem_;
  const Arrays& input_;
  Arrays fetched_;
  DeviceMatrix a_;
  DeviceMatrix b_;
  DeviceMatrix ipiv_;
};

}  // namespace

std::unique_ptr<Contender> make_lapwing(lapwing_context* ctx, const Case& problem, const Arrays& input) {
  if (problem.host_pointers) return std::make_unique<FromHost>(ctx, problem, input);
  return std::make_unique<FromDevice>(ctx, problem, input);
}

}  // namespace lapwing::bench
