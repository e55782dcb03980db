// The Householder QR of up to 32 columns in one launch of one cluster. Included once per precision, after the
// portable kernels.
//
// The whole leaf is in registers. A team of `Team` neighbouring threads shares some rows, and each of them
// holds four columns, its slots. So most of a product over the rows is summed within a thread, and one
// exchange per column gives its length and its inner products with all the others. Each block also keeps its
// own copy of the top square, since a reflector needs a row of that square in every block.

#if __CUDA_ARCH__ >= 900

FUNCTION Scalar from_lane(Scalar x, int lane) {
  return make_scalar(__shfl_sync(whole_warp, real_part(x), lane),
                     __shfl_sync(whole_warp, imag_part(x), lane));
}

/// make_reflector without branches, for a column that has entries below `top`, and whose squared length is
/// near 1.
FUNCTION Reflector make_reflector_in_range(Scalar top, Real squared_length) {
  const Real inverse_length = reciprocal_root(squared_length);
  const Real rough = squared_length * inverse_length;
  Reflector h;
  h.beta = -copysign(fma(fma(-rough, rough, squared_length), inverse_length / 2, rough), real_part(top));
  h.gap = plus(top, make_scalar(-h.beta, 0));
  h.tau = divided_by_root(h.gap, {-h.beta, copysign(inverse_length, real_part(top))});
  h.inverse = scaled(negated_inverse(h.gap), -1);
  return h;
}

template <int Threads, int Team, int RowsBelow>
class ReflectorLeaf {
 public:
  static constexpr int slots = reflector_leaf_slots;
  static constexpr int width = slots * Team;
  static constexpr int teams = Threads / Team;
  static constexpr int warps = Threads / warp_size;
  /// A thread's first rows are in the top square.
  static constexpr int top_rows = (width + teams - 1) / teams;
  static constexpr int rows_held = top_rows + RowsBelow;

  /// A value for each column that is still in the registers.
  struct alignas(16) Line {
    Scalar entries[width];
  };

  /// Lines come in two sets, for odd and even rounds. A block can be at most one round ahead of another.
  struct Shared {
    Line of_warps[2][warps];
    Line of_blocks[2][leaf_max_blocks];  // zeros for blocks that do not exist
    Line top[2];                         // the row of the diagonal entry
    cluster::Mailbox mailboxes[2];
  };

  FUNCTION ReflectorLeaf(Shared& shared, Scalar* a, Index ld, int rows, int cols, Scalar* r, Index r_ld)
      : shared_(shared), a_(a), ld_(ld), rows_(rows), cols_(cols), r_(r), r_ld_(r_ld) {}

  FUNCTION void factor(Scalar* tau, int origin) {
    if (me() < 2) shared_.mailboxes[me()].open();
    load();
    for (int e = me(); e < 2 * leaf_max_blocks * width; e += Threads)
      shared_.of_blocks[e / width % 2][e / width / 2].entries[e % width] = ZERO;
    cluster::arrive();
    move_finished_rows(origin);
    cluster::wait();
    // These loops are not unrolled, so that they stay in the instruction cache. The slots rotate, so the
    // current column is always in the first.
#pragma unroll 1
    for (int left = 0; left < cols_; left += Team) {
      const int right = min(left + Team, cols_);
#pragma unroll 1
      for (int j = left;; ++j) {
        j = cols_ - left > 2 * Team ? reflect_quickly<slots>(j, right) : reflect_quickly<slots / 2>(j, right);
        if (j == right) break;
        reflect_with_scaling(j);
      }
      store_and_rotate_slots(left + member(), tau);
    }
    // No block may exit while its messages are in flight.
    cluster::arrive_without_release();
    cluster::wait();
  }

 private:
  using Column = Scalar[rows_held];

