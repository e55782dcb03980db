// cuSOLVER's 64-bit interface. From host pointers, it is timed with cudaMemcpy in and out.
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include <algorithm>
#include <array>

#include "contender.hpp"
#include "device/error.hpp"
#include "device/handle.hpp"

namespace lapwing::bench {
namespace {

void check(cudaError_t code) {
  if (code != cudaSuccess)
    throw std::runtime_error(text("the cuSOLVER peer failed with ", cudaGetErrorName(code)));
}

void check(cusolverStatus_t code) {
  if (code != CUSOLVER_STATUS_SUCCESS)
    throw std::runtime_error(text("cuSOLVER failed with cusolverStatus_t ", code));
}

using Buffer = Handle<void*, cudaFree>;

Buffer allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return Buffer(memory);
}

template <class Element>
void upload(const std::vector<Element>& host, const Buffer& device) {
  if (!host.empty())
    check(cudaMemcpy(device.get(), host.data(), host.size() * sizeof(Element), cudaMemcpyHostToDevice));
}

template <class Element>
void download(const Buffer& device, std::vector<Element>& host) {
  if (!host.empty())
    check(cudaMemcpy(host.data(), device.get(), host.size() * sizeof(Element), cudaMemcpyDeviceToHost));
}

class Cusolver final : public Contender {
 public:
  Cusolver(const Case& problem, const Arrays& input)
      : problem_(problem),
        input_(input),
        work_(input),
        type_(std::array{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F}.at(
            static_cast<std::size_t>(problem.precision))),
        a_(allocate(input.a.size())),
        b_(allocate(input.b.size())),
        ipiv_(allocate(input.ipiv.size() * sizeof(Index))),
        info_(allocate(sizeof(int))) {
    cusolverDnHandle_t solver = nullptr;
    check(cusolverDnCreate(&solver));
    solver_.reset(solver);
    cusolverDnParams_t params = nullptr;
    check(cusolverDnCreateParams(&params));
    params_.reset(params);
    std::size_t host_bytes = 0;
    check(cusolverDnXgetrf_bufferSize(solver, params, problem.m, problem.n, type_, a_.get(), problem.m, type_,
                                      &scratch_bytes_, &host_bytes));
    scratch_ = allocate(scratch_bytes_);
    host_scratch_.resize(host_bytes);
  }

  void reset() override {
    if (problem_.host_pointers) {
      work_ = input_;
    } else {
      send(input_);
    }
    check(cudaDeviceSynchronize());
  }

  void run() override {
    if (problem_.host_pointers) send(work_);
    auto* ipiv = static_cast<Index*>(ipiv_.get());
    auto* info = static_cast<int*>(info_.get());
    if (problem_.factors()) {
      check(cusolverDnXgetrf(solver_.get(), params_.get(), problem_.m, problem_.n, type_, a_.get(),
                             problem_.m, ipiv, type_, scratch_.get(), scratch_bytes_, host_scratch_.data(),
                             host_scratch_.size(), info));
    }
    if (problem_.solves()) {
      check(cusolverDnXgetrs(solver_.get(), params_.get(), CUBLAS_OP_N, problem_.n, problem_.nrhs, type_,
                             a_.get(), problem_.n, ipiv, type_, b_.get(), problem_.n, info));
    }
    check(cudaDeviceSynchronize());
    if (problem_.host_pointers) fetch();
  }

  const Arrays& answer() override {
    if (!problem_.host_pointers) fetch();
    return work_;
  }

 private:
  void send(const Arrays& arrays) {
    upload(arrays.a, a_);
    upload(arrays.b, b_);
    if (!problem_.factors()) upload(std::vector<Index>(arrays.ipiv.begin(), arrays.ipiv.end()), ipiv_);
  }

  void fetch() {
    download(b_, work_.b);
    if (!problem_.factors()) return;
    download(a_, work_.a);
    std::vector<Index> wide(work_.ipiv.size());
    download(ipiv_, wide);
    std::ranges::transform(wide, work_.ipiv.begin(), as_int);
  }

  Case problem_;
  const Arrays& input_;
  Arrays work_;
  cudaDataType type_;
  Buffer a_;
  Buffer b_;
  Buffer ipiv_;
  Buffer info_;
  Buffer scratch_;
  std::size_t scratch_bytes_ = 0;
  std::vector<std::byte> host_scratch_;
  Handle<cusolverDnHandle_t, cusolverDnDestroy> solver_;
  Handle<cusolverDnParams_t, cusolverDnDestroyParams> params_;
};

std::string version() {
  const auto part = [](libraryPropertyType which) {
    int value = 0;
    check(cusolverGetProperty(which, &value));
    return value;
  };
  return text(part(MAJOR_VERSION), ".", part(MINOR_VERSION), ".", part(PATCH_LEVEL));
}

std::unique_ptr<Contender> make(int device, const Case& problem, const Arrays& input) {
  check(cudaSetDevice(device));
  return std::make_unique<Cusolver>(problem, input);
}

constexpr CusolverPeer peer{version, make};

}  // namespace
}  // namespace lapwing::bench

const lapwing::bench::CusolverPeer* lapwing_cusolver_peer() { return &lapwing::bench::peer; }
