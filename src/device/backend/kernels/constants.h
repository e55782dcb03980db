// What the kernels and the code that launches them must agree on. Kernel text is C, so these are macros.
#ifndef LAPWING_KERNEL_CONSTANTS_H
#define LAPWING_KERNEL_CONSTANTS_H

#define TRANSPOSE_TILE 16

#define TENSOR_THREADS 128
#define TENSOR_TILE_ROWS 128
#define TENSOR_TILE_COLUMNS 64
#define TILED_GEMM_THREADS(group_size) ((group_size) < 128 ? (group_size) : 128)
#define REGISTER_TILE_COLUMNS(is_complex) ((is_complex) ? 4 : 8)
#define REGISTER_TILE_ROWS(is_complex, large) (REGISTER_TILE_COLUMNS(is_complex) / ((large) ? 1 : 2))
#define GROUP_TILE_ROWS(is_complex, large) (16 * REGISTER_TILE_ROWS(is_complex, large))
#define GROUP_TILE_COLUMNS(is_complex, group_size) \
  (TILED_GEMM_THREADS(group_size) / 16 * REGISTER_TILE_COLUMNS(is_complex))
#define TRSM_COLUMNS 8
#define TRSM_MAX_TEAMS 4
#define TRSV_ROWS 64
#define LASWP_COLUMNS 8
#define LASWP_MOVES 8
#define LU_LEAF_WIDTH 16
#define CHASE_BATCH 8
#define SECULAR_LANES 16

// These depend on the size of a scalar. They are halved for double complex, to fit registers and local
// memory.
#define GEMM_TILE(size) ((size) == 16 ? 16 : 32)
#define CHOLESKY_WIDTH(size) ((size) == 16 ? 16 : 32)
#define HOUSEHOLDER_WIDTH(size) ((size) == 16 ? 8 : 16)
#define QR_GRID_WIDTH(size) ((size) == 16 ? 16 : 32)
#define SVD_BAND(size) ((size) == 16 ? 16 : 32)

// A thread of the LU's grid leaf holds 1, 4 or 8 rows.
#define GRID_LEAF_ENTRIES(size) (256 / (int)(size))
#define GRID_LEAF_WIDTH(size, rows) ((size) == 4 && (rows) == 1 ? 32 : GRID_LEAF_ENTRIES(size) / (rows))

// The GEMM on BF16 tensor cores: the order of a tile of the result, the depth of a step, and the bytes of the
// three parts of one factor for both.
#define BF16_TILE 128
#define BF16_STEP 64
#define BF16_TILE_BYTES (3 * 2 * BF16_STEP * BF16_TILE)

// The values of Diag.
#define DIAG_STORED 0
#define DIAG_UNIT 1
#define DIAG_RECIPROCAL 2

// What factor_gram finds out about the columns whose Gram matrix it factors.
#define GRAM_ORTHOGONAL 0   // they are nearly orthogonal, so the leaf's factors follow at once
#define GRAM_INDEPENDENT 1  // they are independent enough for a second pass
#define GRAM_UNFIT 2

// The columns of the tables of the SVD's divide and conquer: PLAN_ for integers, PLAN_REAL_ for reals, and
// ROOT_ for results. A table has a row for each column of V. A merge's lists start at the merge's first row,
// and values that describe the whole merge are repeated in each of its rows.
#define PLAN_BEGIN 0
#define PLAN_END 1
#define PLAN_POLES 2
#define PLAN_ROTATIONS 3
#define PLAN_SOURCE 4
#define PLAN_SLOT 5
#define PLAN_KEPT 6
#define PLAN_DROPPED 7
#define PLAN_COLUMNS 8

#define PLAN_REAL_POLE 0
#define PLAN_REAL_WEIGHT 1
#define PLAN_REAL_COSINE 2
#define PLAN_REAL_SINE 3
#define PLAN_REAL_COLUMNS 4

#define ROOT_ORIGIN 0
#define ROOT_OFFSET 1
#define ROOT_FITTED_WEIGHT 2
#define ROOT_COUPLING 3
#define ROOT_COLUMNS 4

#define BATCH_MAX_TEAMS 64
#define BATCH_STATIC_BYTES 1024  // of local memory, in addition to the teams' workspaces
#define BATCH_MAX_PARTS 16
#define BATCH_PANEL 4
#define BATCH_FACTORS (-1)  // in place of an Op
#define BATCH_INVERTS (-2)  // likewise
#define BATCH_SEARCHERS_FOR(rows) ((rows) <= 16 ? 2 : (rows) <= 48 ? 4 : (rows) <= 256 ? 8 : 16)
#define BATCH_SEARCHERS(rows, team) ((team) < BATCH_SEARCHERS_FOR(rows) ? (team) : BATCH_SEARCHERS_FOR(rows))

// The info of a member of a batch; 0 is success. If several apply, the largest is reported. INFO_REDO leaves
// the member to the routine for one matrix.
#define INFO_SINGULAR(column) (INFO_OVERFLOW - (column))  // applied to an info, it gives the column back
#define INFO_OVERFLOW 100000
#define INFO_REDO 100001
#define INFO_B_NOT_FINITE 100002
#define INFO_A_NOT_FINITE 100003
#define INFO_BAD_PIVOT 100004

// How a deferred call scales columns, and what it looks for in a scan.
#define SCALE_FOR_LU 0
#define SCALE_FOR_QR 1
#define SCALE_RHS_OF_MATRIX 2  // for a right-hand side whose matrix is scaled too
#define SCALE_RHS_OF_FACTORS 3
#define SCALE_FOR_CHOLESKY 4  // from a scan of each entry of the diagonal
#define CHECK_FINITE 0
#define CHECK_FAULT 1
#define CHECK_UNDERFLOW 2
#define CHECK_FLUSHED 3
#define CHECK_FACTORS 4       // that they are finite, and then that no column has grown
#define FACTORS_NOT_FINITE 1  // reported in place of a grown column, since column 1 cannot grow

// The rule of pivot growth. An LU of a matrix with n columns is unstable if the largest real or imaginary
// part in some column of U is over the limit times the largest in the same column of A.
#define GROWTH_LIMIT(n, epsilon) fmax(8 * (n), 1 / sqrt(epsilon))
#define HAS_GROWN(max_of_u, max_of_a, limit) ((max_of_u) > (limit) * (max_of_a))
// A step of partial pivoting multiplies a column's largest entry by at most 2, or by 1 + sqrt(2) in complex.
// So the first rows of U cannot pass the limit, and a matrix with no more rows or columns needs no check.
#define GROWTH_SAFE_ROWS(is_double, is_complex) \
  ((is_complex) ? ((is_double) ? 20 : 9) : ((is_double) ? 27 : 12))

// What a scan does with the largest entry of each column.
#define MAXIMA_IGNORE 0
#define MAXIMA_RECORD 1   // for A
#define MAXIMA_COMPARE 2  // for U

// The values of Op.
#define OP_NONE 0
#define OP_TRANSPOSE 1
#define OP_ADJOINT 2

#define REDUCE_LARGEST 0
#define REDUCE_SUM 1
#define REDUCE_SQUARES 2

// The words of a scan's result. They start at 0 and only grow, so groups can merge them by atomic maximum, in
// any order.
#define STATS_LARGEST 0   // STATS_BIAS + exponent, or STATS_NOT_FINITE
#define STATS_SMALLEST 1  // STATS_BIAS - exponent
#define STATS_FAULT 2     // INT_MAX - index
#define STATS_GROWN 3     // INT_MAX - column
#define STATS_WORDS 4
#define STATS_BIAS 2000
#define STATS_NOT_FINITE 10000

#endif
