// cuBLAS's batched routines and cuSOLVER's gesvdjBatched, on packed matrices and the default stream. From
// host pointers, they are timed with cudaMemcpy in and out.
#include "batched_peer.hpp"

#include "cuda_calls.hpp"

namespace lapwing::bench {
namespace {

#define CUBLAS(routine) for_type<T>(cublasS##routine, cublasD##routine, cublasC##routine, cublasZ##routine)
#define CUSOLVER(routine) \
  for_type<T>(cusolverDnS##routine, cusolverDnD##routine, cusolverDnC##routine, cusolverDnZ##routine)

template <Scalar T>
class BatchedPeer final : public Contender {
 public:
  BatchedPeer(const Case& problem, const Arrays& input)
      : problem_(problem),
        input_(input),
        work_(input),
        m_(as_int(problem.m)),
        n_(as_int(problem.n)),
        nrhs_(as_int(problem.nrhs)),
        count_(as_int(problem.batch)),
        infos_(count_, 1, sizeof(int), Use::out),
        device_infos_(allocate(infos_.bytes())) {
    check(cudaMemset(infos(), 0, infos_.bytes()));
    if (problem.routine == Routine::gesvd) {
      // It wants room for them even if it computes no vectors.
      full_u_ = Array(m_, m_, sizeof(T), Use::out, count_);
      full_v_ = Array(n_, n_, sizeof(T), Use::out, count_);
    }
    for (std::size_t i = 0; i < slot::count; ++i) buffers_[i] = allocate(host(i).bytes());
    if (problem.routine == Routine::gesvd) {
      prepare_cusolver();
    } else {
      prepare_cublas();
    }
  }

  void reset() override {
    if (problem_.host_pointers) restore(input_, work_);
    for (std::size_t i = 0; i < slot::count; ++i) {
      if (host(i).bytes() == 0) continue;
      // Else the last run's answer could pass for this one's.
      if (!host(i).is_read()) check(cudaMemset(at(i), 0, host(i).bytes()));
      if (host(i).is_read() && !problem_.host_pointers) send(input_, i);
    }
    check(cudaDeviceSynchronize());
  }

  void run() override {
    for (std::size_t i = 0; i < slot::count; ++i) {
      if (problem_.host_pointers && host(i).is_read()) send(work_, i);
    }
    call();
    check(cudaDeviceSynchronize());
    if (problem_.host_pointers) fetch();
  }

  const Arrays& answer() override {
    if (bad_argument_ != 0) throw std::runtime_error(text("it gave info = ", bad_argument_));
    copy(infos_.data(), infos(), infos_.bytes(), cudaMemcpyDeviceToHost);
    for (int i = 0; i < count_; ++i) {
      if (const int code = infos_.data<int>()[i]; code != 0)
        throw std::runtime_error(text("it gave info = ", code, " for member ", i));
    }
    if (!problem_.host_pointers) fetch();
    if (problem_.vectors) take_thin_vectors();
    return work_;
  }

 private:
  using Element = CudaScalar<T>;

  /// It takes arrays of pointers, in device memory.
  void prepare_cublas() {
    cublasHandle_t blas = nullptr;
    check(cublasCreate(&blas));
    blas_.reset(blas);
    for (const std::size_t which : {slot::a, slot::b, slot::tau}) {
      if (host(which).bytes() == 0) continue;
      const Index stride = host(which).rows() * host(which).cols();
      std::vector<Element*> pointers(static_cast<std::size_t>(count_));
      for (Index i = 0; Element * &pointer : pointers) pointer = at(which) + stride * i++;
      const std::size_t bytes = pointers.size() * sizeof(Element*);
      pointers_[which] = allocate(bytes);
      copy(pointers_[which].get(), pointers.data(), bytes, cudaMemcpyHostToDevice);
    }
  }

  /// The tolerance, the sweeps and the sorting keep their defaults.
  void prepare_cusolver() {
    cusolverDnHandle_t solver = nullptr;
    check(cusolverDnCreate(&solver));
    solver_.reset(solver);
    gesvdjInfo_t jacobi = nullptr;
    check(cusolverDnCreateGesvdjInfo(&jacobi));
    jacobi_.reset(jacobi);
    check(CUSOLVER(gesvdjBatched_bufferSize)(solver, job(), m_, n_, at(slot::a), m_, at<Real<T>>(slot::s),
                                             at(slot::u), m_, at(slot::vt), n_, &lwork_, jacobi, count_));
    if (lwork_ < 0) throw std::runtime_error("the size of its workspace overflows 32 bits");
    scratch_ = allocate(static_cast<std::size_t>(lwork_) * sizeof(T));
  }

  void call() {
    cublasHandle_t blas = blas_.get();
    Element* const* a = each(slot::a);
    Element* const* b = each(slot::b);
    int* ipiv = at<int>(slot::ipiv);
    const auto getrf = [&] { check(CUBLAS(getrfBatched)(blas, n_, a, n_, ipiv, infos(), count_)); };
    const auto getrs = [&] {
      check(CUBLAS(getrsBatched)(blas, CUBLAS_OP_N, n_, nrhs_, a, n_, ipiv, b, n_, &bad_argument_, count_));
    };
    switch (problem_.routine) {
      case Routine::getrf:
        return getrf();
      case Routine::getrs:
        return getrs();
      case Routine::gesv:
        getrf();
        return getrs();
      case Routine::geqrf:
        return check(CUBLAS(geqrfBatched)(blas, m_, n_, a, m_, each(slot::tau), &bad_argument_, count_));
      case Routine::gels:
        return check(CUBLAS(gelsBatched)(blas, CUBLAS_OP_N, m_, n_, nrhs_, a, m_, b, m_, &bad_argument_,
                                         infos(), count_));
      case Routine::gesvd:
        return check(CUSOLVER(gesvdjBatched)(
            solver_.get(), job(), m_, n_, at(slot::a), m_, at<Real<T>>(slot::s), at(slot::u), m_,
            at(slot::vt), n_, static_cast<Element*>(scratch_.get()), lwork_, infos(), jacobi_.get(), count_));
      default:
        throw std::logic_error("no such batched routine");
    }
  }

  /// Not timed, as the full U and V serve a caller as well.
  void take_thin_vectors() {
    const Index k = std::min(m_, n_);
    in_parallel(count_, even_step(count_), [&](Index begin, Index end) {
      for (Index member = begin; member < end; ++member) {
        std::copy_n(full_u_.data<T>() + member * m_ * m_, m_ * k,
                    work_[slot::u].template data<T>() + member * m_ * k);
        const T* v = full_v_.data<T>() + member * n_ * n_;
        T* vt = work_[slot::vt].template data<T>() + member * k * n_;
        for (Index i = 0; i < k; ++i) {
          for (Index j = 0; j < n_; ++j) vt[i + j * k] = conjugate(v[j + i * n_]);
        }
      }
    });
  }

  /// The twin of a device buffer.
  Array& host(std::size_t which) {
    if (which == slot::u) return full_u_;
    return which == slot::vt ? full_v_ : work_[which];
  }

  void send(const Arrays& arrays, std::size_t which) {
    copy(at(which), arrays[which].data(), arrays[which].bytes(), cudaMemcpyHostToDevice);
  }

  void fetch() {
    for (std::size_t i = 0; i < slot::count; ++i) {
      if (input_[i].is_result()) copy(host(i).data(), at(i), host(i).bytes(), cudaMemcpyDeviceToHost);
    }
  }

  template <class Pointee = Element>
  Pointee* at(std::size_t which) const {
    return static_cast<Pointee*>(buffers_[which].get());
  }
  Element* const* each(std::size_t which) const {
    return static_cast<Element* const*>(pointers_[which].get());
  }
  int* infos() const { return static_cast<int*>(device_infos_.get()); }
  cusolverEigMode_t job() const {
    return problem_.vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
  }

  Case problem_;
  const Arrays& input_;
  Arrays work_;
  int m_;
  int n_;
  int nrhs_;
  int count_;
  Array infos_;
  Buffer device_infos_;
  int bad_argument_ = 0;  // cuBLAS writes this info on the host
  Array full_u_;
  Array full_v_;
  std::array<Buffer, slot::count> buffers_;
  std::array<Buffer, slot::count> pointers_;
  Buffer scratch_;
  int lwork_ = 0;
  Handle<cublasHandle_t, cublasDestroy> blas_;
  Handle<cusolverDnHandle_t, cusolverDnDestroy> solver_;
  Handle<gesvdjInfo_t, cusolverDnDestroyGesvdjInfo> jacobi_;
};

bool takes_shape(const Case& problem) {
  constexpr Index longest_for_jacobi = 32;
  if (problem.routine == Routine::gesvd) return std::max(problem.m, problem.n) <= longest_for_jacobi;
  if (problem.routine == Routine::gels) return problem.m >= problem.n;
  return problem.routine == Routine::geqrf || problem.m == problem.n;
}

}  // namespace

std::unique_ptr<Contender> make_batched_peer(int device, const Case& problem, const Arrays& input) {
  if (!takes_shape(problem)) return nullptr;
  check(cudaSetDevice(device));
  return with_type(problem.precision, [&]<Scalar T>(T) -> std::unique_ptr<Contender> {
    return std::make_unique<BatchedPeer<T>>(problem, input);
  });
}

}  // namespace lapwing::bench