  FUNCTION static int me() {
    __builtin_assume(threadIdx.x < Threads);
    return local_id();
  }
  FUNCTION static int lane() { return me() % warp_size; }
  FUNCTION static int team() { return me() / Team; }
  FUNCTION static int member() { return me() % Team; }
  FUNCTION static int row(int i) {
    return i < top_rows ? i * teams + team()
                        : width + (group_x() * RowsBelow + i - top_rows) * teams + team();
  }
  FUNCTION bool has_row(int i) const { return row(i) < (i < top_rows ? min(rows_, int{width}) : rows_); }
  /// Only the first block counts and stores its copy of the top square. The test depends on the row, so that
  /// the compiler uses a select and not a branch.
  FUNCTION static bool is_copy(int i) { return i < top_rows && row(i) < group_x() * teams * top_rows; }

  FUNCTION void load() {
    UNROLL
    for (int s = 0; s < slots; ++s) {
      const int column = s * Team + member();
      UNROLL
      for (int i = 0; i < rows_held; ++i)
        x_[s][i] = load_if(column < cols_ && has_row(i), a_ + column * ld_ + row(i));
    }
  }

  FUNCTION void move_finished_rows(int origin) {
    for (int place = group_x() * Threads + me(); place < origin * cols_; place += groups_x() * Threads) {
      const int i = place % origin - origin, j = place / origin;
      r_[i + j * r_ld_] = a_[i + j * ld_];
      a_[i + j * ld_] = ZERO;
    }
  }

  /// The first slot still holds each column as it was when its reflector was made.
  FUNCTION void store_and_rotate_slots(int column, Scalar* tau) {
    store_if(column < cols_ && group_x() == 0 && team() == 0, tau + column, own_.tau);
    UNROLL
    for (int i = 0; i < rows_held; ++i) {
      const bool stores = column < cols_ && has_row(i) && !is_copy(i);
      Scalar entry = times(scaled(x_[0][i], power_of_two(-own_exponent_)), own_.inverse);
      if (i < top_rows) {
        store_if(stores && row(i) <= column, r_ + column * r_ld_ + row(i),
                 row(i) == column ? make_scalar(own_.beta * power_of_two(own_exponent_), 0) : x_[0][i]);
        entry = row(i) > column ? entry : row(i) == column ? ONE : ZERO;
      }
      store_if(stores, a_ + column * ld_ + row(i), entry);
      UNROLL
      for (int s = 0; s < slots; ++s) x_[s][i] = s + 1 < slots ? x_[(s + 1) % slots][i] : ZERO;
    }
  }

  /// This thread's rows of column j below the diagonal, times `scale`.
  FUNCTION void fetch_column(int j, Real scale, Column& v) const {
    UNROLL
    for (int i = 0; i < rows_held; ++i) {
      const Scalar entry = scaled(from_lane(x_[0][i], (lane() & -Team) | (j & (Team - 1))), scale);
      v[i] = i >= top_rows || row(i) > j ? entry : ZERO;
    }
  }

  /// v^H x. Two partial sums halve the chain of dependent additions.
  FUNCTION static Scalar product(const Column& v, const Column& x) {
    Scalar sums[2] = {ZERO, ZERO};
    UNROLL
    for (int i = 0; i < rows_held; ++i)
      sums[i % 2] = plus_product(sums[i % 2], conjugated(is_copy(i) ? ZERO : v[i]), x[i]);
    return plus(sums[0], sums[1]);
  }

  /// Each step halves the sums that a lane holds. In the end, lane c has that of column c.
  template <int Slots>
  FUNCTION static Scalar add_over_warp(const Scalar (&products)[Slots]) {
    const auto keep = [](int bit, Scalar first, Scalar second) {
      const bool keeps_second = (lane() & bit) != 0;
      return plus(keeps_second ? second : first, from_lane(keeps_second ? first : second, lane() ^ bit));
    };
    Scalar sum;
    if constexpr (Slots == 4) {
      sum = keep(Team, keep(2 * Team, products[0], products[2]), keep(2 * Team, products[1], products[3]));
    } else {
      sum = keep(Team, products[0], products[1]);
    }
    UNROLL
    for (int bit = Slots * Team; bit < warp_size; bit *= 2) sum = plus(sum, from_lane(sum, lane() ^ bit));
    return sum;
  }

