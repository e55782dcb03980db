// The blocked LU on a device.
#pragma once

#include <ranges>
#include <utility>
#include <vector>

#include "device/lu/lu_leaf.hpp"
#include "device/runtime/call_scope.hpp"

namespace lapwing::device {

/// A panel in buffers of its own, so that the side stream can factor it while the main stream changes the
/// matrix. It also holds the rows of the previous panel's diagonal block, since that panel's update has yet
/// to be applied to it.
template <Scalar T>
class LuPanel {
 public:
  LuPanel(Stream& main, Index rows, Index cols)
      : buffer_(main.take<T>(rows, cols)), pivots_(main.take<Pivot>(cols)) {}

  /// Copies the columns k of A, from row `top` down.
  void load(Stream& main, Input<T> A, Index top, Range k) {
    k_ = k;
    top_ = top;
    columns_ = buffer_({0, A.rows - top}, {0, k.size()});
    copy(main, A({top, A.rows}, k), columns_);
  }

  void factor(LuLeaf<T>& leaf) { leaf.factor_panel(factors(), pivots(), k_.begin); }

  /// Applies this panel to other columns C, which have the same rows as its factors.
  void eliminate_from(Stream& stream, Matrix<T> C) const {
    eliminate(stream, factors(), pivots(), k_.begin, C);
  }

  void store(Stream& main, Matrix<T> A, Pivots all_pivots) const {
    main.launch<T>(Kernel::store_panel, entry_grid(main, columns_.rows, columns_.cols), columns_.rows,
                   columns_.cols, columns_, pivots_.data, A({top_, A.rows}, k_), all_pivots.data + k_.begin);
  }

  Matrix<T> columns() const { return columns_; }

 private:
  Matrix<T> factors() const { return columns_.row_range({k_.begin - top_, columns_.rows}); }
  Pivots pivots() const { return pivots_.row_range({0, k_.size()}); }

  Matrix<T> buffer_;
  Pivots pivots_;
  Matrix<T> columns_;
  Range k_;
  Index top_ = 0;
};

/// P A = L U with one panel of look-ahead: while `main` updates the trailing matrix, `side` factors the next
/// panel. The constructor takes all the memory, and nothing here waits for the device.
template <Scalar T>
class Lu {
 public:
  static constexpr bool finishes_rows = true;

  Lu(CallScope& scope, Index m, Index n, bool in_slabs)
      : main_(scope.main()),
        side_(scope.side()),
        diagonal_{0, std::min(m, n)},
        looks_ahead_(in_slabs || is_worth_looking_ahead(m)),
        leaf_(looks_ahead_ ? side_ : main_) {
    const Index width = usual_width_at(0);
    main_.reserve_gemm_workspace(precision_of<T>, m, n,
                                 in_slabs || !looks_ahead_ ? std::max(width, diagonal_.end / 2) : width);
    if (!looks_ahead_) return;
    side_.reserve_gemm_workspace(precision_of<T>, m, width, width);
    panels_ = {{main_, m, width}, {main_, m, width}};
  }

  /// Starts to factor a copy of the first panel while the host waits for the scan of A. A itself does not
  /// change.
  void start_early(Input<T> A) {
    has_started_ = looks_ahead_ && A.rows <= main_.tuning().lu_early_start_rows;
    if (has_started_) start_first_panel(A, panel_after({}));
  }
  /// Discards the early start, when the scan shows that A must be scaled first.
  void start_over() {
    if (std::exchange(has_started_, false)) main_.wait_for(side_);
  }

  void factor(Matrix<T> A, Pivots pivots) {
    if (looks_ahead_) {
      factor_slab(A, pivots, {0, A.cols}, {});
      return;
    }
    diagonal_.end = pivots.rows;
    leaf_.factor_panel(A.columns(diagonal_), pivots, 0);
    eliminate(main_, A.columns(diagonal_), pivots, 0, A.columns({diagonal_.end, A.cols}));
  }

  /// Factors the columns `slab`, once all columns before them are factored. `finished`, which only the last
  /// slab may have, is told how many rows have their final values.
  void factor_slab(Matrix<T> A, Pivots pivots, Range slab, const Finished& finished) {
    diagonal_.end = std::min(slab.end, pivots.rows);
    apply_earlier_slabs(A, pivots, slab, finished);
    const std::vector<Range> delayed = factor_panels(A, pivots, slab, finished);
    apply_delayed_swaps(A, pivots, delayed);
  }

