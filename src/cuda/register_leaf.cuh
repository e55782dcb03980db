// The LU of up to 128 columns in one launch of one cluster. Included once a precision, after the portable
// kernels.
//
// A thread owns a few rows, and holds a strip of their columns in registers. For each column, every block
// sends its best row to all blocks, so one exchange settles the pivot and delivers its row. Rows stay at
// their home in memory and only change their position, a label; they move once, at the end. Between strips
// the same threads update the columns to come, so the cluster keeps its multiprocessors while a GEMM fills
// the rest of the card.

#if __CUDA_ARCH__ >= 900

constexpr int warp_size = 32;
constexpr unsigned whole_warp = ~0U;

/// A row's claim to be the pivot: the bits of its size, which order as sizes do, with NaN as the largest.
struct alignas(16) Bid {
  unsigned high;  // plus 1; 0 is no claim
  unsigned low;
  int position;
  int home;
};

FUNCTION Bid make_bid(Scalar entry, int position, int home) {
#if IS_DOUBLE
  const double size = pivot_size(entry);
  return {(static_cast<unsigned>(__double2hiint(size)) & INT_MAX) + 1,
          static_cast<unsigned>(__double2loint(size)), position, home};
#else
  return {(__float_as_uint(pivot_size(entry)) & INT_MAX) + 1, 0, position, home};
#endif
}

FUNCTION bool outbids(const Bid& a, const Bid& b) {
  if (a.high != b.high) return a.high > b.high;
  return a.low != b.low ? a.low > b.low : a.position < b.position;
}

/// The lane with the best bid. The high words nearly always settle it.
FUNCTION int winning_lane(const Bid& bid) {
  bool leads = bid.high == __reduce_max_sync(whole_warp, bid.high);
  unsigned leaders = __ballot_sync(whole_warp, leads);
  if ((leaders & (leaders - 1)) != 0) {
    if (IS_DOUBLE) leads &= bid.low == __reduce_max_sync(whole_warp, leads ? bid.low : 0);
    leads &= bid.position == __reduce_min_sync(whole_warp, leads ? bid.position : INT_MAX);
    leaders = __ballot_sync(whole_warp, leads);
  }
  return 31 - __clz(leaders);
}

/// How many scalars fit in `bytes`, up to `most`.
__host__ __device__ constexpr int fitting(int most, int bytes) {
  return bytes / int{sizeof(Scalar)} < most ? bytes / int{sizeof(Scalar)} : most;
}

template <int Rows>
class RegisterLeaf {
 public:
  static constexpr int strip = fitting(16, Rows <= 4 ? 128 : 64);

  struct alignas(16) Offer {
    Scalar row[strip];
    Bid bid;
  };

  /// Offers come in two sets, for odd and even columns. A block can be at most one column ahead of another,
  /// so it never overwrites what is still being read.
  struct Shared {
    Offer of_warps[2][leaf_most_threads / warp_size];
    Offer of_blocks[2][leaf_most_blocks];
    alignas(16) Scalar pivot_rows[strip][strip];     // the strip's diagonal block
    alignas(16) Scalar u[leaf_most_columns][strip];  // by column: the strip's rows of U, right of the strip
    int pivot_homes[leaf_most_columns];
    int final_positions[leaf_most_columns];  // of the rows whose home is in the top square
    cluster::Mailbox mailboxes[2];
  };

  FUNCTION RegisterLeaf(Shared& shared, Scalar* a, int ld, int rows, int cols)
      : shared_(shared), a_(a), ld_(ld), cols_(cols) {
    UNROLL
    for (int r = 0; r < Rows; ++r) position_[r] = home(r) < rows ? home(r) : -1;
  }

  FUNCTION void factor(int* pivots, int origin) {
    if (me() < 2) shared_.mailboxes[me()].open();
    cluster::arrive();
    for (int left = 0; left < cols_; left += strip) {
      load_strip(left);
      if (left == 0) cluster::wait();
      UNROLL
      for (int j = 0; j < strip; ++j) {
        if (left + j < cols_) factor_column(left, j, pivots, origin);
      }
      store_strip(left);
      if (left > 0) {
        cluster::wait();  // for the last update, which ended a strip ago
        store_u(left - strip);
      }
      if (left + strip < cols_) {
        solve_u(left);
        update(left + strip);
        cluster::arrive();
      }
    }
    move_rows();
  }

