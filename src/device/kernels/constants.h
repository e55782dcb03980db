// What the kernels and the code that launches them must agree on. Kernel text is C, so these are macros.
#ifndef LAPWING_KERNEL_CONSTANTS_H
#define LAPWING_KERNEL_CONSTANTS_H

#define TRANSPOSE_TILE 16
#define GEMM_TILE 16
#define TRSM_COLUMNS 8
#define LASWP_COLUMNS 8
#define LU_LEAF_WIDTH 16

// The values of Op.
#define OP_NONE 0
#define OP_ADJOINT 2

#define REDUCE_LARGEST 0
#define REDUCE_SUM 1
#define REDUCE_SQUARES 2

// A survey's words start at 0 and only grow, so groups merge them by atomic maximum, in any order.
#define SURVEY_LARGEST 0   // SURVEY_BIAS + exponent, or SURVEY_NOT_FINITE
#define SURVEY_SMALLEST 1  // SURVEY_BIAS - exponent
#define SURVEY_FAULT 2     // INT_MAX - index
#define SURVEY_WORDS 4
#define SURVEY_BIAS 2000
#define SURVEY_NOT_FINITE 10000

#endif
