// cuSOLVER, by its 64-bit interface where it has one. From host pointers, it is timed with cudaMemcpy in and
// out.
#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "batched_peer.hpp"
#include "cuda_calls.hpp"

namespace lapwing::bench {
namespace {

#define FUNCTION_OF(real, complex) \
  for_type<T>(cusolverDnS##real, cusolverDnD##real, cusolverDnC##complex, cusolverDnZ##complex)

enum class Svd { gesvd, gesvdp };

/// A routine is a list of steps. Each says beforehand how much scratch memory it needs, and all share it.
template <Scalar T>
class Cusolver final : public Contender {
 public:
  Cusolver(const Case& problem, const Arrays& input, Svd svd)
      : problem_(problem),
        svd_(svd),
        input_(input),
        work_(input),
        m_(as_int(problem.m)),
        n_(as_int(problem.n)),
        k_(std::min(m_, n_)),
        nrhs_(as_int(problem.nrhs)),
        pivots_(static_cast<std::size_t>(input[slot::ipiv].rows())),
        info_(allocate(sizeof(int))) {
    for (std::size_t i = 0; i < slot::count; ++i) buffers_[i] = allocate(device_bytes(i));
    check(cudaMemset(info(), 0, sizeof(int)));
    cusolverDnHandle_t solver = nullptr;
    check(cusolverDnCreate(&solver));
    solver_.reset(solver);
    cusolverDnParams_t params = nullptr;
    check(cusolverDnCreateParams(&params));
    params_.reset(params);
    plan();
    scratch_ = allocate(scratch_bytes_);
  }

  void reset() override {
    if (problem_.host_pointers) restore(input_, work_);
    // Outputs too, or the last run's answer could pass for this one's.
    for (std::size_t i = 0; i < slot::count; ++i) {
      if (!problem_.host_pointers || !input_[i].is_read()) send(input_, i);
    }
    check(cudaDeviceSynchronize());
  }

  void run() override {
    for (std::size_t i = 0; i < slot::count; ++i) {
      if (problem_.host_pointers && input_[i].is_read()) send(work_, i);
    }
    for (const auto& step : steps_) step();
    check(cudaDeviceSynchronize());
    if (problem_.host_pointers) fetch();
  }

  const Arrays& answer() override {
    int code = 0;
    copy(&code, info(), sizeof code, cudaMemcpyDeviceToHost);
    if (code != 0) throw std::runtime_error(text("it gave info = ", code));
    if (!problem_.host_pointers) fetch();
    if (svd_ == Svd::gesvdp && problem_.vectors) turn_v_into_vt();
    return work_;
  }

 private:
  using Element = CudaScalar<T>;
  static constexpr cudaDataType type = for_type<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
  static constexpr cudaDataType real_type = is_double(precision_of<T>) ? CUDA_R_64F : CUDA_R_32F;

  void plan() {
    switch (problem_.routine) {
      case Routine::getrf:
        return add_getrf();
      case Routine::getrs:
        return add_getrs();
      case Routine::gesv:
        add_getrf();
        return add_getrs();
      case Routine::geqrf:
        return add_geqrf();
      case Routine::orgqr:
        return add_orgqr();
      case Routine::ormqr:
        return add_ormqr(at(slot::c));
      case Routine::gels:
        // cuSOLVER's own gels is another method: it refines a solution, and returns no factors.
        buffers_[slot::tau] = allocate(static_cast<std::size_t>(k_) * sizeof(T));
        add_geqrf();
        add_ormqr(at(slot::b));
        return add_trsm();
      case Routine::gesvd:
        // cuSOLVER does not promise to leave them alone when it computes no vectors.
        if (!problem_.vectors) {
          buffers_[slot::u] = allocate(static_cast<std::size_t>(problem_.m * k_) * sizeof(T));
          buffers_[slot::vt] = allocate(static_cast<std::size_t>(problem_.n * k_) * sizeof(T));
        }
        return svd_ == Svd::gesvdp ? add_gesvdp() : add_gesvd();
      case Routine::gglse:
      case Routine::gelsd:
        break;
    }
    throw std::logic_error("no such routine");
  }

  void add_getrf() {
    std::size_t bytes = 0;
    std::size_t host_bytes = 0;
    check(cusolverDnXgetrf_bufferSize(solver_.get(), params_.get(), m_, n_, type, at(slot::a), m_, type,
                                      &bytes, &host_bytes));
    need(bytes, host_bytes);
    steps_.emplace_back([=, this] {
      check(cusolverDnXgetrf(solver_.get(), params_.get(), m_, n_, type, at(slot::a), m_,
                             at<Index>(slot::ipiv), type, scratch(), bytes, host_scratch_.data(), host_bytes,
                             info()));
    });
  }

  void add_getrs() {
    steps_.emplace_back([this] {
      check(cusolverDnXgetrs(solver_.get(), params_.get(), CUBLAS_OP_N, n_, nrhs_, type, at(slot::a), n_,
                             at<Index>(slot::ipiv), type, at(slot::b), n_, info()));
    });
  }

  void add_geqrf() {
    std::size_t bytes = 0;
    std::size_t host_bytes = 0;
    check(cusolverDnXgeqrf_bufferSize(solver_.get(), params_.get(), m_, n_, type, at(slot::a), m_, type,
                                      at(slot::tau), type, &bytes, &host_bytes));
    need(bytes, host_bytes);
    steps_.emplace_back([=, this] {
      check(cusolverDnXgeqrf(solver_.get(), params_.get(), m_, n_, type, at(slot::a), m_, type, at(slot::tau),
                             type, scratch(), bytes, host_scratch_.data(), host_bytes, info()));
    });
  }

  void add_orgqr() {
    int lwork = 0;
    check(FUNCTION_OF(orgqr_bufferSize, ungqr_bufferSize)(solver_.get(), m_, n_, k_, at(slot::a), m_,
                                                          at(slot::tau), &lwork));
    need_elements(lwork);
    steps_.emplace_back([=, this] {
      check(FUNCTION_OF(orgqr, ungqr)(solver_.get(), m_, n_, k_, at(slot::a), m_, at(slot::tau), scratch(),
                                      lwork, info()));
    });
  }

  void add_ormqr(Element* c) {
    const cublasOperation_t adjoint = Complex<T> ? CUBLAS_OP_C : CUBLAS_OP_T;
    int lwork = 0;
    check(FUNCTION_OF(ormqr_bufferSize, unmqr_bufferSize)(solver_.get(), CUBLAS_SIDE_LEFT, adjoint, m_, nrhs_,
                                                          k_, at(slot::a), m_, at(slot::tau), c, m_, &lwork));
    need_elements(lwork);
    steps_.emplace_back([=, this] {
      check(FUNCTION_OF(ormqr, unmqr)(solver_.get(), CUBLAS_SIDE_LEFT, adjoint, m_, nrhs_, k_, at(slot::a),
                                      m_, at(slot::tau), c, m_, scratch(), lwork, info()));
    });
  }

  /// On the default stream, as cuSOLVER is.
  void add_trsm() {
    cublasHandle_t blas = nullptr;
    check(cublasCreate(&blas));
    blas_.reset(blas);
    steps_.emplace_back([this] {
      const Element one = for_type<T>(1.0F, 1.0, cuComplex{1, 0}, cuDoubleComplex{1, 0});
      check(for_type<T>(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm)(
          blas_.get(), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n_, nrhs_,
          &one, at(slot::a), m_, at(slot::b), m_));
    });
  }

  void add_gesvd() {
    const signed char job = problem_.vectors ? 'S' : 'N';
    std::size_t bytes = 0;
    std::size_t host_bytes = 0;
    check(cusolverDnXgesvd_bufferSize(solver_.get(), params_.get(), job, job, m_, n_, type, at(slot::a), m_,
                                      real_type, at<void>(slot::s), type, at(slot::u), m_, type, at(slot::vt),
                                      k_, type, &bytes, &host_bytes));
    need(bytes, host_bytes);
    steps_.emplace_back([=, this] {
      check(cusolverDnXgesvd(solver_.get(), params_.get(), job, job, m_, n_, type, at(slot::a), m_, real_type,
                             at<void>(slot::s), type, at(slot::u), m_, type, at(slot::vt), k_, type,
                             scratch(), bytes, host_scratch_.data(), host_bytes, info()));
    });
  }

  /// It leaves V, n x k, in VT's memory.
  void add_gesvdp() {
    const cusolverEigMode_t job = problem_.vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    const int thin = 1;
    std::size_t bytes = 0;
    std::size_t host_bytes = 0;
    check(cusolverDnXgesvdp_bufferSize(solver_.get(), params_.get(), job, thin, m_, n_, type, at(slot::a), m_,
                                       real_type, at<void>(slot::s), type, at(slot::u), m_, type,
                                       at(slot::vt), n_, type, &bytes, &host_bytes));
    need(bytes, host_bytes);
    steps_.emplace_back([=, this] {
      double perturbation = 0;  // the check excuses none
      check(cusolverDnXgesvdp(solver_.get(), params_.get(), job, thin, m_, n_, type, at(slot::a), m_,
                              real_type, at<void>(slot::s), type, at(slot::u), m_, type, at(slot::vt), n_,
                              type, scratch(), bytes, host_scratch_.data(), host_bytes, info(),
                              &perturbation));
    });
  }

  /// Not timed, as V serves a caller as well as VT does.
  void turn_v_into_vt() {
    const Array fetched = work_[slot::vt];
    const T* v = fetched.data<T>();
    T* vt = work_[slot::vt].template data<T>();
    in_parallel(n_, 32, [&](Index begin, Index end) {
      for (Index i = 0; i < k_; ++i) {
        for (Index j = begin; j < end; ++j) vt[i + j * k_] = conjugate(v[j + i * n_]);
      }
    });
  }

  void need(std::size_t bytes, std::size_t host_bytes) {
    scratch_bytes_ = std::max(scratch_bytes_, bytes);
    host_scratch_.resize(std::max(host_scratch_.size(), host_bytes));
  }

  void need_elements(int count) {
    if (count < 0) throw std::runtime_error("the size of its workspace overflows 32 bits");
    need(static_cast<std::size_t>(count) * sizeof(T), 0);
  }

  template <class Pointee = Element>
  Pointee* at(std::size_t which) const {
    return static_cast<Pointee*>(buffers_[which].get());
  }
  Element* scratch() const { return static_cast<Element*>(scratch_.get()); }
  int* info() const { return static_cast<int*>(info_.get()); }

  std::size_t device_bytes(std::size_t which) const {
    return which == slot::ipiv ? pivots_.size() * sizeof(Index) : input_[which].bytes();
  }

  void send(const Arrays& arrays, std::size_t which) {
    const void* host = arrays[which].data();
    if (which == slot::ipiv) {
      std::copy_n(arrays[which].data<Pivot>(), pivots_.size(), pivots_.begin());
      host = pivots_.data();
    }
    copy(at(which), host, device_bytes(which), cudaMemcpyHostToDevice);
  }

  void fetch() {
    for (std::size_t i = 0; i < slot::count; ++i) {
      Array& array = work_[i];
      if (!array.is_result()) continue;
      void* host = array.data();
      copy(i == slot::ipiv ? pivots_.data() : host, at(i), device_bytes(i), cudaMemcpyDeviceToHost);
      if (i == slot::ipiv) std::ranges::transform(pivots_, array.data<Pivot>(), as_int);
    }
  }

  Case problem_;
  Svd svd_;
  const Arrays& input_;
  Arrays work_;
  int m_;
  int n_;
  int k_;
  int nrhs_;
  std::vector<Index> pivots_;  // cuSOLVER's have 64 bits
  std::array<Buffer, slot::count> buffers_;
  Buffer info_;
  Buffer scratch_;
  std::size_t scratch_bytes_ = 0;
  std::vector<std::byte> host_scratch_;
  Handle<cusolverDnHandle_t, cusolverDnDestroy> solver_;
  Handle<cusolverDnParams_t, cusolverDnDestroyParams> params_;
  Handle<cublasHandle_t, cublasDestroy> blas_;
  std::vector<std::function<void()>> steps_;
};

std::string version() {
  const auto part = [](libraryPropertyType which) {
    int value = 0;
    check(cusolverGetProperty(which, &value));
    return value;
  };
  return text(part(MAJOR_VERSION), ".", part(MINOR_VERSION), ".", part(PATCH_LEVEL));
}

bool can_take(const Case& problem, Svd svd) {
  if (svd == Svd::gesvdp) return problem.routine == Routine::gesvd;
  if (problem.routine == Routine::gels || problem.routine == Routine::gesvd) return problem.m >= problem.n;
  return problem.routine != Routine::gglse && problem.routine != Routine::gelsd;
}

template <Svd svd>
std::unique_ptr<Contender> make(int device, const Case& problem, const Arrays& input) {
  if (!can_take(problem, svd)) return nullptr;
  check(cudaSetDevice(device));
  return with_type(problem.precision, [&]<Scalar T>(T) -> std::unique_ptr<Contender> {
    return std::make_unique<Cusolver<T>>(problem, input, svd);
  });
}

constexpr CusolverPeer peer{version, make<Svd::gesvd>, make<Svd::gesvdp>, make_batched_peer};

}  // namespace
}  // namespace lapwing::bench

const lapwing::bench::CusolverPeer* lapwing_cusolver_peer() { return &lapwing::bench::peer; }
