/* Device pointers: heat in a rod, by implicit steps. The matrix is factored once, and nothing leaves the
 * device until the end. The same program runs on CUDA, on OpenCL and on the CPU. */
#include <math.h>

#include "check.h"

enum { n = 500, steps = 100 };
static const double pi = 3.14159265358979324;
static const double rate = 200; /* diffusivity * time step / spacing^2 */

static double matrix[n * n];
static double temperature[n];

int main(void) {
  const double wave = pi / (n + 1);
  for (int i = 0; i < n; ++i) {
    matrix[i + i * n] = 1 + 2 * rate;
    if (i > 0) matrix[i + (i - 1) * n] = matrix[i - 1 + i * n] = -rate;
    temperature[i] = sin(wave * (i + 1));
  }
  /* Each step shrinks a sine by the same factor. */
  const double expected = temperature[n / 2] * pow(1 + 2 * rate * (1 - cos(wave)), -steps);

  lapwing_context* ctx = NULL;
  check(lapwing_create(&ctx, NULL)); /* LAPWING_DEVICE, or else the best there is */
  void *a = NULL, *b = NULL, *ipiv = NULL;
  int64_t lda = 0;
  check(lapwing_device_malloc(ctx, &a, &lda, n, n, sizeof(double)));
  check(lapwing_device_malloc(ctx, &b, NULL, n, 1, sizeof(double)));
  check(lapwing_device_malloc(ctx, &ipiv, NULL, n, 1, sizeof(int32_t)));
  check(lapwing_upload(ctx, n, n, sizeof(double), matrix, n, a, lda));
  check(lapwing_upload(ctx, n, 1, sizeof(double), temperature, n, b, n));

  check(lapwing_device_dgetrf(ctx, LAPWING_COL_MAJOR, n, n, a, lda, ipiv, NULL));
  for (int step = 0; step < steps; ++step) {
    check(lapwing_device_dgetrs(ctx, LAPWING_COL_MAJOR, 'N', n, 1, a, lda, ipiv, b, n, NULL));
  }

  check(lapwing_download(ctx, n, 1, sizeof(double), b, n, temperature, n));
  printf("The middle of the rod, on %s: %.10f; exactly, %.10f\n", lapwing_context_device(ctx),
         temperature[n / 2], expected);
  check(lapwing_device_free(ctx, ipiv));
  check(lapwing_device_free(ctx, b));
  check(lapwing_device_free(ctx, a));
  lapwing_destroy(ctx);
  return fabs(temperature[n / 2] - expected) < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
