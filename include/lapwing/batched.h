/* Batches: many problems of one shape in one call. lapwing.h includes this.
 *
 * Each array, or its leading dimension where it has one, is followed by its stride: the elements from one
 * matrix or vector of the batch to the next. `info` is a host array of `count` entries, or NULL. A matrix
 * that fails does not spoil the others: the call returns the status of the first that did, and
 * lapwing_last_error gives its index. */
#ifndef LAPWING_BATCHED_H
#define LAPWING_BATCHED_H

#include "lapwing.h"

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* ---- gesv ---- */

lapwing_status lapwing_sgesv_batched(lapwing_context* ctx, lapwing_layout layout, int64_t n, int64_t nrhs,
                                     float* a, int64_t lda, int64_t stride_a, int32_t* ipiv,
                                     int64_t stride_ipiv, float* b, int64_t ldb, int64_t stride_b,
                                     int64_t count, int64_t* info);
lapwing_status lapwing_dgesv_batched(lapwing_context* ctx, lapwing_layout layout, int64_t n, int64_t nrhs,
                                     double* a, int64_t lda, int64_t stride_a, int32_t* ipiv,
                                     int64_t stride_ipiv, double* b, int64_t ldb, int64_t stride_b,
                                     int64_t count, int64_t* info);
lapwing_status lapwing_cgesv_batched(lapwing_context* ctx, lapwing_layout layout, int64_t n, int64_t nrhs,
                                     lapwing_complex_float* a, int64_t lda, int64_t stride_a, int32_t* ipiv,
                                     int64_t stride_ipiv, lapwing_complex_float* b, int64_t ldb,
                                     int64_t stride_b, int64_t count, int64_t* info);
lapwing_status lapwing_zgesv_batched(lapwing_context* ctx, lapwing_layout layout, int64_t n, int64_t nrhs,
                                     lapwing_complex_double* a, int64_t lda, int64_t stride_a, int32_t* ipiv,
                                     int64_t stride_ipiv, lapwing_complex_double* b, int64_t ldb,
                                     int64_t stride_b, int64_t count, int64_t* info);

lapwing_status lapwing_device_sgesv_batched(lapwing_context* ctx, lapwing_layout layout, int64_t n,
                                            int64_t nrhs, float* a, int64_t lda, int64_t stride_a,
                                            int32_t* ipiv, int64_t stride_ipiv, float* b, int64_t ldb,
                                            int64_t stride_b, int64_t count, int64_t* info);
lapwing_status lapwing_device_dgesv_batched(lapwing_context* ctx, lapwing_layout layout, int64_t n,
                                            int64_t nrhs, double* a, int64_t lda, int64_t stride_a,
                                            int32_t* ipiv, int64_t stride_ipiv, double* b, int64_t ldb,
                                            int64_t stride_b, int64_t count, int64_t* info);
lapwing_status lapwing_device_cgesv_batched(lapwing_context* ctx, lapwing_layout layout, int64_t n,
                                            int64_t nrhs, lapwing_complex_float* a, int64_t lda,
                                            int64_t stride_a, int32_t* ipiv, int64_t stride_ipiv,
                                            lapwing_complex_float* b, int64_t ldb, int64_t stride_b,
                                            int64_t count, int64_t* info);
lapwing_status lapwing_device_zgesv_batched(lapwing_context* ctx, lapwing_layout layout, int64_t n,
                                            int64_t nrhs, lapwing_complex_double* a, int64_t lda,
                                            int64_t stride_a, int32_t* ipiv, int64_t stride_ipiv,
                                            lapwing_complex_double* b, int64_t ldb, int64_t stride_b,
                                            int64_t count, int64_t* info);

/* ---- getrf ---- */

lapwing_status lapwing_sgetrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m, int64_t n,
                                      float* a, int64_t lda, int64_t stride_a, int32_t* ipiv,
                                      int64_t stride_ipiv, int64_t count, int64_t* info);
lapwing_status lapwing_dgetrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m, int64_t n,
                                      double* a, int64_t lda, int64_t stride_a, int32_t* ipiv,
                                      int64_t stride_ipiv, int64_t count, int64_t* info);
lapwing_status lapwing_cgetrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m, int64_t n,
                                      lapwing_complex_float* a, int64_t lda, int64_t stride_a, int32_t* ipiv,
                                      int64_t stride_ipiv, int64_t count, int64_t* info);
