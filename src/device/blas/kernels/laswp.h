// Row swaps. swap_rows moves only the rows that the pivots name. plan_moves and move_rows do the same for
// many swaps in one pass. trace_swaps and permute_rows move whole columns, which is faster if most rows
// change.

#define LASWP_CHUNK (GROUP_SIZE / 2)

typedef struct {
  int from;
  int to;
} RowMove;

/// The swaps of the rows from `first` on with their `partners`, as one gather. Two threads serve a swap, one
/// for each of its rows, and trace back where that row's content comes from. Both rows are equal if nothing
/// moves.
FUNCTION RowMove trace_move(LOCAL_POINTER const int* partners, int first, int size, int swap,
                            bool serves_partner, int backward) {
  int row = 0, source = 0;
  if (swap < size) {
    row = source = serves_partner ? partners[swap] : first + swap;
    int last_to_name_row = -1;
    for (int s = size - 1; s >= 0; --s) {
      const int partner = partners[s];
      source = source == partner ? first + s : source == first + s ? partner : source;
      if (partner == row) last_to_name_row = max(last_to_name_row, s);
    }
    // Only one thread may move a row: the row's own thread if the row is in the chunk, and otherwise the
    // thread of the last swap that names it.
    if (serves_partner && (last_to_name_row != swap || (row >= first && row < first + size))) source = row;
  }
  RowMove move;
  move.from = backward ? row : source;
  move.to = backward ? source : row;
  return move;
}

/// Applies the swaps a chunk at a time.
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

    const RowMove move = trace_move(partners, first, size, swap, serves_partner, backward);
    const int from = move.from, to = move.to;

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

/// Lists the moves of one long chunk in `moves`: all sources, and then all targets.
KERNEL plan_moves(int first, int size, ARRAY(int, pivots), int origin, int backward, ARRAY(int, moves)) {
  LOCAL int partners[LASWP_MOVES * GROUP_SIZE / 2];
  for (int s = local_id(); s < size; s += GROUP_SIZE) partners[s] = AT(pivots, first + s) - 1 - origin;
  group_barrier();
  const int index = group_x() * GROUP_SIZE + local_id();
  const RowMove move =
      trace_move(partners, first, size, index < size ? index : index - size, index >= size, backward);
  AT(moves, index) = move.from;
  AT(moves, index + groups_x() * GROUP_SIZE) = move.to;
}

/// A thread makes `share` moves in each column, which is a power of two. A group makes all moves of a column
/// at once, so that rows near each other cost only one access to memory.
KERNEL move_rows(Index cols, MATRIX(a), int share, ARRAY(int, moves)) {
  const int together = LASWP_MOVES / share;
  int from[LASWP_MOVES];
  int to[LASWP_MOVES];
  int column[LASWP_MOVES];
  UNROLL
  for (int s = 0; s < LASWP_MOVES; ++s) {
    const int index = (s & (share - 1)) * GROUP_SIZE + local_id();
    from[s] = AT(moves, index);
    to[s] = AT(moves, index + share * GROUP_SIZE);
    column[s] = s / share;
  }
  for (Index left = (Index)group_x() * together; left < cols; left += (Index)groups_x() * together) {
    Scalar moving[LASWP_MOVES];
    UNROLL
    for (int s = 0; s < LASWP_MOVES; ++s)
      moving[s] = from[s] != to[s] && left + column[s] < cols ? ENTRY(a, from[s], left + column[s]) : ZERO;
    group_barrier();
    UNROLL
    for (int s = 0; s < LASWP_MOVES; ++s) {
      if (from[s] != to[s] && left + column[s] < cols) ENTRY(a, to[s], left + column[s]) = moving[s];
    }
  }
}

#define TRACE_BATCH 8

/// Where each row's content comes from, after all the swaps. A thread follows one row back through them. From
/// the row `traced` on, `sources` already holds the way back through later swaps. It counts rows as the
/// pivots do.
KERNEL trace_swaps(Index rows, Index count, ARRAY(int, pivots), int origin, int backward, Index traced,
                   ARRAY(int, sources)) {
  LOCAL int partners[GROUP_SIZE];
  const Index row = (Index)group_x() * GROUP_SIZE + local_id();
  const int step = backward ? 1 : -1, start = backward ? 0 : (int)count - 1;
  int source = row >= traced && row < rows ? AT(sources, row) - origin : (int)min(row, rows - 1);
  for (Index done = 0; done < count; done += GROUP_SIZE) {
    const int first = start + step * (int)done, own = first + step * local_id();
    // Past the end, a row swaps with itself.
    const int partner = done + local_id() < count ? AT(pivots, own) - 1 - origin : own;
    group_barrier();
    partners[local_id()] = partner;
    group_barrier();
    for (int batch = 0; batch < GROUP_SIZE; batch += TRACE_BATCH) {
      // Nearly always, no swap of the batch names this row. These tests are independent, unlike the swaps
      // below.
      bool is_named = (unsigned)(step * (source - first) - batch) < TRACE_BATCH;
      UNROLL
      for (int s = batch; s < batch + TRACE_BATCH; ++s) is_named |= source == partners[s];
      if (!is_named) continue;
      UNROLL
      for (int s = batch; s < batch + TRACE_BATCH; ++s)
        source = source == partners[s] ? first + step * s : source == first + step * s ? partners[s] : source;
    }
  }
  if (row < rows) AT(sources, row) = source + origin;
}

#define GATHER_BATCH 8

FUNCTION void gather_batch(Index top, Index rows, GLOBAL const int* sources, int origin,
                           GLOBAL const Scalar* from, GLOBAL Scalar* to, bool permutes) {
  Scalar moving[GATHER_BATCH];
  UNROLL
  for (int s = 0; s < GATHER_BATCH; ++s) {
    const Index i = top + s * GROUP_SIZE;
    moving[s] = i < rows ? from[permutes ? sources[i] - origin : i] : ZERO;
  }
  UNROLL
  for (int s = 0; s < GATHER_BATCH; ++s) {
    if (top + s * GROUP_SIZE < rows) to[top + s * GROUP_SIZE] = moving[s];
  }
}

/// A group gathers a column at a time into its own column of `spare`, and copies it back.
KERNEL permute_rows(Index rows, Index cols, MATRIX(a), ARRAY(int, sources), int origin, MATRIX(spare)) {
  for (Index j = group_x(); j < cols; j += groups_x()) {
    for (Index top = local_id(); top < rows; top += GATHER_BATCH * GROUP_SIZE)
      gather_batch(top, rows, &AT(sources, 0), origin, &ENTRY(a, 0, j), &ENTRY(spare, 0, group_x()), true);
    group_barrier();
    for (Index top = local_id(); top < rows; top += GATHER_BATCH * GROUP_SIZE)
      gather_batch(top, rows, &AT(sources, 0), origin, &ENTRY(spare, 0, group_x()), &ENTRY(a, 0, j), false);
  }
}
