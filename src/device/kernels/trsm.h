#define TRSM_STEP (IS_COMPLEX ? 8 : 16)

/// Entry (i, j) of a lower triangle of order n; 0 outside it, and on a unit diagonal, which is not read.
FUNCTION Scalar triangle_entry(GLOBAL const Scalar* row, Index column_stride, int i, int j, int n, int unit) {
  return i < n && j <= i - unit ? row[j * column_stride] : ZERO;
}

/// Forward substitution with a triangle of order n <= GROUP_SIZE. A thread holds one row of the group's
/// columns of B. Each round, a thread a column solves the next diagonal block, and all rows below take the
/// update.
KERNEL substitute(int n, Index cols, ARRAY(Scalar, a), Index row_stride, Index column_stride, int conjugate,
                  int unit, ARRAY(Scalar, b), Index b_stride, Index b_ld) {
  LOCAL Scalar diagonal_block[TRSM_STEP][TRSM_STEP + 1];
  LOCAL Scalar solved[2][TRSM_STEP][TRSM_COLUMNS];  // two, so that a round needs no barrier at its end
  const int me = local_id();
  const Index left = (Index)group_x() * TRSM_COLUMNS;
  GLOBAL const Scalar* row = &AT(a, min(me, n - 1) * row_stride);

  Scalar x[TRSM_COLUMNS];
  UNROLL
  for (int c = 0; c < TRSM_COLUMNS; ++c)
    x[c] = me < n && left + c < cols ? ENTRY(b, me * b_stride, left + c) : ZERO;
  Scalar ahead[TRSM_STEP];  // loaded a round early, to hide the latency
  UNROLL
  for (int k = 0; k < TRSM_STEP; ++k) ahead[k] = triangle_entry(row, column_stride, me, k, n, unit);

  for (int top = 0; top < n; top += TRSM_STEP) {
    const int side = top / TRSM_STEP % 2;
    const bool in_block = me >= top && me < top + TRSM_STEP;
    Scalar l[TRSM_STEP];
    UNROLL
    for (int k = 0; k < TRSM_STEP; ++k) {
      l[k] = conjugate ? conjugated(ahead[k]) : ahead[k];
      ahead[k] = triangle_entry(row, column_stride, me, top + TRSM_STEP + k, n, unit);
    }
    if (in_block) {
      UNROLL
      for (int k = 0; k < TRSM_STEP; ++k) diagonal_block[me - top][k] = l[k];
      UNROLL
      for (int c = 0; c < TRSM_COLUMNS; ++c) solved[side][me - top][c] = x[c];
    }
    group_barrier();

    if (me < TRSM_COLUMNS && left + me < cols) {
      Scalar y[TRSM_STEP];
      UNROLL
      for (int k = 0; k < TRSM_STEP; ++k) y[k] = solved[side][k][me];
      UNROLL
      for (int k = 0; k < TRSM_STEP; ++k) {
        if (!unit && top + k < n) y[k] = divided(y[k], diagonal_block[k][k]);
        UNROLL
        for (int i = k + 1; i < TRSM_STEP; ++i) y[i] = minus_product(y[i], diagonal_block[i][k], y[k]);
      }
      UNROLL
      for (int k = 0; k < TRSM_STEP; ++k) solved[side][k][me] = y[k];
    }
    group_barrier();

    if (in_block) {
      UNROLL
      for (int c = 0; c < TRSM_COLUMNS; ++c) x[c] = solved[side][me - top][c];
    } else if (me > top && me < n) {
      UNROLL
      for (int k = 0; k < TRSM_STEP; ++k) {
        UNROLL
        for (int c = 0; c < TRSM_COLUMNS; ++c) x[c] = minus_product(x[c], l[k], solved[side][k][c]);
      }
    }
  }

  UNROLL
  for (int c = 0; c < TRSM_COLUMNS; ++c) {
    if (me < n && left + c < cols) ENTRY(b, me * b_stride, left + c) = x[c];
  }
}
