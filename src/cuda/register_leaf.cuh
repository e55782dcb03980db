// The LU of up to 128 columns in one launch of one cluster. Included once per precision, after the portable
// kernels.
//
// A thread owns a few rows, and holds a strip of their columns in registers. For each column, every block
// sends its best row to all blocks, so one exchange chooses the pivot and delivers its row. A swap only
// changes a row's `position`. The row stays at its `stored_row` in memory, and moves once, at the end.
// Between strips the same threads update the columns to come, which saves launches.

#if __CUDA_ARCH__ >= 900

/// A row that could be the pivot, with the bits of its entry's size. Sizes are ordered like their bits, with
/// NaN as the largest.
struct alignas(16) PivotCandidate {
  unsigned low;
  unsigned high;  // plus 1, so that 0 means that the row is not eligible
  int position;
  int id;

  FUNCTION std::uint64_t size() const { return std::uint64_t{high} << 32 | low; }
};

FUNCTION PivotCandidate make_pivot_candidate(Scalar entry, bool eligible, int position, int id) {
  // A sign is cheaper to mask than to take off by arithmetic.
  const Real size = IS_COMPLEX ? pivot_size(entry) : real_part(entry);
#if IS_DOUBLE
  const unsigned low = __double2loint(size), high = __double2hiint(size);
#else
  const unsigned low = 0, high = __float_as_uint(size);
#endif
  return {low, eligible ? (high & INT_MAX) + 1 : 0, position, id};
}

/// The lane with the best candidate. The high words nearly always decide.
FUNCTION int winning_lane(const PivotCandidate& candidate) {
  const unsigned highest = __reduce_max_sync(whole_warp, candidate.high);
  bool leads = candidate.high == highest;
  unsigned leaders = __ballot_sync(whole_warp, leads);
  if (__builtin_expect((leaders & (leaders - 1)) != 0 && highest != 0, 0)) {
    if (IS_DOUBLE) leads &= candidate.low == __reduce_max_sync(whole_warp, leads ? candidate.low : 0);
    leads &= candidate.position == __reduce_min_sync(whole_warp, leads ? candidate.position : INT_MAX);
    leaders = __ballot_sync(whole_warp, leads);
  }
  return 31 - __clz(leaders);
}

/// How many scalars fit in `bytes`, up to `max_count`.
__host__ __device__ constexpr int fitting(int max_count, int bytes) {
  return bytes / int{sizeof(Scalar)} < max_count ? bytes / int{sizeof(Scalar)} : max_count;
}

/// A key orders entries by the first bits of their sizes, and its last bits tell whose it is. One reduction
/// then nearly always finds both the largest entry and its owner. Otherwise the key gets a mark of doubt.
namespace pivot_key {

constexpr unsigned id_bits = 0xFF;
constexpr unsigned doubt = 0x100;
constexpr unsigned size_bits = ~(doubt | id_bits);
constexpr unsigned eligible = 1U << 31;  // in place of the sign

FUNCTION unsigned make(Scalar entry, bool is_eligible, unsigned id) {
  const Real size = IS_COMPLEX ? pivot_size(entry) : real_part(entry);
  const unsigned high = IS_DOUBLE ? __double2hiint(size) : __float_as_uint(size);
  return (high & (is_eligible ? size_bits : 0)) | (is_eligible ? eligible | id : id);
}

FUNCTION bool ties(unsigned key, unsigned largest) { return (key ^ largest) - 1 < ~size_bits; }

/// The winner of one comparison, with its id for the next.
FUNCTION unsigned pass_on(unsigned largest, bool is_tied, unsigned id) {
  return (largest & ~id_bits) | id | (is_tied ? doubt : 0);
}

}  // namespace pivot_key

template <int Rows>
class RegisterLeaf {
 public:
  static constexpr int strip = fitting(16, Rows <= 4 ? 128 : 64);
  static constexpr int threads = leaf_max_columns;
  static constexpr int warps = threads / warp_size;
  static constexpr int block_rows = threads * Rows;

  struct alignas(8) RowPlace {
    int position;
    int stored_row;
  };
  struct alignas(16) Header {
    unsigned key;
    RowPlace place;
  };
  struct CandidateRow {
    Header header;
    Piece pieces[strip / entries_per_piece];

    FUNCTION Scalar operator[](int c) const {
      return pieces[c / entries_per_piece].entries[c % entries_per_piece];
    }
  };

