#define GEMM_PASSES (GEMM_TILE * GEMM_TILE / GROUP_SIZE)

/// Entry (i, j) of op(A), which has this many rows and columns; 0 outside it.
FUNCTION Scalar factor_entry(GLOBAL const Scalar* a, Index ld, int op, Index i, Index j, Index rows,
                             Index cols) {
  if (i >= rows || j >= cols) return ZERO;
  const Scalar x = op == OP_NONE ? a[i + j * ld] : a[j + i * ld];
  return op == OP_ADJOINT ? conjugated(x) : x;
}

KERNEL multiply_tiles(Index m, Index n, Index k, Scalar alpha, MATRIX(a), int op_a, MATRIX(b), int op_b,
                      Scalar beta, MATRIX(c)) {
  LOCAL Scalar a_tile[GEMM_TILE][GEMM_TILE];
  LOCAL Scalar b_tile[GEMM_TILE][GEMM_TILE];
  const Index tiles_down = (m + GEMM_TILE - 1) / GEMM_TILE;
  const Index tiles = tiles_down * ((n + GEMM_TILE - 1) / GEMM_TILE);
  const int row = local_id() % GEMM_TILE;
  const int first_column = local_id() / GEMM_TILE * GEMM_PASSES;
  for (Index t = group_x(); t < tiles; t += groups_x()) {
    const Index i = t % tiles_down * GEMM_TILE + row, j = t / tiles_down * GEMM_TILE + first_column;
    Scalar negated_sum[GEMM_PASSES];
    for (int p = 0; p < GEMM_PASSES; ++p) negated_sum[p] = ZERO;
    for (Index depth = 0; depth < k; depth += GEMM_TILE) {
      for (int p = 0; p < GEMM_PASSES; ++p) {
        a_tile[first_column + p][row] =
            factor_entry(&AT(a, 0), a_ld, op_a, i, depth + first_column + p, m, k);
        b_tile[first_column + p][row] = factor_entry(&AT(b, 0), b_ld, op_b, depth + row, j + p, k, n);
      }
      group_barrier();
      for (int p = 0; p < GEMM_PASSES; ++p) {
        for (int d = 0; d < GEMM_TILE; ++d) {
          negated_sum[p] = minus_product(negated_sum[p], a_tile[d][row], b_tile[first_column + p][d]);
        }
      }
      group_barrier();
    }
    for (int p = 0; p < GEMM_PASSES; ++p) {
      if (i >= m || j + p >= n) continue;
      const Scalar kept = is_zero(beta) ? ZERO : times(beta, ENTRY(c, i, j + p));
      ENTRY(c, i, j + p) = minus_product(kept, alpha, negated_sum[p]);
    }
  }
}
