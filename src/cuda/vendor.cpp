#include "cuda/vendor.hpp"

namespace lapwing::cuda {
namespace {

/// cuSOLVER's own `info` goes at the head of the scratch. We do not read it: the diagonal tells the same.
constexpr std::size_t info_bytes = 256;

template <Scalar T>
using Native =
    std::conditional_t<Complex<T>, std::conditional_t<sizeof(T) == 8, cuComplex, cuDoubleComplex>, T>;

template <Scalar T>
Native<T> native(std::complex<double> value) {
  return std::bit_cast<Native<T>>(narrow<T>(value));
}

cublasOperation_t as_cublas(Op op) {
  if (op == Op::none) return CUBLAS_OP_N;
  return op == Op::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}

template <class Property>
std::string version(Property property) {
  std::array<int, 3> parts{};
  property(MAJOR_VERSION, parts.data());
  property(MINOR_VERSION, &parts[1]);
  property(PATCH_LEVEL, &parts[2]);
  return text(parts[0], ".", parts[1], ".", parts[2]);
}

}  // namespace

cublasHandle_t Vendor::blas() {
  if (!blas_) {
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made), "cublasCreate");
    decltype(blas_) handle(made);
    check(cublasSetStream(made, stream_), "cublasSetStream");
    blas_ = std::move(handle);
  }
  return blas_.get();
}

cusolverDnHandle_t Vendor::solver() {
  if (!solver_) {
    cusolverDnHandle_t made = nullptr;
    check(cusolverDnCreate(&made), "cusolverDnCreate");
    decltype(solver_) handle(made);
    check(cusolverDnSetStream(made, stream_), "cusolverDnSetStream");
    solver_ = std::move(handle);
  }
  return solver_.get();
}

void Vendor::multiply(const device::Product& p) {
  if (p.scratch.data() != blas_scratch_.data() || p.scratch.size() != blas_scratch_.size()) {
    check(cublasSetWorkspace(blas(), p.scratch.data(), p.scratch.size()), "cublasSetWorkspace");
    blas_scratch_ = p.scratch;
  }
  with_type(p.precision, [&]<Scalar T>(T) {
    const Native<T> alpha = native<T>(p.alpha);
    const Native<T> beta = native<T>(p.beta);
    const auto gemm = for_type<T>(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm);
    check(gemm(blas(), as_cublas(p.op_a), as_cublas(p.op_b), as_int(p.c.rows), as_int(p.c.cols),
               as_int(p.depth()), &alpha, static_cast<const Native<T>*>(p.a.data), as_int(p.a.ld),
               static_cast<const Native<T>*>(p.b.data), as_int(p.b.ld), &beta,
               static_cast<Native<T>*>(p.c.data), as_int(p.c.ld)),
          "cuBLAS gemm");
  });
}

std::size_t Vendor::getrf_scratch(Precision precision, Index rows, Index cols, Index ld) {
  int elements = 0;
  with_type(precision, [&]<Scalar T>(T) {
    const auto query = for_type<T>(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize,
                                   cusolverDnCgetrf_bufferSize, cusolverDnZgetrf_bufferSize);
    check(query(solver(), as_int(rows), as_int(cols), nullptr, as_int(ld), &elements),
          "cuSOLVER getrf_bufferSize");
  });
  return info_bytes + static_cast<std::size_t>(elements) * element_size(precision);
}

void Vendor::getrf(const device::Leaf& leaf) {
  with_type(leaf.precision, [&]<Scalar T>(T) {
    const auto factor = for_type<T>(cusolverDnSgetrf, cusolverDnDgetrf, cusolverDnCgetrf, cusolverDnZgetrf);
    check(factor(solver(), as_int(leaf.a.rows), as_int(leaf.a.cols), static_cast<Native<T>*>(leaf.a.data),
                 as_int(leaf.a.ld), reinterpret_cast<Native<T>*>(leaf.scratch.data() + info_bytes),
                 leaf.pivots, reinterpret_cast<int*>(leaf.scratch.data())),
          "cuSOLVER getrf");
  });
}

std::string vendor_versions() {
  return text("CUDA ", CUDART_VERSION / 1000, ".", CUDART_VERSION % 1000 / 10, ", cuBLAS ",
              version(cublasGetProperty), ", cuSOLVER ", version(cusolverGetProperty));
}

}  // namespace lapwing::cuda