 private:
  FUNCTION static int me() { return local_id(); }
  FUNCTION static int threads() { return static_cast<int>(blockDim.x); }
  /// A thread's rows are a constant apart, so one address serves them all.
  FUNCTION static int home(int r) {
    return (group_x() * threads() + me()) / warp_size * warp_size * Rows + me() % warp_size + r * warp_size;
  }
  FUNCTION Scalar& entry(int row, int column) const { return a_[row + column * ld_]; }
  FUNCTION Scalar& own(int r, int column) const { return (&entry(home(0), column))[r * warp_size]; }

  FUNCTION void load_strip(int left) {
    UNROLL
    for (int r = 0; r < Rows; ++r) {
      UNROLL
      for (int c = 0; c < strip; ++c)
        x_[r][c] = position_[r] >= left && left + c < cols_ ? own(r, left + c) : ZERO;
    }
  }

  FUNCTION void store_strip(int left) {
    UNROLL
    for (int r = 0; r < Rows; ++r) {
      UNROLL
      for (int c = 0; c < strip; ++c) {
        if (position_[r] >= left && left + c < cols_) own(r, left + c) = x_[r][c];
      }
    }
  }

  FUNCTION static const Offer& best_of(const Offer* offers, int count) {
    const int lane = me() % warp_size;
    Bid bid = offers[min(lane, count - 1)].bid;
    if (lane >= count) bid.high = 0;
    return offers[min(winning_lane(bid), count - 1)];
  }

