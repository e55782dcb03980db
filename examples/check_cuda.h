#ifndef EXAMPLES_CHECK_CUDA_H
#define EXAMPLES_CHECK_CUDA_H

#include <cuda_runtime_api.h>

#include "check.h"

static inline void check_cuda(cudaError_t code) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(code));
  exit(EXIT_FAILURE);
}

static inline void require_cuda_device(void) {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0) return;
  puts("There is no CUDA device.");
  exit(exit_no_device);
}

#endif