lapwing_status lapwing_zgetrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m, int64_t n,
                                      lapwing_complex_double* a, int64_t lda, int64_t stride_a, int32_t* ipiv,
                                      int64_t stride_ipiv, int64_t count, int64_t* info);

lapwing_status lapwing_device_sgetrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m,
                                             int64_t n, float* a, int64_t lda, int64_t stride_a,
                                             int32_t* ipiv, int64_t stride_ipiv, int64_t count,
                                             int64_t* info);
lapwing_status lapwing_device_dgetrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m,
                                             int64_t n, double* a, int64_t lda, int64_t stride_a,
                                             int32_t* ipiv, int64_t stride_ipiv, int64_t count,
                                             int64_t* info);
lapwing_status lapwing_device_cgetrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m,
                                             int64_t n, lapwing_complex_float* a, int64_t lda,
                                             int64_t stride_a, int32_t* ipiv, int64_t stride_ipiv,
                                             int64_t count, int64_t* info);
lapwing_status lapwing_device_zgetrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m,
                                             int64_t n, lapwing_complex_double* a, int64_t lda,
                                             int64_t stride_a, int32_t* ipiv, int64_t stride_ipiv,
                                             int64_t count, int64_t* info);

/* ---- getrs ---- */

lapwing_status lapwing_sgetrs_batched(lapwing_context* ctx, lapwing_layout layout, char trans, int64_t n,
                                      int64_t nrhs, const float* a, int64_t lda, int64_t stride_a,
                                      const int32_t* ipiv, int64_t stride_ipiv, float* b, int64_t ldb,
                                      int64_t stride_b, int64_t count, int64_t* info);
lapwing_status lapwing_dgetrs_batched(lapwing_context* ctx, lapwing_layout layout, char trans, int64_t n,
                                      int64_t nrhs, const double* a, int64_t lda, int64_t stride_a,
                                      const int32_t* ipiv, int64_t stride_ipiv, double* b, int64_t ldb,
                                      int64_t stride_b, int64_t count, int64_t* info);
lapwing_status lapwing_cgetrs_batched(lapwing_context* ctx, lapwing_layout layout, char trans, int64_t n,
                                      int64_t nrhs, const lapwing_complex_float* a, int64_t lda,
                                      int64_t stride_a, const int32_t* ipiv, int64_t stride_ipiv,
                                      lapwing_complex_float* b, int64_t ldb, int64_t stride_b, int64_t count,
                                      int64_t* info);
lapwing_status lapwing_zgetrs_batched(lapwing_context* ctx, lapwing_layout layout, char trans, int64_t n,
                                      int64_t nrhs, const lapwing_complex_double* a, int64_t lda,
                                      int64_t stride_a, const int32_t* ipiv, int64_t stride_ipiv,
                                      lapwing_complex_double* b, int64_t ldb, int64_t stride_b, int64_t count,
                                      int64_t* info);

lapwing_status lapwing_device_sgetrs_batched(lapwing_context* ctx, lapwing_layout layout, char trans,
                                             int64_t n, int64_t nrhs, const float* a, int64_t lda,
                                             int64_t stride_a, const int32_t* ipiv, int64_t stride_ipiv,
                                             float* b, int64_t ldb, int64_t stride_b, int64_t count,
                                             int64_t* info);
lapwing_status lapwing_device_dgetrs_batched(lapwing_context* ctx, lapwing_layout layout, char trans,
                                             int64_t n, int64_t nrhs, const double* a, int64_t lda,
                                             int64_t stride_a, const int32_t* ipiv, int64_t stride_ipiv,
                                             double* b, int64_t ldb, int64_t stride_b, int64_t count,
                                             int64_t* info);
lapwing_status lapwing_device_cgetrs_batched(lapwing_context* ctx, lapwing_layout layout, char trans,
                                             int64_t n, int64_t nrhs, const lapwing_complex_float* a,
                                             int64_t lda, int64_t stride_a, const int32_t* ipiv,
                                             int64_t stride_ipiv, lapwing_complex_float* b, int64_t ldb,
                                             int64_t stride_b, int64_t count, int64_t* info);
lapwing_status lapwing_device_zgetrs_batched(lapwing_context* ctx, lapwing_layout layout, char trans,
                                             int64_t n, int64_t nrhs, const lapwing_complex_double* a,
                                             int64_t lda, int64_t stride_a, const int32_t* ipiv,
                                             int64_t stride_ipiv, lapwing_complex_double* b, int64_t ldb,
                                             int64_t stride_b, int64_t count, int64_t* info);