  /// Entry c of the sum of the lines, by a tree.
  template <int Count>
  FUNCTION static Scalar add_lines(const Line* lines, int c) {
    if constexpr (Count == 1) {
      return lines->entries[c];
    } else {
      return plus(add_lines<Count / 2>(lines, c), add_lines<Count / 2>(lines + Count / 2, c));
    }
  }

  /// Gives lane c of every warp the whole product with column c, and returns the row of the diagonal entry.
  template <int Slots>
  FUNCTION const Line& exchange(int j, const Scalar (&products)[Slots], Scalar& total) {
    const int set = round_ & 1, blocks = groups_x(), c = lane() % (Slots * Team);
    UNROLL
    for (int s = 0; s < Slots; ++s) {
      const Scalar entry = j < teams ? x_[s][0] : x_[s][top_rows - 1];
      if (team() == (j & (teams - 1))) shared_.top[set].entries[s * Team + member()] = entry;
    }
    const Scalar of_warp = add_over_warp(products);
    if (lane() < Slots * Team) shared_.of_warps[set][me() / warp_size].entries[c] = of_warp;
    group_barrier();
    if (__builtin_expect(blocks > 1, 1)) {
      constexpr int pieces = Slots * Team / entries_per_piece;
      const int piece = me() % pieces;
      Piece ours;
      UNROLL
      for (int e = 0; e < entries_per_piece; ++e)
        ours.entries[e] = add_lines<warps>(shared_.of_warps[set], piece * entries_per_piece + e);
      cluster::Mailbox& mailbox = shared_.mailboxes[set];
      UNROLL
      for (int first = 0; first < leaf_max_blocks; first += Threads / pieces) {
        const int block = first + me() / pieces;
        mailbox.send_if(block < blocks, block,
                        reinterpret_cast<uint4*>(&shared_.of_blocks[set][group_x()]) + piece, bits_of(ours));
      }
      if (me() == 0) mailbox.expect(blocks * pieces * sizeof(Piece));
      mailbox.wait(round_ >> 1);
      total = add_lines<leaf_max_blocks>(shared_.of_blocks[set], c);
    } else {
      total = add_lines<warps>(shared_.of_warps[set], c);
    }
    ++round_;
    return shared_.top[set];
  }

  /// Applies the reflector of column j to the later columns. `totals` are their products with v.
  template <int Slots>
  FUNCTION void apply(int j, const Reflector& h, const Scalar (&tops)[Slots], const Scalar (&totals)[Slots],
                      Column& v) {
    const int owner = j & (Team - 1);
    UNROLL
    for (int i = 0; i < top_rows; ++i) v[i] = row(i) == j ? h.gap : v[i];
    UNROLL
    for (int s = 0; s < Slots; ++s) {
      const Scalar any = times(h.inverse, reflection_coefficient(h, tops[s], totals[s]));
      const Scalar multiple = s > 0 || member() > owner ? any : ZERO;
      UNROLL
      for (int i = 0; i < rows_held; ++i) x_[s][i] = minus_product(x_[s][i], v[i], multiple);
    }
    own_ = member() == owner ? h : own_;
    own_exponent_ = member() == owner ? exponent_ : own_exponent_;
  }

  template <int Slots>
  FUNCTION static void take_own(const Line& top, Scalar total, Scalar (&tops)[Slots],
                                Scalar (&totals)[Slots]) {
    UNROLL
    for (int s = 0; s < Slots; ++s) {
      tops[s] = top.entries[s * Team + member()];
      totals[s] = from_lane(total, s * Team + member());
    }
  }

