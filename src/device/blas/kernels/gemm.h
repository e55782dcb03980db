// The thin GEMM, for small results and long sums. A team of 8 x 8 threads holds a tile of the result, and a
// group's teams divide the depth among them. The sums are compensated, so their error does not grow with the
// depth.
#define TILE GEMM_TILE(sizeof(Scalar))
#define TILE_DEPTH (sizeof(Scalar) == 4 ? 32 : 16)
#define TILE_SHARE (TILE * TILE_DEPTH / GROUP_SIZE)
#define REGISTER_TILE (TILE / 8)
#define TEAMS (GROUP_SIZE / 64)
#define PLAIN_DEPTH (16 * TEAMS)  // of which a thread adds 16 terms without compensation

/// An operand, seen as lines that run along the depth: the rows of op(A), or the columns of op(B).
typedef struct {
  GLOBAL const Scalar* start;
  Index ld;
  Index count;
  bool contiguous;
  bool conjugate;
} Lines;

FUNCTION Lines make_lines(GLOBAL const Scalar* start, Index ld, Index count, bool contiguous, int op) {
  Lines lines;
  lines.start = start;
  lines.ld = ld;
  lines.count = count;
  lines.contiguous = contiguous;
  lines.conjugate = op == OP_ADJOINT;
  return lines;
}

// Where entry s of a thread's share lies in a tile. Neighbouring threads read neighbouring memory.
FUNCTION int share_line(bool contiguous, int s) {
  const int place = local_id() + s * GROUP_SIZE;
  return contiguous ? place / TILE_DEPTH : place % TILE;
}
FUNCTION int share_depth(bool contiguous, int s) {
  const int place = local_id() + s * GROUP_SIZE;
  return contiguous ? place % TILE_DEPTH : place / TILE;
}

FUNCTION void load_tile_share(Scalar* share, const Lines* lines, Index first, Index depth, Index depth_end) {
  UNROLL
  for (int s = 0; s < TILE_SHARE; ++s) {
    const Index line = first + share_line(lines->contiguous, s),
                d = depth + share_depth(lines->contiguous, s);
    const Index offset = lines->contiguous ? d + line * lines->ld : line + d * lines->ld;
    share[s] = line < lines->count && d < depth_end ? lines->start[offset] : ZERO;
  }
}

FUNCTION void store_tile_share(const Scalar* share, const Lines* lines, LOCAL_POINTER Scalar* tile) {
  UNROLL
  for (int s = 0; s < TILE_SHARE; ++s) {
    tile[share_line(lines->contiguous, s) + share_depth(lines->contiguous, s) * (TILE + 1)] =
        lines->conjugate ? conjugated(share[s]) : share[s];
  }
}

FUNCTION void update_entry(GLOBAL Scalar* entry, Scalar alpha, Scalar product, Scalar beta) {
  *entry = plus_product(is_zero(beta) ? ZERO : times(beta, *entry), alpha, product);
}