  /// Candidates come in two sets, for odd and even rounds. A block can be at most one round ahead of
  /// another, so it never overwrites what is still being read.
  struct Shared {
    uint4 keys_of_warps[2];
    CandidateRow of_warps[2][warps];
    CandidateRow of_blocks[2][leaf_max_blocks];
    Scalar finished[strip][block_rows];               // by column: this block's rows of the strip
    alignas(16) Scalar diagonal_block[strip][strip];  // by row: the strip's pivot rows
    /// By column: the strip's rows of U, right of the strip. The padding spreads the columns over the banks.
    alignas(16) Scalar u[leaf_max_columns][strip + entries_per_piece];
    int positions[block_rows];  // at the end of the strip
    RowPlace pivots[leaf_max_columns];
    int final_positions[leaf_max_columns];  // of the rows that are stored in the top square
    cluster::Mailbox mailboxes[3];          // for each set of candidates, and for the diagonal block
  };

  FUNCTION RegisterLeaf(Shared& shared, Scalar* a, int ld, int rows, int cols)
      : shared_(shared), a_(a), ld_(ld), cols_(cols) {
    UNROLL
    for (int r = 0; r < Rows; ++r) position_[r] = stored_row(r) < rows ? stored_row(r) : -1;
  }

  FUNCTION void factor(int* pivots, int origin) {
    if (me() < 3) shared_.mailboxes[me()].open();
    load_strip(0);
    cluster::arrive();
    cluster::wait();
    for (int left = 0; left < cols_; left += strip) {
      const int right = min(left + strip, cols_);
      factor_strip(left, right);
      UNROLL
      for (int r = 0; r < Rows; ++r) shared_.positions[local_row(r)] = position_[r];
      group_barrier();
      if (left > 0) cluster::wait();  // for the last update, which ended a strip ago
      if (right == cols_) {
        store_strip(left);
        break;
      }
      solve_u(left);
      update(right);
      group_barrier();
      load_strip(right);
      cluster::arrive();
    }
    move_rows();
    if (group_x() == 0 && me() < cols_) pivots[me()] = origin + shared_.pivots[me()].position + 1;
  }

 private:
  FUNCTION static int me() {
    __builtin_assume(threadIdx.x < threads);
    return local_id();
  }
  FUNCTION static int lane() { return me() % warp_size; }
  FUNCTION static int local_row(int r) { return me() + r * threads; }
  FUNCTION static int stored_row(int r) { return group_x() * block_rows + local_row(r); }
  FUNCTION Scalar& entry(int row, int column) const { return a_[row + column * ld_]; }

  /// A column past the end stands for the last one: the loops then need no test, and only repeat that
  /// column's work.
  FUNCTION void load_strip(int left) {
    UNROLL
    for (int c = 0; c < strip; ++c) {
      const Scalar* const own = &entry(stored_row(0), min(left + c, cols_ - 1));
      UNROLL
      for (int r = 0; r < Rows; ++r) x_[r][c] = load_if(position_[r] >= left, own + r * threads);
    }
  }

  /// Also stores the previous strip's rows of U. Until now, other blocks were reading the entries that those
  /// replace.
  FUNCTION void store_strip(int left) {
#pragma unroll 4
    for (int c = 0; c < min(strip, cols_ - left); ++c) {
      Scalar* const own = &entry(stored_row(0), left + c);
      UNROLL
      for (int r = 0; r < Rows; ++r)
        store_if(position_[r] >= left, own + r * threads, shared_.finished[c][local_row(r)]);
    }
    if (left == 0) return;
    for (int column = left + me() / strip + group_x() * (threads / strip); column < cols_;
         column += groups_x() * (threads / strip))
      entry(shared_.pivots[left - strip + me() % strip].stored_row, column) = shared_.u[column][me() % strip];
  }

  /// The row whose key is `chosen` becomes the warp's candidate, with its first `Width` registers.
  template <int Width>
  FUNCTION void offer(const unsigned (&keys)[Rows], unsigned chosen) {
    CandidateRow& candidate = shared_.of_warps[round_ & 1][me() / warp_size];
    UNROLL
    for (int r = 0; r < Rows; ++r) {
      if (keys[r] == chosen) {
        candidate.header.place = {position_[r], stored_row(r)};
        UNROLL
        for (int c = 0; c < Width; ++c)
          candidate.pieces[c / entries_per_piece].entries[c % entries_per_piece] = x_[r][c];
      }
    }
  }