  /// The usual case, in which the last column's scale suits the next. Returns the first column that it did
  /// not reflect. All threads of the cluster agree on that.
  template <int Slots>
  FUNCTION int reflect_quickly(int j, int end) {
    // Within this limit, a column's product with its scaled self does not underflow.
    if (abs(exponent_) > -REAL_MIN_EXPONENT / 2) return j;
    const Real scale = power_of_two(-exponent_);
#pragma unroll 1
    for (; j < end; ++j) {
      Column v;
      fetch_column(j, scale, v);
      Scalar products[Slots], total, tops[Slots], totals[Slots];
      UNROLL
      for (int s = 0; s < Slots; ++s) products[s] = product(v, x_[s]);
      const Line& top = exchange(j, products, total);
      const Scalar alpha = scaled(top.entries[j & (Team - 1)], scale);
      const Real squares = scale * real_part(from_lane(total, j & (Team - 1)));
      const Real squared_length = squared_modulus(alpha) + squares;
      take_own(top, total, tops, totals);
      const Reflector h = make_reflector_in_range(alpha, squared_length);
      const bool is_in_range = squares >= REAL_MIN && squared_length >= 1 / max_squared_length &&
                               squared_length <= max_squared_length;
      if (__builtin_expect(__any_sync(whole_warp, !is_in_range), 0)) break;
      apply(j, h, tops, totals, v);
    }
    return j;
  }

  /// Whether the column, at the present scale, has a length near enough to 1: its products with any others
  /// then neither overflow nor underflow. If not, this changes the scale towards that, as far as it can, and
  /// the caller tries again.
  FUNCTION bool accept_or_adjust_scale(Scalar alpha, Real scale, Real squares) {
    const Real total = squared_modulus(scaled(alpha, scale)) + squares;
    if (!(total < 1 / max_squared_length || total > max_squared_length) || (squares == 0 && is_zero(alpha)))
      return true;
    const int before = exponent_;
    exponent_ = min(max(before + bounded_exponent(total) / 2, REAL_MIN_EXPONENT), -REAL_MIN_EXPONENT);
    return exponent_ == before;
  }

  FUNCTION void reflect_with_scaling(int j) {
    const int owner = j & (Team - 1);
    Column v;
    Scalar tops[slots], totals[slots], alpha;
    Real scale, squares;
    do {
      scale = power_of_two(-exponent_);
      fetch_column(j, scale, v);
      Scalar products[slots], total;
      UNROLL
      for (int s = 0; s < slots; ++s) products[s] = product(v, x_[s]);
      if (member() == owner) {
        products[0] = product(v, v);
        // Only a column of zeros may sum to zero.
        bool has_entries = false;
        UNROLL
        for (int i = 0; i < rows_held; ++i) has_entries |= !is_copy(i) && row(i) > j && !is_zero(x_[0][i]);
        if (has_entries && real_part(products[0]) == 0) products[0] = make_scalar(REAL_MIN, 0);
      }
      const Line& top = exchange(j, products, total);
      take_own(top, total, tops, totals);
      alpha = top.entries[owner];
      squares = real_part(from_lane(total, owner));
    } while (__any_sync(whole_warp, !accept_or_adjust_scale(alpha, scale, squares)));
    apply(j, make_reflector(alpha, scale, squares, squares != 0), tops, totals, v);
  }

  static constexpr Real max_squared_length = IS_DOUBLE ? 0x1p80 : 0x1p24;

  Shared& shared_;
  Scalar* a_;
  Index ld_;
  int rows_;
  int cols_;
  Scalar* r_;
  Index r_ld_;
  unsigned round_ = 0;
  int exponent_ = 0;  // of the last column's length, as a guess for the next
  Reflector own_{};   // of the column in this thread's first slot
  int own_exponent_ = 0;
  Column x_[slots];
};

#endif

/// `a` and `r` point at the diagonal, with `origin` rows above them.
template <int Shape>
__global__ __launch_bounds__(reflector_shapes[Shape].threads,
                             1) void reflector_leaf(Scalar* a, Index ld, int rows, int cols, Scalar* r,
                                                    Index r_ld, Scalar* tau, int origin) {
#if __CUDA_ARCH__ >= 900
  constexpr ReflectorShape shape = reflector_shapes[Shape];
  using Leaf = ReflectorLeaf<shape.threads, shape.team, shape.bytes_per_slot / sizeof(Scalar)>;
  static_assert(sizeof(typename Leaf::Shared) <= leaf_min_shared_bytes);
  extern __shared__ __align__(16) char local_workspace[];
  Leaf(*reinterpret_cast<typename Leaf::Shared*>(local_workspace), a, ld, rows, cols, r, r_ld)
      .factor(tau, origin);
#else
  __trap();  // code without clusters is never launched
#endif
}