/// Split-K slice group_y() goes to the n columns of c from group_y() * n on.
KERNEL gemm_thin(Index m, Index n, Index k, Index slice_depth, Scalar alpha, MATRIX(a), int op_a, MATRIX(b),
                 int op_b, Scalar beta, MATRIX(c)) {
  LOCAL Scalar tiles[2 * TILE_DEPTH * (TILE + 1)];  // of A and B, and at the end that of the result
  LOCAL_POINTER Scalar* b_tile = tiles + TILE_DEPTH * (TILE + 1);
  const Lines of_a = make_lines(&AT(a, 0), a_ld, m, op_a != OP_NONE, op_a);
  const Lines of_b = make_lines(&AT(b, 0), b_ld, n, op_b == OP_NONE, op_b);
  const Index depth_begin = group_y() * slice_depth, depth_end = min(k, depth_begin + slice_depth);
  const Index tiles_down = (m + TILE - 1) / TILE, tiles_across = (n + TILE - 1) / TILE;
  const int row = local_id() % 8, column = local_id() / 8 % 8, team = local_id() / 64;

  for (Index t = group_x(); t < tiles_down * tiles_across; t += groups_x()) {
    const Index top = t % tiles_down * TILE, left = t / tiles_down * TILE;
    Scalar sum[REGISTER_TILE * REGISTER_TILE];
    Scalar total[REGISTER_TILE * REGISTER_TILE];
    UNROLL
    for (int p = 0; p < REGISTER_TILE * REGISTER_TILE; ++p) sum[p] = total[p] = ZERO;
    Scalar a_share[TILE_SHARE];
    Scalar b_share[TILE_SHARE];
    load_tile_share(a_share, &of_a, top, depth_begin, depth_end);
    load_tile_share(b_share, &of_b, left, depth_begin, depth_end);

    for (Index depth = depth_begin; depth < depth_end; depth += TILE_DEPTH) {
      store_tile_share(a_share, &of_a, tiles);
      store_tile_share(b_share, &of_b, b_tile);
      group_barrier();
      // Prefetch the next tiles while these are multiplied.
      load_tile_share(a_share, &of_a, top, depth + TILE_DEPTH, depth_end);
      load_tile_share(b_share, &of_b, left, depth + TILE_DEPTH, depth_end);
      for (int step = 0; step < TILE_DEPTH / TEAMS; ++step) {
        const int level = (team + step * TEAMS) * (TILE + 1);
        UNROLL
        for (int p = 0; p < REGISTER_TILE * REGISTER_TILE; ++p) {
          sum[p] = plus_product(sum[p], tiles[level + row + p % REGISTER_TILE * 8],
                                b_tile[level + column + p / REGISTER_TILE * 8]);
        }
      }
      if ((depth - depth_begin + TILE_DEPTH) % PLAIN_DEPTH == 0) {
        UNROLL
        for (int p = 0; p < REGISTER_TILE * REGISTER_TILE; ++p) add_compensated(&total[p], &sum[p]);
      }
      group_barrier();
    }
    UNROLL
    for (int p = 0; p < REGISTER_TILE * REGISTER_TILE; ++p) sum[p] = plus(total[p], sum[p]);

    for (int t = 0; t < TEAMS; ++t) {
      UNROLL
      for (int p = 0; p < REGISTER_TILE * REGISTER_TILE; ++p) {
        const int place = row + p % REGISTER_TILE * 8 + (column + p / REGISTER_TILE * 8) * (TILE + 1);
        if (team == t) tiles[place] = t == 0 ? sum[p] : plus(tiles[place], sum[p]);
      }
      group_barrier();
    }
    for (int place = local_id(); place < TILE * TILE; place += GROUP_SIZE) {
      const Index i = top + place % TILE, j = left + place / TILE;
      if (i < m && j < n)
        update_entry(&ENTRY(c, i, group_y() * n + j), alpha, tiles[place + place / TILE], beta);
    }
    group_barrier();
  }
}

/// As gemm_thin for A^H B, with a group for each entry of the result.
KERNEL gemm_dot_products(Index m, Index n, Index k, Index slice_depth, Scalar alpha, MATRIX(a), MATRIX(b),
                         Scalar beta, MATRIX(c)) {
  LOCAL Scalar partial[GROUP_SIZE];
  const int me = local_id();
  const Index j = group_x() / m, i = group_x() - j * m;
  const Index depth_begin = group_y() * slice_depth, depth_end = min(k, depth_begin + slice_depth);
  Scalar sum = ZERO;
  Scalar part = ZERO;
  for (Index depth = depth_begin + me; depth < depth_end; depth += GROUP_SIZE) {
    part = plus_product(part, conjugated(ENTRY(a, depth, i)), ENTRY(b, depth, j));
    add_compensated(&sum, &part);
  }
  partial[me] = sum;
  group_barrier();
  for (int gap = GROUP_SIZE / 2; gap > 0; gap /= 2) {
    if (me < gap) partial[me] = plus(partial[me], partial[me + gap]);
    group_barrier();
  }
  if (me == 0) update_entry(&ENTRY(c, i, group_y() * n + j), alpha, partial[0], beta);
}

#define SLICE_BATCH 4

/// A group adds up the slices of `entries` entries, in a fixed order. That number is a power of two.
KERNEL reduce_split_k(Index m, Index n, int slices, int entries, Scalar alpha, ARRAY(Scalar, parts),
                      Scalar beta, MATRIX(c)) {
  LOCAL Scalar partial[GROUP_SIZE];
  const int me = local_id(), sharing = GROUP_SIZE / entries;
  // The slices fit in a workspace, so 32 bits can count their entries.
  const int size = (int)(m * n), entry = group_x() * entries + (me & (entries - 1));
  Scalar sum = ZERO;
  Scalar part = ZERO;
  for (int first = me / entries; entry < size && first < slices; first += SLICE_BATCH * sharing) {
    Scalar terms[SLICE_BATCH];
    UNROLL
    for (int s = 0; s < SLICE_BATCH; ++s)
      terms[s] = first + s * sharing < slices ? AT(parts, entry + (first + s * sharing) * size) : ZERO;
    UNROLL
    for (int s = 0; s < SLICE_BATCH; ++s) {
      part = plus(part, terms[s]);
      add_compensated(&sum, &part);
    }
  }
  partial[me] = sum;
  group_barrier();
  if (me < entries && entry < size) {
    for (int other = me + entries; other < GROUP_SIZE; other += entries) sum = plus(sum, partial[other]);
    update_entry(&ENTRY(c, entry % (int)m, entry / (int)m), alpha, sum, beta);
  }
}