  /// Sends this block's candidate to all blocks, and waits for theirs.
  template <int Width>
  FUNCTION void exchange(const CandidateRow& ours, unsigned key) {
    constexpr int pieces = 1 + Width / entries_per_piece;  // with the header
    constexpr int senders = pieces <= 8 ? 8 : 16;          // for each block
    const int piece = min(me() % senders, pieces - 1);
    uint4 value = reinterpret_cast<const uint4*>(&ours)[piece];
    if (piece == 0) value.x = key;
    cluster::Mailbox& mailbox = shared_.mailboxes[round_ & 1];
    uint4* const place = reinterpret_cast<uint4*>(&shared_.of_blocks[round_ & 1][group_x()]) + piece;
    if (me() % senders < pieces && me() / senders < groups_x()) {
      mailbox.send_if(true, me() / senders, place, value);
      if (senders > 8) mailbox.send_if(me() / senders + 8 < groups_x(), me() / senders + 8, place, value);
    }
    if (me() == 0) mailbox.expect(groups_x() * pieces * sizeof(uint4));
    mailbox.wait(round_ >> 1);
  }

  /// Chooses the pivot by keys. `is_in_doubt` is set if two keys tied, so that the choice may be wrong.
  template <int Width>
  FUNCTION const CandidateRow& choose_quickly(int column, bool& is_in_doubt) {
    const int set = round_ & 1;
    unsigned keys[Rows];
    unsigned largest = 0;
    UNROLL
    for (int r = 0; r < Rows; ++r) {
      keys[r] = pivot_key::make(x_[r][0], position_[r] >= column, r * warp_size + lane());
      largest = max(largest, keys[r]);
    }
    largest = __reduce_max_sync(whole_warp, largest);
    bool is_tied = false;
    UNROLL
    for (int r = 0; r < Rows; ++r) is_tied |= pivot_key::ties(keys[r], largest);
    offer<Width>(keys, largest);
    cluster::store_if(lane() == 0, &shared_.keys_of_warps[set].x + me() / warp_size,
                      pivot_key::pass_on(largest, __any_sync(whole_warp, is_tied), me() / warp_size));
    group_barrier();

    const uint4 four = shared_.keys_of_warps[set];
    largest = max(max(four.x, four.y), max(four.z, four.w));
    is_tied = pivot_key::ties(four.x, largest) | pivot_key::ties(four.y, largest) |
              pivot_key::ties(four.z, largest) | pivot_key::ties(four.w, largest);
    const CandidateRow* best = &shared_.of_warps[set][largest % warps];
    if (__builtin_expect(groups_x() > 1, 1)) {
      exchange<Width>(*best, pivot_key::pass_on(largest, is_tied, group_x()));
      const unsigned key = shared_.of_blocks[set][min(lane(), groups_x() - 1)].header.key;
      largest = __reduce_max_sync(whole_warp, key);
      is_tied = pivot_key::ties(key, largest);
      best = &shared_.of_blocks[set][largest & pivot_key::id_bits];
    }
    ++round_;
    is_in_doubt = is_tied | ((largest & pivot_key::doubt) != 0);
    return *best;
  }

  /// Chooses the pivot as LAPACK does: the largest, and among equals the first.
  FUNCTION const CandidateRow& choose_exactly(int column) {
    const auto best_of = [&](const CandidateRow* candidates, int count) -> const CandidateRow& {
      const CandidateRow& own = candidates[min(lane(), count - 1)];
      const int position = own.header.place.position;
      const int winner =
          winning_lane(make_pivot_candidate(own[0], position >= column && lane() < count, position, 0));
      return candidates[min(winner, count - 1)];
    };
    unsigned ids[Rows];
    PivotCandidate best{};
    UNROLL
    for (int r = 0; r < Rows; ++r) {
      ids[r] = local_row(r);
      const PivotCandidate own = make_pivot_candidate(x_[r][0], position_[r] >= column, position_[r], ids[r]);
      if (r == 0 || own.size() > best.size() || (own.size() == best.size() && own.position < best.position))
        best = own;
    }
    offer<strip>(ids, __shfl_sync(whole_warp, best.id, winning_lane(best)));
    group_barrier();
    const CandidateRow* chosen = &best_of(shared_.of_warps[round_ & 1], warps);
    if (groups_x() > 1) {
      exchange<strip>(*chosen, 0);
      chosen = &best_of(shared_.of_blocks[round_ & 1], groups_x());
    }
    ++round_;
    return *chosen;
  }

