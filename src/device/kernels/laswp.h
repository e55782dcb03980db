#define LASWP_CHUNK (GROUP_SIZE / 2)

/// Applies the swaps a chunk at a time, each chunk as one gather. Two threads serve a swap, one for each of
/// its rows, and trace back through the chunk where that row's content comes from.
KERNEL swap_rows(Index cols, MATRIX(a), Index count, ARRAY(int, pivots), int origin, int backward) {
  LOCAL int partners[LASWP_CHUNK];
  const int swap = local_id() % LASWP_CHUNK;
  const bool serves_partner = local_id() >= LASWP_CHUNK;
  const int chunks = (int)((count + LASWP_CHUNK - 1) / LASWP_CHUNK);
  for (int chunk = 0; chunk < chunks; ++chunk) {
    const int first = (backward ? chunks - 1 - chunk : chunk) * LASWP_CHUNK;
    const int size = (int)min((Index)LASWP_CHUNK, count - first);
    if (local_id() < size) partners[swap] = AT(pivots, first + swap) - 1 - origin;
    group_barrier();

    int row = 0, source = 0;
    if (swap < size) {
      row = source = serves_partner ? partners[swap] : first + swap;
      int last_to_name_row = -1;
      for (int s = size - 1; s >= 0; --s) {
        const int partner = partners[s];
        source = source == partner ? first + s : source == first + s ? partner : source;
        if (partner == row) last_to_name_row = max(last_to_name_row, s);
      }
      // Each row has one mover: its own thread if it is in the chunk, else that of the last swap to name it.
      if (serves_partner && (last_to_name_row != swap || (row >= first && row < first + size))) source = row;
    }
    const int from = backward ? row : source, to = backward ? source : row;

    for (Index left = (Index)group_x() * LASWP_COLUMNS; left < cols;
         left += (Index)groups_x() * LASWP_COLUMNS) {
      Scalar moving[LASWP_COLUMNS];
      UNROLL
      for (int c = 0; c < LASWP_COLUMNS; ++c)
        moving[c] = from != to && left + c < cols ? ENTRY(a, from, left + c) : ZERO;
      group_barrier();
      UNROLL
      for (int c = 0; c < LASWP_COLUMNS; ++c) {
        if (from != to && left + c < cols) ENTRY(a, to, left + c) = moving[c];
      }
    }
    group_barrier();
  }
}