/* ---- geqrf ---- */

lapwing_status lapwing_sgeqrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m, int64_t n,
                                      float* a, int64_t lda, int64_t stride_a, float* tau, int64_t stride_tau,
                                      int64_t count, int64_t* info);
lapwing_status lapwing_dgeqrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m, int64_t n,
                                      double* a, int64_t lda, int64_t stride_a, double* tau,
                                      int64_t stride_tau, int64_t count, int64_t* info);
lapwing_status lapwing_cgeqrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m, int64_t n,
                                      lapwing_complex_float* a, int64_t lda, int64_t stride_a,
                                      lapwing_complex_float* tau, int64_t stride_tau, int64_t count,
                                      int64_t* info);
lapwing_status lapwing_zgeqrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m, int64_t n,
                                      lapwing_complex_double* a, int64_t lda, int64_t stride_a,
                                      lapwing_complex_double* tau, int64_t stride_tau, int64_t count,
                                      int64_t* info);

lapwing_status lapwing_device_sgeqrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m,
                                             int64_t n, float* a, int64_t lda, int64_t stride_a, float* tau,
                                             int64_t stride_tau, int64_t count, int64_t* info);
lapwing_status lapwing_device_dgeqrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m,
                                             int64_t n, double* a, int64_t lda, int64_t stride_a, double* tau,
                                             int64_t stride_tau, int64_t count, int64_t* info);
lapwing_status lapwing_device_cgeqrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m,
                                             int64_t n, lapwing_complex_float* a, int64_t lda,
                                             int64_t stride_a, lapwing_complex_float* tau, int64_t stride_tau,
                                             int64_t count, int64_t* info);
lapwing_status lapwing_device_zgeqrf_batched(lapwing_context* ctx, lapwing_layout layout, int64_t m,
                                             int64_t n, lapwing_complex_double* a, int64_t lda,
                                             int64_t stride_a, lapwing_complex_double* tau,
                                             int64_t stride_tau, int64_t count, int64_t* info);

/* ---- gels ---- */

lapwing_status lapwing_sgels_batched(lapwing_context* ctx, lapwing_layout layout, char trans, int64_t m,
                                     int64_t n, int64_t nrhs, float* a, int64_t lda, int64_t stride_a,
                                     float* b, int64_t ldb, int64_t stride_b, int64_t count, int64_t* info);
lapwing_status lapwing_dgels_batched(lapwing_context* ctx, lapwing_layout layout, char trans, int64_t m,
                                     int64_t n, int64_t nrhs, double* a, int64_t lda, int64_t stride_a,
                                     double* b, int64_t ldb, int64_t stride_b, int64_t count, int64_t* info);
lapwing_status lapwing_cgels_batched(lapwing_context* ctx, lapwing_layout layout, char trans, int64_t m,
                                     int64_t n, int64_t nrhs, lapwing_complex_float* a, int64_t lda,
                                     int64_t stride_a, lapwing_complex_float* b, int64_t ldb,
                                     int64_t stride_b, int64_t count, int64_t* info);
lapwing_status lapwing_zgels_batched(lapwing_context* ctx, lapwing_layout layout, char trans, int64_t m,
                                     int64_t n, int64_t nrhs, lapwing_complex_double* a, int64_t lda,
                                     int64_t stride_a, lapwing_complex_double* b, int64_t ldb,
                                     int64_t stride_b, int64_t count, int64_t* info);

lapwing_status lapwing_device_sgels_batched(lapwing_context* ctx, lapwing_layout layout, char trans,
                                            int64_t m, int64_t n, int64_t nrhs, float* a, int64_t lda,
                                            int64_t stride_a, float* b, int64_t ldb, int64_t stride_b,
                                            int64_t count, int64_t* info);
lapwing_status lapwing_device_dgels_batched(lapwing_context* ctx, lapwing_layout layout, char trans,
                                            int64_t m, int64_t n, int64_t nrhs, double* a, int64_t lda,
                                            int64_t stride_a, double* b, int64_t ldb, int64_t stride_b,
                                            int64_t count, int64_t* info);