  /// The column is in each row's first register, and `Width` registers are still in use. The update shifts
  /// the registers by one, so the next column comes first.
  template <int Width>
  FUNCTION void eliminate(int column, const CandidateRow& pivot, const Scalar (&quotients)[Rows]) {
    const int position = pivot.header.place.position;
    UNROLL
    for (int r = 0; r < Rows; ++r) {
      position_[r] = position_[r] == position ? column : position_[r] == column ? position : position_[r];
      const bool below = position_[r] > column;
      const Scalar multiplier = below ? quotients[r] : ZERO;
      shared_.finished[column & (strip - 1)][local_row(r)] = below ? quotients[r] : x_[r][0];
      UNROLL
      for (int c = 1; c < Width; ++c) x_[r][c - 1] = minus_product(x_[r][c], multiplier, pivot[c]);
    }
    cluster::store_if(me() == 0, &shared_.pivots[column], make_int2(position, pivot.header.place.stored_row));
  }

  /// Returns the first column that it did not factor. All threads of the cluster agree on that.
  template <int Width>
  FUNCTION int factor_quickly(int column, int end) {
    // A short loop with few branches stays in the instruction cache. With one warp per scheduler, nothing
    // hides a miss.
#pragma unroll 1
    for (; column < end; ++column) {
      bool is_in_doubt;
      const CandidateRow& chosen = choose_quickly<Width>(column, is_in_doubt);
      CandidateRow pivot;
      UNROLL
      for (int p = 0; p < Width / entries_per_piece; ++p) pivot.pieces[p] = chosen.pieces[p];
      pivot.header = chosen.header;
      // A correction step makes the product with the inverse as accurate as a division, and exact wherever a
      // division is exact.
      const Scalar minus_inverse = negated_inverse(pivot[0]);
      Scalar quotients[Rows];
      UNROLL
      for (int r = 0; r < Rows; ++r) {
        const Scalar rough = minus_product(ZERO, x_[r][0], minus_inverse);
        quotients[r] = minus_product(rough, minus_product(x_[r][0], rough, pivot[0]), minus_inverse);
      }
      if (__builtin_expect(__any_sync(whole_warp, is_in_doubt | !is_safe_to_invert(pivot[0])), 0)) break;
      eliminate<Width>(column, pivot, quotients);
    }
    return column;
  }

  FUNCTION void factor_strip(int left, int right) {
    const int middle = min(left + strip / 2, right);
#pragma unroll 1
    for (int column = left;; ++column) {
      column = factor_quickly<strip>(column, middle);
      if (column >= middle) column = factor_quickly<strip / 2>(column, right);
      if (column == right) return;
      const CandidateRow& pivot = choose_exactly(column);
      Scalar quotients[Rows];
      UNROLL
      for (int r = 0; r < Rows; ++r) quotients[r] = is_zero(pivot[0]) ? ZERO : divided(x_[r][0], pivot[0]);
      eliminate<strip>(column, pivot, quotients);
    }
  }

  /// Each block sends the strip's pivot rows that it holds to all blocks.
  FUNCTION void share_diagonal_block(int left) {
    constexpr int pieces = strip / entries_per_piece;
    const int i = me() / pieces % strip, first = me() % pieces * entries_per_piece;
    const int row = shared_.pivots[left + i].stored_row;
    Piece piece;
    UNROLL
    for (int e = 0; e < entries_per_piece; ++e)
      piece.entries[e] = shared_.finished[first + e][row % block_rows];
    if (me() == 0) shared_.mailboxes[2].expect(groups_x() > 1 ? sizeof(shared_.diagonal_block) : 0);
    if (me() >= strip * pieces || row / block_rows != group_x()) return;
    uint4* const place = reinterpret_cast<uint4*>(&shared_.diagonal_block[i][first]);
    // A cluster of one block may not send messages.
    if (groups_x() == 1) {
      *place = bits_of(piece);
      return;
    }
#pragma unroll 1
    for (int block = 0; block < groups_x(); ++block)
      shared_.mailboxes[2].send_if(true, block, place, bits_of(piece));
  }

  /// Every block works out the strip's rows of U for itself, one column per thread.
  FUNCTION void solve_u(int left) {
    const int column = left + strip + me();
    Scalar y[strip];
    UNROLL
    for (int k = 0; k < strip; ++k)
      y[k] = load_if(column < cols_, &entry(shared_.pivots[left + k].stored_row, column));
    share_diagonal_block(left);
    store_strip(left);
    group_barrier();
    shared_.mailboxes[2].wait(left / strip);
    if (column < cols_) {
      UNROLL
      for (int k = 0; k < strip; ++k) {
        UNROLL
        for (int i = k + 1; i < strip; ++i) y[i] = minus_product(y[i], shared_.diagonal_block[i][k], y[k]);
      }
      UNROLL
      for (int k = 0; k < strip; ++k) shared_.u[column][k] = y[k];
    }
    group_barrier();
  }

