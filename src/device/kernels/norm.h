/// Reduces lines of `factor` times A, each in a fixed order. A group takes `side_by_side` lines at a time, a
/// power of two.
KERNEL reduce_lines(Index lines, Index line_length, ARRAY(Scalar, a), Index line_stride, Index stride,
                    int side_by_side, int reduction, Real factor, ARRAY(Real, results)) {
  LOCAL Real partial[GROUP_SIZE];
  const int me = local_id();
  for (Index first = (Index)group_x() * side_by_side; first < lines;
       first += (Index)groups_x() * side_by_side) {
    const Index line = first + me % side_by_side;
    Real total = 0;
    Real lost = 0;  // Kahan's compensation: a long sum in single precision would otherwise stall
    for (Index k = me / side_by_side; line < lines && k < line_length; k += GROUP_SIZE / side_by_side) {
      const Scalar x = AT(a, line * line_stride + k * stride);
      const Real size = modulus(make_scalar(factor * real_part(x), factor * imag_part(x)));
      if (reduction == REDUCE_LARGEST) {
        total = fmax(total, size);
      } else {
        const Real term = (reduction == REDUCE_SQUARES ? size * size : size) - lost;
        const Real sum = total + term;
        lost = (sum - total) - term;
        total = sum;
      }
    }
    partial[me] = total;
    group_barrier();
    for (int gap = GROUP_SIZE / 2; gap > 0; gap /= 2) {
      if (me < gap && gap >= side_by_side) {
        const Real other = partial[me + gap];
        partial[me] = reduction == REDUCE_LARGEST ? fmax(partial[me], other) : partial[me] + other;
      }
      group_barrier();
    }
    if (me < side_by_side && line < lines) AT(results, line) = partial[me];
    group_barrier();
  }
}