lapwing_status lapwing_device_cgels_batched(lapwing_context* ctx, lapwing_layout layout, char trans,
                                            int64_t m, int64_t n, int64_t nrhs, lapwing_complex_float* a,
                                            int64_t lda, int64_t stride_a, lapwing_complex_float* b,
                                            int64_t ldb, int64_t stride_b, int64_t count, int64_t* info);
lapwing_status lapwing_device_zgels_batched(lapwing_context* ctx, lapwing_layout layout, char trans,
                                            int64_t m, int64_t n, int64_t nrhs, lapwing_complex_double* a,
                                            int64_t lda, int64_t stride_a, lapwing_complex_double* b,
                                            int64_t ldb, int64_t stride_b, int64_t count, int64_t* info);

/* ---- gesvd ---- */

lapwing_status lapwing_sgesvd_batched(lapwing_context* ctx, lapwing_layout layout, char jobu, char jobvt,
                                      int64_t m, int64_t n, float* a, int64_t lda, int64_t stride_a, float* s,
                                      int64_t stride_s, float* u, int64_t ldu, int64_t stride_u, float* vt,
                                      int64_t ldvt, int64_t stride_vt, int64_t count, int64_t* info);
lapwing_status lapwing_dgesvd_batched(lapwing_context* ctx, lapwing_layout layout, char jobu, char jobvt,
                                      int64_t m, int64_t n, double* a, int64_t lda, int64_t stride_a,
                                      double* s, int64_t stride_s, double* u, int64_t ldu, int64_t stride_u,
                                      double* vt, int64_t ldvt, int64_t stride_vt, int64_t count,
                                      int64_t* info);
lapwing_status lapwing_cgesvd_batched(lapwing_context* ctx, lapwing_layout layout, char jobu, char jobvt,
                                      int64_t m, int64_t n, lapwing_complex_float* a, int64_t lda,
                                      int64_t stride_a, float* s, int64_t stride_s, lapwing_complex_float* u,
                                      int64_t ldu, int64_t stride_u, lapwing_complex_float* vt, int64_t ldvt,
                                      int64_t stride_vt, int64_t count, int64_t* info);
lapwing_status lapwing_zgesvd_batched(lapwing_context* ctx, lapwing_layout layout, char jobu, char jobvt,
                                      int64_t m, int64_t n, lapwing_complex_double* a, int64_t lda,
                                      int64_t stride_a, double* s, int64_t stride_s,
                                      lapwing_complex_double* u, int64_t ldu, int64_t stride_u,
                                      lapwing_complex_double* vt, int64_t ldvt, int64_t stride_vt,
                                      int64_t count, int64_t* info);

lapwing_status lapwing_device_sgesvd_batched(lapwing_context* ctx, lapwing_layout layout, char jobu,
                                             char jobvt, int64_t m, int64_t n, float* a, int64_t lda,
                                             int64_t stride_a, float* s, int64_t stride_s, float* u,
                                             int64_t ldu, int64_t stride_u, float* vt, int64_t ldvt,
                                             int64_t stride_vt, int64_t count, int64_t* info);
lapwing_status lapwing_device_dgesvd_batched(lapwing_context* ctx, lapwing_layout layout, char jobu,
                                             char jobvt, int64_t m, int64_t n, double* a, int64_t lda,
                                             int64_t stride_a, double* s, int64_t stride_s, double* u,
                                             int64_t ldu, int64_t stride_u, double* vt, int64_t ldvt,
                                             int64_t stride_vt, int64_t count, int64_t* info);
lapwing_status lapwing_device_cgesvd_batched(lapwing_context* ctx, lapwing_layout layout, char jobu,
                                             char jobvt, int64_t m, int64_t n, lapwing_complex_float* a,
                                             int64_t lda, int64_t stride_a, float* s, int64_t stride_s,
                                             lapwing_complex_float* u, int64_t ldu, int64_t stride_u,
                                             lapwing_complex_float* vt, int64_t ldvt, int64_t stride_vt,
                                             int64_t count, int64_t* info);
lapwing_status lapwing_device_zgesvd_batched(lapwing_context* ctx, lapwing_layout layout, char jobu,
                                             char jobvt, int64_t m, int64_t n, lapwing_complex_double* a,
                                             int64_t lda, int64_t stride_a, double* s, int64_t stride_s,
                                             lapwing_complex_double* u, int64_t ldu, int64_t stride_u,
                                             lapwing_complex_double* vt, int64_t ldvt, int64_t stride_vt,
                                             int64_t count, int64_t* info);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
