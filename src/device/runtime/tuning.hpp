#pragma once

#include <array>

#include "device/core/view.hpp"

namespace lapwing::device {

/// What computes a GEMM. All but `vendor` are our own kernels.
enum class GemmKernel { vendor, tensor_cores, bf16_parts, large_tiles, small_tiles, thin };

/// Chooses the width of each panel. The width starts at `narrowest`, and doubles while more than
/// `panels_left` panels would remain. Wide panels keep GEMM efficient while it is the bottleneck, and narrow
/// ones shorten the critical path near the end.
struct PanelWidths {
  Index narrowest = 0;
  Index widest = 0;
  Index panels_left = 0;
  Index narrow_columns = 0;  // this many last columns always use the narrowest panels

  Index for_columns(Index columns) const {
    Index width = narrowest;
    while (width < widest && columns > std::max(width * panels_left, narrow_columns)) width *= 2;
    return width;
  }
  Range first_of(Range rest) const { return rest.first(for_columns(rest.size())); }
};

/// Block sizes and thresholds. Tests shrink them, so that small matrices reach every path.
struct Tuning {
  // These start as the device allows. LAPWING_DISABLE turns them off.
  bool register_leaf = true;  // of the LU and the QR
  bool grid_sync = false;
  bool tensor_cores = false;
  bool bf16_gemm = false;

  Index look_ahead_max_rows = 32768;  // a taller panel fills the device by itself

  PanelWidths lu_panels{128, 1024, 20, 4096};
  /// A matrix above look_ahead_max_rows gets no look-ahead if it has this many rows per column.
  Index lu_tall_ratio = 16;
  /// A panel at least this wide gets the swaps of later panels in one pass at the end.
  Index lu_min_width_to_delay_swaps = 256;
  Index lu_early_start_rows = 8192;  // up to here, the first panel does not wait for the scan of the input
  Index lu_rows_sent_at_once = 1024;
  Index lu_leaf_width = 512;        // at most; each kind of leaf has a limit of its own
  Index lu_short_leaf_rows = 1024;  // up to here, one group factors a portable leaf in one launch
  Index lu_cached_leaf_bytes = Index{48} << 20;
  Index grid_leaf_max_groups = 256;

  PanelWidths qr_panels{128, 512, 32};
  PanelWidths q_blocks{128, 512, 8};  // for applying a finished Q
  /// With fewer columns to update, moving a panel to the side stream costs more than it saves.
  Index qr_look_ahead_min_columns = 1024;
  Index qr_leaf_width = 32;         // at most
  Index qr_short_leaf_rows = 1024;  // as for the LU
  bool cholesky_qr_leaf = true;     // its check is the only part of a QR that waits for the device
  Index cholesky_qr_min_rows = 128;
  Index cholesky_qr_over_registers_rows = 16384;  // above this, it is preferred to a register leaf
  Index cholesky_qr_over_grid_rows = 4096;

  PanelWidths cholesky_panels{128, 1024, 12};
  Index cholesky_leaf_width = 32;  // at most, and a power of two
  /// With at least this many columns left, the host sometimes waits to see whether a pivot has failed.
  Index cholesky_min_columns_to_stop = 1536;
  Index triangle_tile = 1024;

  Index svd_sweeps_per_launch = 4096;  // of the chase, to end well inside a display driver's watchdog
  Index svd_sweeps_per_run = 384;      // the most that a group applies to the vectors in one launch
  Index svd_small_merge = 128;         // up to here, one kernel multiplies for all merges of a level

  Index min_swaps_to_plan = 129;  // fewer take one pass anyway
  Index min_columns_to_plan_swaps = 512;
  Index min_swaps_to_permute = 1025;     // from here on, laswp may move whole columns
  Index max_column_bytes_per_swap = 64;  // longer columns are swapped entry by entry

  Index trsm_leaf = 256;  // at most the group size
  Index trsm_leaf_for_many = 64;
  Index trsm_many_columns = 2048;
  Index trsv_max_columns = 8;

  std::array<GemmKernel, 4> large_gemm_kernels{};  // by precision: `vendor`, `small_tiles` or `large_tiles`
  // A GEMM is large if its result has this many rows and columns, and one of its three dimensions is 16 times
  // as long.
  Index min_large_gemm_side = 128;
  Index thin_max_entries = 1024;  // a deep GEMM with no larger a result uses the thin kernel
  bool vendor_gemm = true;
  std::size_t bf16_min_workspace = std::size_t{16} << 20;  // with less, its pieces would be too small to pay
  double bf16_min_gain = 1.1;  // the estimated speed-up from which a GEMM uses the BF16 tensor cores
  // The most terms in one split-K slice of a deep GEMM.
  Index thin_gemm_depth = 512;
  Index vendor_gemm_depth = 8192;
  // An inner product of the QR with up to this many multiplications uses the thin kernel, in precision s. The
  // limit is a quarter of this in d and c, and a sixteenth in z.
  Index compensated_max_multiplications = Index{1} << 24;

  Index min_staged_bytes = Index{1} << 20;  // smaller transfers are left to the driver
  Index transfer_buffer = Index{4} << 20;
  Index transfer_threads = 12;  // at most, and no more than the process has CPUs
  Index min_slabbed_order = 2048;
  Index slabs_in_order = 8;

  Index streamed_block_width = 512;
  Index streamed_min_width_to_beat_cpu = 128;

  Index batch_min_threads = 64;  // of a group, and at most BATCH_MAX_TEAMS
  Index batch_entries_per_thread = 32;
  bool register_batch = true;
  Index batch_max_local_bytes = INT32_MAX;
  Index batch_min_count_to_spill = 16;
  Index batch_entries_per_launch = Index{1} << 25;

  std::size_t max_spare_bytes = std::size_t{256} << 20;  // for work that could go in smaller parts

  bool poison_workspace = false;  // fills workspace with NaN, to expose a read before a write
};

/// How often each path ran. Tests use these to prove that they reached a path.
struct Counters {
  Index register_leaves = 0;
  Index short_leaves = 0;
  Index tall_leaves = 0;
  Index cholesky_qr_leaves = 0;
  Index cholesky_qr_second_passes = 0;
  Index cholesky_qr_refusals = 0;
  Index cholesky_panels = 0;
  Index slabs = 0;
  Index streamed_slabs = 0;
  Index register_batches = 0;
  Index local_batches = 0;
  Index spilled_batches = 0;
  Index staged_transfers = 0;
  Index planned_moves = 0;
  Index trsv_launches = 0;
  Index grid_leaves = 0;
  Index chases_in_sweeps = 0;
  std::array<Index, 6> gemms{};

  Index& gemms_by(GemmKernel kernel) { return gemms.at(static_cast<std::size_t>(kernel)); }
};

}  // namespace lapwing::device
