// A plug-in's in-order queue, and the work that it accepts.
#pragma once

#include <functional>
#include <span>

#include "device/backend/launch.hpp"

namespace lapwing::device {

/// A matrix whose element type is given separately, as a Precision. The shape is in elements.
template <class Void>
struct Untyped {
  Void* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index ld = 1;

  template <class T>
  static Untyped of(Matrix<T> A) {
    return {A.data, A.rows, A.cols, A.ld};
  }
  template <class T>
  Matrix<T> as() const {
    return {static_cast<T*>(data), rows, cols, ld};
  }
};

/// C = alpha op(A) op(B) + beta C, with no empty dimension. C is not read if beta is 0.
struct GemmArguments {
  Precision precision{};
  Op op_a{};
  Op op_b{};
  std::complex<double> alpha;
  std::complex<double> beta;
  Untyped<const void> a;
  Untyped<const void> b;
  Untyped<void> c;
  std::span<std::byte> workspace;  // the start of an allocation that only one queue uses
  /// Split-K, only if Device::serves_thin_gemm: the inner dimension is cut into this many equal slices, and
  /// the product of slice s goes to the columns of C from s * c.cols on.
  Index slices = 1;
  /// Only if DeviceInfo::has_bf16_gemm: use that kernel. Its slices are equal in steps of BF16_STEP floats,
  /// but for a shorter last one.
  bool in_bf16_parts = false;
};

/// The GEMM in BF16 parts writes the parts of B to the workspace. If C is wide, it computes the transpose of
/// C, and so writes those of A.
inline bool is_bf16_product_transposed(Index rows, Index cols) { return cols > 2 * rows; }

enum class LeafKind {
  registers,  // LU by the plug-in's own kernel: it divides by its pivots, and counts them from `origin`
  reflectors  // Householder QR by the plug-in's own kernel, with the outputs of QrLeaf::try_factor
};

/// A leaf for the plug-in to factor. It has at least as many rows as columns, and the whole matrix has
/// `origin` rows above it.
struct Leaf {
  LeafKind kind{};
  Precision precision{};
  Untyped<void> a;
  Pivot* pivots = nullptr;
  Index origin = 0;
  Untyped<void> r = {};
  void* tau = nullptr;
};

enum class Direction { to_device, to_host, within_device };

/// A point in a queue's work. Calling it blocks until a staging buffer may touch the memory that the earlier
/// work uses. Any thread may call it. It is empty if no wait is needed.
using Event = std::function<void()>;

/// A buffer of pinned memory, and a way to transfer through it, for one thread of the TransferEngine.
class StagingBuffer {
 public:
  virtual ~StagingBuffer() = default;

  /// Null if no pinned memory could be allocated.
  virtual std::byte* buffer() = 0;
  /// Blocks until the transfer is done. Other threads may be transferring other parts of the same allocation.
  virtual void transfer(Direction direction, Matrix<const std::byte> from, Matrix<std::byte> to) = 0;
};

/// Work runs in the order it was queued. A buffer that one queue changes must not be in use on another, not
/// even in a disjoint region: OpenCL leaves that undefined.
class Queue {
 public:
  virtual ~Queue() = default;

  virtual void launch(const Launch& launch) = 0;
  /// Queues a GEMM of the vendor's library, or of the plug-in.
  virtual void multiply(const GemmArguments& arguments) = 0;
  virtual void factor(const Leaf& leaf) = 0;
  /// Blocks until the host's memory is no longer needed. Leading dimensions are under 2 GiB.
  virtual void transfer(Direction direction, Matrix<const std::byte> from, Matrix<std::byte> to) = 0;
  /// Makes later work on this queue wait for all work queued so far on `other`, a queue of the same device.
  virtual void wait_for(Queue& other) = 0;
  virtual void synchronize() = 0;
  /// Records an event after the work queued so far. Only the main queue needs this.
  virtual Event mark() = 0;
};

}  // namespace lapwing::device
