// A large product by plain arithmetic. The threads stand in 16 rows, and each holds a square patch of the
// group's tile: in rows 16 apart, so that neighbours store to neighbouring memory.
#define WIDEST_PATCH PATCH_SIDE(IS_COMPLEX, 1)
#define RUN (16 / (int)sizeof(Scalar))  // the entries that one load from local memory can bring
#define MOST_SHARE (4 * 256 / GROUP_SIZE)

FUNCTION int slab_depth(bool large) { return (sizeof(Real) == 4 ? 8 : 4) * (large ? 1 : 2); }
/// A slab holds the lines of A, and then those of B, for some steps of the depth.
FUNCTION int slab_pitch(int side) { return (16 + GROUP_SIZE / 16) * side + (sizeof(Scalar) == 4 ? 4 : 2); }
#define SLAB_SIZE (8704 / sizeof(Scalar))

/// Brings the rows of one thread together, in runs. It moves bits, so the place of a sum is the sum of
/// places.
FUNCTION int row_place(int row) { return row / (16 * RUN) * (16 * RUN) + row % 16 * RUN + row / 16 % RUN; }

/// A thread's part in moving a factor to local memory: some lines, evenly spaced, at one step of the depth.
typedef struct {
  GLOBAL const Scalar* next;
  Index line_stride;
  Index slab_stride;
  int line;
  int depth;
  bool conjugate;
} Porter;

/// `along_depth` tells that the lines are contiguous.
FUNCTION Porter make_porter(GLOBAL const Scalar* factor, Index ld, bool along_depth, int op, Index first_line,
                            Index first_depth, const int depth) {
  const Index line_stride = along_depth ? ld : 1, depth_stride = along_depth ? 1 : ld;
  Porter porter;
  porter.depth = along_depth ? local_id() % depth : local_id() / (GROUP_SIZE / depth);
  porter.line = along_depth ? local_id() / depth : local_id() % (GROUP_SIZE / depth);
  porter.next =
      factor + (first_line + porter.line) * line_stride + (first_depth + porter.depth) * depth_stride;
  porter.line_stride = GROUP_SIZE / depth * line_stride;
  porter.slab_stride = depth * depth_stride;
  porter.conjugate = op == OP_ADJOINT;
  return porter;
}

FUNCTION void fetch_share(Scalar* share, Porter* porter, const int lines, const int spacing, int lines_left,
                          int depth_left) {
  const int present = porter->depth < depth_left ? lines_left - porter->line : 0;
  UNROLL
  for (int s = 0; s < lines / spacing; ++s)
    share[s] = s * spacing < present ? porter->next[s * porter->line_stride] : ZERO;
  porter->next += porter->slab_stride;
}

FUNCTION Scalar carried(const Porter* porter, Scalar entry) {
  return porter->conjugate ? conjugated(entry) : entry;
}

FUNCTION void multiply_patches(const bool large, Index m, Index n, Index k, Index slice_depth, Scalar alpha,
                               GLOBAL const Scalar* a, Index a_ld, int op_a, GLOBAL const Scalar* b,
                               Index b_ld, int op_b, Scalar beta, GLOBAL Scalar* c, Index c_ld,
                               LOCAL_POINTER Scalar* slab) {
  const int side = PATCH_SIDE(IS_COMPLEX, large), height = 16 * side, width = GROUP_SIZE / 16 * side;
  const int depth = slab_depth(large), pitch = slab_pitch(side), spacing = GROUP_SIZE / depth;
  const Corner corner = tile_in_bands(m, height, width);
  const Index first_depth = group_y() * slice_depth;
  const int depths = (int)min(slice_depth, k - first_depth), rows = (int)(m - corner.top),
            cols = (int)(n - corner.left);
  const int row = local_id() % 16, column = local_id() / 16 * side;

  Porter of_a = make_porter(a, a_ld, op_a != OP_NONE, op_a, corner.top, first_depth, depth);
  Porter of_b = make_porter(b, b_ld, op_b == OP_NONE, op_b, corner.left, first_depth, depth);
  Scalar a_share[MOST_SHARE];
  Scalar b_share[MOST_SHARE];
  fetch_share(a_share, &of_a, height, spacing, rows, depths);
  fetch_share(b_share, &of_b, width, spacing, cols, depths);
  Scalar sums[WIDEST_PATCH * WIDEST_PATCH];
  UNROLL
  for (int p = 0; p < side * side; ++p) sums[p] = ZERO;

  for (int left = depths; left > 0; left -= depth) {
    UNROLL
    for (int s = 0; s < height / spacing; ++s)
      slab[of_a.depth * pitch + row_place(of_a.line) + row_place(s * spacing)] = carried(&of_a, a_share[s]);
    UNROLL
    for (int s = 0; s < width / spacing; ++s)
      slab[of_b.depth * pitch + height + of_b.line + s * spacing] = carried(&of_b, b_share[s]);
    // These loads travel while the slab is multiplied.
    fetch_share(a_share, &of_a, height, spacing, rows, left - depth);
    fetch_share(b_share, &of_b, width, spacing, cols, left - depth);
    group_barrier();
    UNROLL
    for (int d = 0; d < depth; ++d) {
      UNROLL
      for (int p = 0; p < side * side; ++p) {
        sums[p] = plus_product(sums[p], slab[d * pitch + row * RUN + row_place(p % side * 16)],
                               slab[d * pitch + height + column + p / side]);
      }
    }
    group_barrier();
  }

  GLOBAL Scalar* patch = c + corner.top + row + (group_y() * n + corner.left + column) * c_ld;
  UNROLL
  for (int j = 0; j < side; j += 2) {
    // All loads come before the first store, which the compiler must assume could change them.
    Scalar before[2 * WIDEST_PATCH];
    UNROLL
    for (int p = 0; p < 2 * side; ++p) {
      const bool is_read = !is_zero(beta) && row + p % side * 16 < rows && column + j + p / side < cols;
      before[p] = is_read ? patch[p % side * 16 + (j + p / side) * c_ld] : ZERO;
    }
    UNROLL
    for (int p = 0; p < 2 * side; ++p) {
      if (row + p % side * 16 < rows && column + j + p / side < cols)
        patch[p % side * 16 + (j + p / side) * c_ld] =
            plus_product(times(beta, before[p]), alpha, sums[j * side + p]);
    }
  }
}

/// A group a tile. Slice y of the depth goes to the n columns of c from y n on.
#define MULTIPLY_IN_PATCHES(name, large)                                                                     \
  name(Index m, Index n, Index k, Index slice_depth, Scalar alpha, MATRIX(a), int op_a, MATRIX(b), int op_b, \
       Scalar beta, MATRIX(c)) {                                                                             \
    LOCAL Scalar slab[SLAB_SIZE] __attribute__((aligned(16)));                                               \
    multiply_patches(large, m, n, k, slice_depth, alpha, &AT(a, 0), a_ld, op_a, &AT(b, 0), b_ld, op_b, beta, \
                     &AT(c, 0), c_ld, slab);                                                                 \
  }

// clang-format off
KERNEL MULTIPLY_IN_PATCHES(multiply_in_small_patches, false)
KERNEL_OF(GROUP_SIZE, IS_DOUBLE ? 1 : 2) MULTIPLY_IN_PATCHES(multiply_in_large_patches, true)
    // clang-format on