  FUNCTION void make_offer(Offer& offer, int column, int j) const {
    Bid best{0, 0, INT_MAX, 0};
    int best_r = 0;
    UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Bid bid = make_bid(x_[r][j], position_[r], home(r));
      if (position_[r] >= column && (r == 0 || outbids(bid, best))) {
        best = bid;
        best_r = r;
      }
    }
    const bool wins = me() % warp_size == winning_lane(best);
    if (wins) offer.bid = best;
    UNROLL
    for (int r = 0; r < Rows; ++r) {
      if (wins && best_r == r) {
        UNROLL
        for (int c = 0; c < strip; ++c) offer.row[c] = x_[r][c];
      }
    }
  }

  FUNCTION const Offer& exchange(int column, int j) {
    const int set = j % 2;
    const int blocks = groups_x();
    cluster::Mailbox& mailbox = shared_.mailboxes[set];
    if (blocks > 1 && me() == 0) mailbox.expect(blocks * sizeof(Offer));
    make_offer(shared_.of_warps[set][me() / warp_size], column, j);
    group_barrier();
    const Offer& ours = best_of(shared_.of_warps[set], threads() / warp_size);
    if (blocks == 1) return ours;

    constexpr int pieces = sizeof(Offer) / sizeof(uint4);
    uint4* place = reinterpret_cast<uint4*>(&shared_.of_blocks[set][group_x()]);
    for (int item = me(); item < blocks * pieces; item += threads()) {
      mailbox.send(item / pieces, place + item % pieces,
                   reinterpret_cast<const uint4*>(&ours)[item % pieces]);
    }
    mailbox.wait(column / 2);
    return best_of(shared_.of_blocks[set], blocks);
  }

  FUNCTION void factor_column(int left, int j, int* pivots, int origin) {
    const int column = left + j;
    const Offer& pivot = exchange(column, j);
    const Bid bid = pivot.bid;
    Scalar pivot_row[strip];
    UNROLL
    for (int c = j; c < strip; ++c) pivot_row[c] = pivot.row[c];
    UNROLL
    for (int r = 0; r < Rows; ++r) {
      position_[r] = position_[r] == bid.position ? column
                     : position_[r] == column     ? bid.position
                                                  : position_[r];
      if (position_[r] <= column || is_zero(pivot_row[j])) continue;
      x_[r][j] = divided(x_[r][j], pivot_row[j]);
      UNROLL
      for (int c = j + 1; c < strip; ++c) x_[r][c] = minus_product(x_[r][c], x_[r][j], pivot_row[c]);
    }
    // The last warp keeps the books, since the first has the most to send.
    const int clerk = threads() - 1 - me();
    if (clerk < strip) shared_.pivot_rows[j][clerk] = pivot.row[clerk];
    if (clerk == 0) shared_.pivot_homes[column] = bid.home;
    if (clerk == 0 && group_x() == 0) pivots[column] = origin + bid.position + 1;
  }

  /// Every block works out the strip's rows of U for itself, a column a thread.
  FUNCTION void solve_u(int left) {
    group_barrier();
    if (me() >= left + strip && me() < cols_) {
      Scalar y[strip];
      UNROLL
      for (int k = 0; k < strip; ++k) y[k] = entry(shared_.pivot_homes[left + k], me());
      UNROLL
      for (int i = 0; i < strip; ++i) {
        UNROLL
        for (int k = 0; k < i; ++k) y[i] = minus_product(y[i], shared_.pivot_rows[i][k], y[k]);
        shared_.u[me()][i] = y[i];
      }
    }
    group_barrier();
  }

  /// Must wait a strip, until no block still reads the entries that it replaces.
  FUNCTION void store_u(int left) {
    if (me() < left + strip || me() >= cols_ || me() % groups_x() != group_x()) return;
    UNROLL
    for (int k = 0; k < strip; ++k) entry(shared_.pivot_homes[left + k], me()) = shared_.u[me()][k];
  }

  /// Updates the columns from `first` on, a batch at a time, with the next batch already on its way.
  FUNCTION void update(int first) {
    constexpr int batch = fitting(8, 128 / Rows);
    Scalar ahead[Rows][batch];
    const auto load = [&](int left) {
      UNROLL
      for (int r = 0; r < Rows; ++r) {
        UNROLL
        for (int c = 0; c < batch; ++c)
          ahead[r][c] = position_[r] >= first && left + c < cols_ ? own(r, left + c) : ZERO;
      }
    };
    load(first);
    for (int left = first; left < cols_; left += batch) {
      Scalar sum[Rows][batch];
      memcpy(sum, ahead, sizeof(sum));
      load(left + batch);
      UNROLL
      for (int c = 0; c < batch; ++c) {
        const Scalar* u = shared_.u[min(left + c, cols_ - 1)];
        UNROLL
        for (int k = 0; k < strip; ++k) {
          UNROLL
          for (int r = 0; r < Rows; ++r) sum[r][c] = minus_product(sum[r][c], x_[r][k], u[k]);
        }
      }
      UNROLL
      for (int r = 0; r < Rows; ++r) {
        UNROLL
        for (int c = 0; c < batch; ++c) {
          if (position_[r] >= first && left + c < cols_) own(r, left + c) = sum[r][c];
        }
      }
    }
  }

  /// Pivot rows go to the top square, and the rows that were there go to the places that came free.
  FUNCTION void move_rows() {
    UNROLL
    for (int r = 0; r < Rows; ++r) {
      for (int block = 0; home(r) < cols_ && block < groups_x(); ++block) {
        cluster::store_in(block, &shared_.final_positions[home(r)], position_[r]);
      }
    }
    cluster::arrive();
    cluster::wait();
    const int source = me() < cols_ ? shared_.pivot_homes[me()] : me();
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
  int position_[Rows];  // -1 past the last row
  Scalar x_[Rows][strip];
};

template <int Rows>
__global__ __launch_bounds__(leaf_most_threads, 1) void register_leaf(Scalar* a, int ld, int rows, int cols,
                                                                      int* pivots, int origin) {
  __shared__ typename RegisterLeaf<Rows>::Shared shared;
  RegisterLeaf<Rows>(shared, a, ld, rows, cols).factor(pivots, origin);
}

#else

/// For the host's table of kernels. Code without clusters is never launched.
template <int Rows>
__global__ void register_leaf(Scalar*, int, int, int, int*, int) {
  __trap();
}

#endif
