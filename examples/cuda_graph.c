/* Deferred calls in a CUDA graph: a solve is captured once, and replayed for each new system. */
#include <lapwing/cuda.h>
#include <math.h>

#include "check_cuda.h"

enum { n = 200, replays = 5 };

static double on_host[n * (n + 1)]; /* [A b], by columns */
static double x[n];

/* A is all ones plus `shift` on its diagonal, and each entry of the solution is `shift`. */
static void send_system(double shift, double* to, cudaStream_t stream) {
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) on_host[i + j * n] = i == j ? 1 + shift : 1;
    on_host[i + n * n] = (n + shift) * shift;
  }
  check_cuda(cudaMemcpyAsync(to, on_host, sizeof(on_host), cudaMemcpyHostToDevice, stream));
}

static void queue_solve(lapwing_context* ctx, double* on_device, int32_t* ipiv) {
  check(lapwing_device_dgesv(ctx, LAPWING_COL_MAJOR, n, 1, on_device, n, ipiv, on_device + n * n, n, NULL));
}

int main(void) {
  require_cuda_device();
  cudaStream_t stream = NULL;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  lapwing_context* ctx = NULL;
  check(lapwing_cuda_create(&ctx, 0, stream));
  check(lapwing_set_deferred(ctx, 1));
  void *on_device = NULL, *ipiv = NULL;
  check_cuda(cudaMalloc(&on_device, sizeof(on_host)));
  check_cuda(cudaMalloc(&ipiv, n * sizeof(int32_t)));

  /* Warm up with the same call, since loading kernels and allocating workspace cannot be captured. */
  send_system(n, on_device, stream);
  queue_solve(ctx, on_device, ipiv);
  check(lapwing_synchronize(ctx, NULL));

  cudaGraph_t graph = NULL;
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  queue_solve(ctx, on_device, ipiv);
  check_cuda(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t executable = NULL;
  check_cuda(cudaGraphInstantiateWithFlags(&executable, graph, 0));

  int right = 0;
  for (int replay = 1; replay <= replays; ++replay) {
    const double shift = n + replay;
    send_system(shift, on_device, stream);
    check_cuda(cudaGraphLaunch(executable, stream));
    check(lapwing_synchronize(ctx, NULL)); /* a replay's failures show here too */
    check_cuda(cudaMemcpy(x, (double*)on_device + n * n, sizeof(x), cudaMemcpyDeviceToHost));
    for (int i = 0; i < n; ++i) right += fabs(x[i] - shift) < 1e-12 * shift;
  }
  printf("%d of %d unknowns are right, on %s\n", right, replays * n, lapwing_context_device(ctx));

  /* The graph works in the context's memory, so it must end before lapwing_trim or lapwing_destroy. */
  check_cuda(cudaGraphExecDestroy(executable));
  check_cuda(cudaGraphDestroy(graph));
  lapwing_destroy(ctx);
  check_cuda(cudaFree(ipiv));
  check_cuda(cudaFree(on_device));
  check_cuda(cudaStreamDestroy(stream));
  return right == replays * n ? EXIT_SUCCESS : EXIT_FAILURE;
}
