/* The caller's own CUDA stream and memory. */
#include <lapwing/cuda.h>
#include <math.h>

#include "check_cuda.h"

int main(void) {
  require_cuda_device();
  cudaStream_t stream = NULL;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  lapwing_context* ctx = NULL;
  check(lapwing_cuda_create(&ctx, 0, stream));

  /* [A b], by columns. The solution is (1, 1, 2). */
  const double system[12] = {2, 4, -2, 1, -6, 7, 1, 0, 2, 5, -2, 9};
  void *memory = NULL, *ipiv = NULL;
  check_cuda(cudaMalloc(&memory, sizeof(system)));
  check_cuda(cudaMalloc(&ipiv, 3 * sizeof(int32_t)));
  double* a = memory;
  double* b = a + 9;

  /* No need to wait for the copy: the solve runs after what is in the stream. */
  check_cuda(cudaMemcpyAsync(a, system, sizeof(system), cudaMemcpyHostToDevice, stream));
  check(lapwing_device_dgesv(ctx, LAPWING_COL_MAJOR, 3, 1, a, 3, ipiv, b, 3, NULL));
  double x[3];
  check_cuda(cudaMemcpy(x, b, sizeof(x), cudaMemcpyDeviceToHost));
  printf("x = (%g, %g, %g) on %s\n", x[0], x[1], x[2], lapwing_last_route());

  lapwing_destroy(ctx);
  check_cuda(cudaFree(ipiv));
  check_cuda(cudaFree(memory));
  check_cuda(cudaStreamDestroy(stream));
  return fabs(x[0] - 1) + fabs(x[1] - 1) + fabs(x[2] - 2) < 1e-14 ? EXIT_SUCCESS : EXIT_FAILURE;
}
