/* The caller's own OpenCL queue and buffer. */
#define CL_TARGET_OPENCL_VERSION 120
#include <lapwing/opencl.h>
#include <math.h>

#include "check.h"

static void check_opencl(cl_int code) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL failed with code %d\n", code);
  exit(EXIT_FAILURE);
}

/* The first device of this type, or NULL. */
static cl_device_id find_device(cl_device_type type) {
  enum { most = 16 };
  cl_platform_id platforms[most];
  cl_uint count = 0;
  if (clGetPlatformIDs(most, platforms, &count) != CL_SUCCESS) return NULL;
  for (cl_uint i = 0; i < count && i < most; ++i) {
    cl_device_id device = NULL;
    if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS) return device;
  }
  return NULL;
}

int main(void) {
  cl_device_id device = find_device(CL_DEVICE_TYPE_GPU);
  if (device == NULL) device = find_device(CL_DEVICE_TYPE_ALL);
  if (device == NULL) {
    puts("There is no OpenCL device.");
    return exit_no_device;
  }
  cl_int code = CL_SUCCESS;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  check_opencl(code);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
  check_opencl(code);
  lapwing_context* ctx = NULL;
  check(lapwing_opencl_create(&ctx, queue));

  /* [A b], by columns. The solution is (1, 1, 2). */
  const float system[12] = {2, 4, -2, 1, -6, 7, 1, 0, 2, 5, -2, 9};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(system), NULL, &code);
  check_opencl(code);
  void *wrapped = NULL, *ipiv = NULL;
  check(lapwing_opencl_wrap(ctx, buffer, &wrapped));
  check(lapwing_device_malloc(ctx, &ipiv, NULL, 3, 1, sizeof(int32_t)));
  float* a = wrapped;
  float* b = a + 9; /* arithmetic works on these pointers, though the host cannot read through them */

  /* No need to wait for the write: the solve runs after what is in the queue. */
  check_opencl(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof(system), system, 0, NULL, NULL));
  check(lapwing_device_sgesv(ctx, LAPWING_COL_MAJOR, 3, 1, a, 3, ipiv, b, 3, NULL));
  float x[3];
  check_opencl(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 9 * sizeof(float), sizeof(x), x, 0, NULL, NULL));
  printf("x = (%g, %g, %g) on %s\n", x[0], x[1], x[2], lapwing_last_route());

  check(lapwing_device_free(ctx, ipiv));
  check(lapwing_device_free(ctx, wrapped));
  lapwing_destroy(ctx);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return fabsf(x[0] - 1) + fabsf(x[1] - 1) + fabsf(x[2] - 2) < 1e-5F ? EXIT_SUCCESS : EXIT_FAILURE;
}
