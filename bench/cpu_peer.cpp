// The system's LAPACK, as any program would link it. It is not the library's private copy.
#include <dlfcn.h>

#include <cstring>
#include <stdexcept>

#include "contender.hpp"
#include "device/error.hpp"

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

namespace lapwing::bench {
namespace {

#define FUNCTION_OF(routine)                                                                   \
  for_type<T>(LAPACKE_s##routine##_work, LAPACKE_d##routine##_work, LAPACKE_c##routine##_work, \
              LAPACKE_z##routine##_work)

class CpuPeer final : public Contender {
 public:
  CpuPeer(const Case& problem, const Arrays& input) : problem_(problem), input_(input) {}

  void reset() override { work_ = input_; }

  void run() override {
    const int info = with_type(problem_.precision, [&]<Scalar T>(T) {
      T* a = reinterpret_cast<T*>(work_.a.data());
      T* b = reinterpret_cast<T*>(work_.b.data());
      const int m = as_int(problem_.m);
      const int n = as_int(problem_.n);
      const int nrhs = as_int(problem_.nrhs);
      const int factored =
          problem_.factors() ? FUNCTION_OF(getrf)(LAPACK_COL_MAJOR, m, n, a, m, work_.ipiv.data()) : 0;
      if (factored != 0 || !problem_.solves()) return factored;
      return FUNCTION_OF(getrs)(LAPACK_COL_MAJOR, 'N', n, nrhs, a, n, work_.ipiv.data(), b, n);
    });
    if (info != 0) throw std::runtime_error(text("the system's LAPACK gave info = ", info));
  }

  const Arrays& answer() override { return work_; }

 private:
  Case problem_;
  const Arrays& input_;
  Arrays work_;
};

template <class Result>
auto find(const char* name) {
  return reinterpret_cast<Result (*)()>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace

std::unique_ptr<Contender> make_cpu_peer(const Case& problem, const Arrays& input) {
  return std::make_unique<CpuPeer>(problem, input);
}

std::string describe_cpu_peer() {
  const auto configuration = find<char*>("openblas_get_config");
  if (configuration == nullptr)
    return "the system's LAPACK, which is not OpenBLAS; kernel and threads unknown";
  const std::string words = configuration();
  const std::string kernel = find<char*>("openblas_get_corename")();
  return text(
      "the system's ", words.substr(0, words.find(' ', std::strlen("OpenBLAS "))), ", kernel ", kernel, ", ",
      find<int>("openblas_get_num_threads")(), " threads",
      kernel == "Prescott"
          ? ". That is its slow fallback: set OPENBLAS_CORETYPE to Haswell or SkylakeX for a fair race"
          : "");
}

}  // namespace lapwing::bench
