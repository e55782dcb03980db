// The leaf of the recursive triangular solve.

#define TRSM_STEP (IS_COMPLEX ? 8 : 16)
#define TRSM_BLOCK (TRSM_STEP * TRSM_STEP)
#define TRSM_BLOCK_SHARE ((TRSM_BLOCK + GROUP_SIZE - 1) / GROUP_SIZE)

/// This thread's share of the diagonal block at `top`, with zeros for what is not to be read.
FUNCTION void load_block_share(Scalar* share, GLOBAL const Scalar* a, Index row_stride, Index column_stride,
                               GLOBAL const Scalar* diagonal, Index diagonal_stride, int top, int n,
                               int diag) {
  UNROLL
  for (int s = 0; s < TRSM_BLOCK_SHARE; ++s) {
    const int place = local_id() + s * GROUP_SIZE;
    const int i = top + place % TRSM_STEP, j = top + place / TRSM_STEP;
    GLOBAL const Scalar* entry =
        i == j ? diagonal + i * diagonal_stride : a + i * row_stride + j * column_stride;
    share[s] = i < n && j <= i - (diag == DIAG_UNIT) ? *entry : ZERO;
  }
}

/// Solves for one of the TRSM_COLUMNS columns. The block has `size` rows, if that is under TRSM_STEP.
FUNCTION void solve_block(LOCAL_POINTER Scalar* column, LOCAL_POINTER const Scalar* block, int diag,
                          int size) {
  Scalar y[TRSM_STEP];
  UNROLL
  for (int k = 0; k < TRSM_STEP; ++k) y[k] = column[k * TRSM_COLUMNS];
  UNROLL
  for (int k = 0; k < TRSM_STEP; ++k) {
    if (diag == DIAG_STORED && k < size) y[k] = divided(y[k], block[k + k * TRSM_STEP]);
    if (diag == DIAG_RECIPROCAL) y[k] = times(y[k], block[k + k * TRSM_STEP]);
    UNROLL
    for (int i = k + 1; i < TRSM_STEP; ++i) y[i] = minus_product(y[i], block[i + k * TRSM_STEP], y[k]);
  }
  UNROLL
  for (int k = 0; k < TRSM_STEP; ++k) column[k * TRSM_COLUMNS] = y[k];
}

/// Forward substitution with a triangle of order n <= GROUP_SIZE / teams. A thread holds one row of its
/// team's columns of B. In each round, one thread per column solves the next diagonal block, and then all
/// rows below are updated.
KERNEL trsm_leaf(Index order, Index cols, ARRAY(Scalar, a), Index row_stride, Index column_stride,
                 int conjugate, int diag, ARRAY(Scalar, diagonal), Index diagonal_stride, ARRAY(Scalar, b),
                 Index b_stride, Index b_ld, int teams) {
  LOCAL Scalar block[TRSM_BLOCK];
  // Double-buffered, so that a round needs no barrier at its end. The spare row puts the teams on different
  // banks.
  LOCAL Scalar solved[2][TRSM_MAX_TEAMS][TRSM_STEP + 1][TRSM_COLUMNS];
  const int n = (int)order, thread = local_id(), me = thread % (GROUP_SIZE / teams),
            team = thread / (GROUP_SIZE / teams);
  const Index first = (Index)group_x() * teams * TRSM_COLUMNS, left = first + team * TRSM_COLUMNS;

  Scalar x[TRSM_COLUMNS];
  UNROLL
  for (int c = 0; c < TRSM_COLUMNS; ++c)
    x[c] = me < n && left + c < cols ? ENTRY(b, me * b_stride, left + c) : ZERO;
  Scalar share[TRSM_BLOCK_SHARE];
  load_block_share(share, &AT(a, 0), row_stride, column_stride, &AT(diagonal, 0), diagonal_stride, 0, n,
                   diag);

  for (int top = 0; top < n; top += TRSM_STEP) {
    const int set = top / TRSM_STEP % 2;
    const bool in_block = me >= top && me < top + TRSM_STEP;
    const bool below = me >= top + TRSM_STEP && me < n;
    UNROLL
    for (int s = 0; s < TRSM_BLOCK_SHARE; ++s) {
      if (thread + s * GROUP_SIZE < TRSM_BLOCK)
        block[thread + s * GROUP_SIZE] = conjugate ? conjugated(share[s]) : share[s];
    }
    if (in_block) {
      UNROLL
      for (int c = 0; c < TRSM_COLUMNS; ++c) solved[set][team][me - top][c] = x[c];
    }
    // Prefetch while the block is solved.
    load_block_share(share, &AT(a, 0), row_stride, column_stride, &AT(diagonal, 0), diagonal_stride,
                     top + TRSM_STEP, n, diag);
    Scalar l[TRSM_STEP];
    // A running pointer costs a fraction of the instructions that a product for each entry would.
    GLOBAL const Scalar* entry = &AT(a, min(me, n - 1) * row_stride + top * column_stride);
    UNROLL
    for (int k = 0; k < TRSM_STEP; ++k, entry += column_stride) l[k] = below ? *entry : ZERO;
    group_barrier();

    if (thread < teams * TRSM_COLUMNS && first + thread < cols) {
      LOCAL_POINTER Scalar* column = &solved[set][thread / TRSM_COLUMNS][0][thread % TRSM_COLUMNS];
      // Each kind of diagonal gets code of its own: without branches, loads can run ahead of the arithmetic.
      if (diag == DIAG_UNIT) {
        solve_block(column, block, DIAG_UNIT, n - top);
      } else if (diag == DIAG_RECIPROCAL) {
        solve_block(column, block, DIAG_RECIPROCAL, n - top);
      } else {
        solve_block(column, block, DIAG_STORED, n - top);
      }
    }
    group_barrier();

    if (in_block) {
      UNROLL
      for (int c = 0; c < TRSM_COLUMNS; ++c) x[c] = solved[set][team][me - top][c];
    } else if (below) {
      UNROLL
      for (int k = 0; k < TRSM_STEP; ++k) {
        const Scalar factor = conjugate ? conjugated(l[k]) : l[k];
        UNROLL
        for (int c = 0; c < TRSM_COLUMNS; ++c) x[c] = minus_product(x[c], factor, solved[set][team][k][c]);
      }
    }
  }

  UNROLL
  for (int c = 0; c < TRSM_COLUMNS; ++c) {
    if (me < n && left + c < cols) ENTRY(b, me * b_stride, left + c) = x[c];
  }
}
