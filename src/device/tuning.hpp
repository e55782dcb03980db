#pragma once

#include "device/scalar.hpp"

namespace lapwing::device {

/// Block sizes and thresholds. Tests shrink them, so that small matrices reach every path.
struct Tuning {
  /// The LU's panel starts this wide, and doubles each time the columns still to come exceed `lu_panels_left`
  /// panels: wide panels feed GEMM while it is the bottleneck, and narrow ones shorten the critical path
  /// after.
  Index lu_narrowest_panel = 128;
  Index lu_widest_panel = 512;
  Index lu_panels_left = 40;

  Index lu_leaf_width = 512;        // at most; each kind of leaf has a limit of its own
  Index lu_short_leaf_rows = 1024;  // up to here, one group factors a portable leaf in one launch
  bool register_leaf = true;
  bool vendor_leaf = true;

  Index trsm_leaf = 256;  // at most the group size
  bool vendor_gemm = true;

  bool poison_workspace = false;  // fills it with NaN, to show up a read before a write
};

/// How often each path ran.
struct Counters {
  Index register_leaves = 0;
  Index vendor_leaves = 0;
  Index short_leaves = 0;
  Index tall_leaves = 0;
  Index vendor_products = 0;
  Index portable_products = 0;
};

}  // namespace lapwing::device