 private:
  /// Brings the slab up to date with the columns before it, which have had all their swaps. If rows are sent
  /// back early, this goes in steps, so that the first rows can leave while the others are updated.
  void apply_earlier_slabs(Matrix<T> A, Pivots pivots, Range slab, const Finished& finished) {
    const Range earlier{0, slab.begin};
    const Index step = finished ? main_.tuning().lu_rows_sent_at_once : earlier.size();
    swap_rows(A, pivots, earlier, slab);
    for (Range k = earlier.first(step); !k.empty(); k = earlier.after(k).first(step)) {
      const Range rows{k.begin, A.rows};
      eliminate(main_, A(rows, k), {}, k.begin, A(rows, slab));
      if (finished) finished(k.end);
    }
  }

  /// The look-ahead loop. Returns the panels whose columns still lack the swaps of later panels: while GEMM
  /// is the bottleneck, it is faster to apply those in one pass at the end.
  std::vector<Range> factor_panels(Matrix<T> A, Pivots pivots, Range slab, const Finished& finished) {
    const bool may_delay_swaps = !finished && slab.begin == 0;
    std::vector<Range> delayed;
    Range k = panel_after({0, slab.begin});
    if (!std::exchange(has_started_, false)) start_first_panel(A, k);
    LuPanel<T> panel = panels_.front();
    LuPanel<T> ahead = panels_.back();
    while (!k.empty()) {
      const Range next = panel_after(k);
      const TraceRange trace(main_, "LU update");
      if (!next.empty()) update_next_panel(A, k, next, panel, ahead);
      main_.wait_for(side_);  // the critical path goes first

      panel.store(main_, A, pivots);
      panel.eliminate_from(main_, A({k.begin, A.rows}, {next.end, slab.end}));  // the trailing update
      swap_rows(A, pivots, k, {delayed.empty() ? 0 : delayed.back().end, k.begin});
      if (may_delay_swaps && usual_width_at(k.begin) >= main_.tuning().lu_min_width_to_delay_swaps)
        delayed.push_back(k);
      if (finished) finished(next.empty() ? A.rows : k.begin);

      if (!next.empty()) ahead.factor(leaf_);  // on the side stream, during the trailing update
      std::swap(panel, ahead);
      k = next;
    }
    return delayed;
  }

  /// Each panel lacks the swaps of all columns after it. From the last panel to the first, one permutation
  /// only has to grow.
  void apply_delayed_swaps(Matrix<T> A, Pivots pivots, const std::vector<Range>& panels) {
    const TraceRange trace(main_, "LU swaps");
    RowPermutation<T> permutation(main_, A.rows, A.rows);
    Index traced = diagonal_.end;
    for (const Range cols : panels | std::views::reverse) {
      const Matrix<T> below = A({cols.end, A.rows}, cols);
      if (permutation.suits(below, diagonal_.end - cols.end)) {
        permutation.prepend(pivots.row_range({cols.end, std::exchange(traced, cols.end)}), cols.end,
                            Order::forward);
        permutation.apply(below);
      } else {
        swap_rows(A, pivots, diagonal_.after(cols), cols);
        // That may have used the workspace.
        permutation.forget();
        traced = diagonal_.end;
      }
    }
  }

  /// Copies the columns `next` into `ahead`, and on the side stream applies `panel`, the columns k, to them.
  void update_next_panel(Input<T> A, Range k, Range next, const LuPanel<T>& panel, LuPanel<T>& ahead) {
    ahead.load(main_, A, k.begin, next);
    side_.wait_for(main_);
    panel.eliminate_from(side_, ahead.columns());
  }

  /// Applies the swaps k to the columns `cols`.
  void swap_rows(Matrix<T> A, Pivots pivots, Range k, Range cols) {
    laswp(main_, A({k.begin, A.rows}, cols), pivots.row_range(k), k.begin, Order::forward);
  }

  void start_first_panel(Input<T> A, Range k) {
    panels_.front().load(main_, A, k.begin, k);
    side_.wait_for(main_);
    panels_.front().factor(leaf_);
  }

  Index usual_width_at(Index column) const {
    return main_.tuning().lu_panels.first_of({column, diagonal_.end}).size();
  }

  /// No update runs beside the first panel, so the widths start small and then double.
  Range panel_after(Range k) const {
    const Index usual = usual_width_at(k.end);
    const Index most = k.empty() ? std::max(main_.tuning().lu_panels.narrowest, usual / 4) : 2 * k.size();
    return {k.end, k.end + std::min(usual, most)};
  }

  /// With only one panel there is no update to overlap it with, and in a very tall matrix there is too
  /// little.
  bool is_worth_looking_ahead(Index m) const {
    const Tuning& tuning = main_.tuning();
    return panel_after({}).end < diagonal_.end &&
           (m <= tuning.look_ahead_max_rows || m < tuning.lu_tall_ratio * diagonal_.end);
  }

  Stream& main_;
  Stream& side_;
  Range diagonal_;
  bool looks_ahead_;
  bool has_started_ = false;
  LuLeaf<T> leaf_;
  std::vector<LuPanel<T>> panels_;
};

}  // namespace lapwing::device