  /// Updates the columns from `first` on. A warp takes 128 rows, so that each entry of U that it reads from
  /// shared memory serves four products in each thread. If the block has few rows, the warps share them.
  FUNCTION void update(int first) {
    constexpr int batch = fitting(4, 32);
    constexpr int sharing = Rows < warps ? warps / Rows : 1;
    const int warp = me() / warp_size;
#pragma unroll 1
    for (int top = warp % Rows * threads + lane(); top < block_rows; top += warps * threads) {
      bool is_active[warps];
      UNROLL
      for (int i = 0; i < warps; ++i) is_active[i] = shared_.positions[top + i * warp_size] >= first;
      Scalar* const own = &entry(group_x() * block_rows + top, 0);
      const auto place = [&](int column, int i) {
        return own + min(column, cols_ - 1) * ld_ + i * warp_size;
      };
      const auto load = [&](Scalar(&values)[batch][warps], int left) {
        UNROLL
        for (int e = 0; e < batch * warps; ++e)
          values[e / warps][e % warps] = load_if(is_active[e % warps], place(left + e / warps, e % warps));
      };

      int left = first + warp / Rows * batch;
      Scalar ahead[batch][warps];
      load(ahead, left);
      Scalar l[strip][warps];
      UNROLL
      for (int e = 0; e < strip * warps; ++e)
        l[e / warps][e % warps] = shared_.finished[e / warps][top + e % warps * warp_size];
#pragma unroll 1
      for (; left < cols_; left += sharing * batch) {
        Scalar sum[batch][warps];
        UNROLL
        for (int e = 0; e < batch * warps; ++e) sum[e / warps][e % warps] = ahead[e / warps][e % warps];
        load(ahead, left + sharing * batch);
        UNROLL
        for (int k = 0; k < strip; ++k) {
          UNROLL
          for (int e = 0; e < batch * warps; ++e) {
            const int c = e / warps, i = e % warps;
            sum[c][i] = minus_product(sum[c][i], l[k][i], shared_.u[min(left + c, cols_ - 1)][k]);
          }
        }
        UNROLL
        for (int e = 0; e < batch * warps; ++e) {
          const int c = e / warps, i = e % warps;
          store_if(is_active[i], place(left + c, i), sum[c][i]);
        }
      }
    }
  }

  /// Pivot rows go to the top square, and the rows that were there go to the places that came free.
  FUNCTION void move_rows() {
    UNROLL
    for (int r = 0; r < Rows; ++r) {
      for (int block = 0; stored_row(r) < cols_ && block < groups_x(); ++block) {
        cluster::store_in(block, &shared_.final_positions[stored_row(r)], position_[r]);
      }
    }
    cluster::arrive();
    cluster::wait();
    const int source = me() < cols_ ? shared_.pivots[me()].stored_row : me();
    const int target = me() < cols_ ? shared_.final_positions[me()] : 0;
    constexpr int batch = 8;
    for (int left = group_x() * batch; left < cols_; left += groups_x() * batch) {
      Scalar rising[batch];
      Scalar sinking[batch];
      UNROLL
      for (int c = 0; c < batch; ++c) {
        rising[c] = source != me() && left + c < cols_ ? entry(source, left + c) : ZERO;
        sinking[c] = target >= cols_ && left + c < cols_ ? entry(me(), left + c) : ZERO;
      }
      group_barrier();
      UNROLL
      for (int c = 0; c < batch; ++c) {
        if (source != me() && left + c < cols_) entry(me(), left + c) = rising[c];
        if (target >= cols_ && left + c < cols_) entry(target, left + c) = sinking[c];
      }
    }
  }

  Shared& shared_;
  Scalar* a_;
  int ld_;
  int cols_;
  unsigned round_ = 0;
  int position_[Rows];  // -1 past the last row
  Scalar x_[Rows][strip];
};

template <int Rows>
__global__ __launch_bounds__(leaf_max_columns, 1) void register_leaf(Scalar* a, int ld, int rows, int cols,
                                                                     int* pivots, int origin) {
  using Leaf = RegisterLeaf<Rows>;
  static_assert(sizeof(typename Leaf::Shared) <= leaf_min_shared_bytes);
  extern __shared__ __align__(16) char local_workspace[];
  Leaf(*reinterpret_cast<typename Leaf::Shared*>(local_workspace), a, ld, rows, cols).factor(pivots, origin);
}

#else

/// For the host's table of kernels. Code without clusters is never launched.
template <int Rows>
__global__ void register_leaf(Scalar*, int, int, int, int*, int) {
  __trap();
}

#endif
