// The portable kernels. This header is also compiled by nvcc, as C++17.
#pragma once

// X(kernel, file), where the file is kernels/FILE.h in any folder of src/device. CMake finds the files
// itself.
#define LAPWING_KERNELS(X)                   \
  X(fill_words, fill)                        \
  X(set_matrix, elementwise)                 \
  X(flip_matrix, elementwise)                \
  X(copy_matrix, elementwise)                \
  X(subtract_matrix, elementwise)            \
  X(transpose_matrix, elementwise)           \
  X(scale_matrix, elementwise)               \
  X(divide_rows, elementwise)                \
  X(expand_hermitian, elementwise)           \
  X(add_to_triangle, elementwise)            \
  X(narrow_matrix, conversion)               \
  X(add_widened_matrix, conversion)          \
  X(geam_by_entries, geam)                   \
  X(geam_by_tiles, geam)                     \
  X(scan_matrix, scan)                       \
  X(scan_pivots, scan)                       \
  X(reduce_lines, norm)                      \
  X(normalize_columns, norm)                 \
  X(gemm_thin, gemm)                         \
  X(gemm_dot_products, gemm)                 \
  X(reduce_split_k, gemm)                    \
  X(gemm_small_tiles, tiled_gemm)            \
  X(gemm_large_tiles, tiled_gemm)            \
  X(gemm_tensor_cores, tensor_gemm)          \
  X(trsm_leaf, trsm)                         \
  X(trsv_grid_sync, trsv)                    \
  X(swap_rows, laswp)                        \
  X(plan_moves, laswp)                       \
  X(move_rows, laswp)                        \
  X(trace_swaps, laswp)                      \
  X(permute_rows, laswp)                     \
  X(factor_short_leaf, lu_leaf)              \
  X(factor_leaf_column, lu_leaf)             \
  X(factor_grid_leaf_by_1, lu_grid_leaf)     \
  X(factor_grid_leaf_by_4, lu_grid_leaf)     \
  X(factor_grid_leaf_by_8, lu_grid_leaf)     \
  X(store_panel, lu_leaf)                    \
  X(factor_cholesky_leaf, cholesky)          \
  X(store_cholesky_panel, cholesky)          \
  X(reflect_columns, householder)            \
  X(split_leaf, householder)                 \
  X(store_reflectors, householder)           \
  X(reflect_grid_leaf, qr_grid_leaf)         \
  X(factor_gram, cholesky_qr)                \
  X(solve_rows, cholesky_qr)                 \
  X(spread_band, chase)                      \
  X(chase_wave, chase)                       \
  X(chase_sweeps, chase)                     \
  X(gather_bidiagonal, chase)                \
  X(apply_chase, apply_chase)                \
  X(bisect_values, bisection)                \
  X(gather_couplings, secular)               \
  X(solve_secular, secular)                  \
  X(fit_weights, secular)                    \
  X(form_secular_vectors, secular)           \
  X(rotate_columns, secular)                 \
  X(gather_columns, secular)                 \
  X(combine_columns, secular)                \
  X(collect_vectors, secular)                \
  X(solve_batch_by_lu, batch_lu)             \
  X(solve_batch_by_cholesky, batch_cholesky) \
  X(solve_batch_by_qr, batch_qr)             \
  X(decompose_batch, batch_svd)              \
  X(diagonalize_batch, batch_eigen)          \
  X(choose_exponents, deferred)              \
  X(clamp_pivots, deferred)                  \
  X(scan_around_pivot, deferred)             \
  X(gemm_out_of_range, deferred)             \
  X(record_failure, deferred)

namespace lapwing::device {

struct SharedHeader {
  const char* kernel_file;
  const char* header;
};

/// OpenCL compiles each kernel file separately, after constants.h and common.h. These files need more before
/// them. A file that needs several headers has an entry for each.
inline constexpr SharedHeader shared_headers[] = {
    {"trsv", "mailbox"},         {"lu_grid_leaf", "mailbox"},
    {"qr_grid_leaf", "mailbox"}, {"chase", "mailbox"},
    {"tiled_gemm", "tiles"},     {"tensor_gemm", "tiles"},
    {"batch_lu", "batch"},       {"batch_qr", "batch"},
    {"batch_svd", "batch"},      {"batch_cholesky", "batch"},
    {"batch_svd", "jacobi"},     {"batch_eigen", "batch"},
    {"batch_eigen", "jacobi"},   {"deferred", "scaling"},
    {"chase", "chase_layout"},   {"apply_chase", "chase_layout"}};

#define LAPWING_ENUMERATOR(kernel, file) kernel,
enum class Kernel { LAPWING_KERNELS(LAPWING_ENUMERATOR) };
#undef LAPWING_ENUMERATOR

#define LAPWING_NAME(kernel, file) #kernel,
inline constexpr const char* kernel_names[] = {LAPWING_KERNELS(LAPWING_NAME)};
#undef LAPWING_NAME

}  // namespace lapwing::device
