// A routine's arrays on the host, described well enough that a contender can move them without knowing it.
#pragma once

#include <array>
#include <memory>

#include "parallel.hpp"

namespace lapwing::bench {

/// `scratch` is input that the routine destroys, so nobody need fetch it.
enum class Use { in, out, in_out, scratch };

/// Column-major, without padding, with the members of a batch back to back. All cores fill a new one, as the
/// first touch of gigabytes takes seconds.
class Array {
 public:
  Array() = default;
  /// Of zeros.
  Array(Index rows, Index cols, std::size_t element_size, Use use, Index members = 1)
      : rows_(rows), cols_(cols), members_(members), element_size_(element_size), use_(use) {
    make([&](Index begin, Index end) { std::fill(data() + begin, data() + end, std::byte{}); });
  }
  Array(const Array& other)
      : rows_(other.rows_),
        cols_(other.cols_),
        members_(other.members_),
        element_size_(other.element_size_),
        use_(other.use_) {
    make(
        [&](Index begin, Index end) { std::copy(other.data() + begin, other.data() + end, data() + begin); });
  }
  Array(Array&&) = default;
  Array& operator=(Array&&) = default;

  /// Zeros, for `count` members like this array's.
  Array stack(Index count) const { return {rows_, cols_, element_size_, use_, count}; }

  /// A view, which shares this array's memory.
  Array member(Index which) const {
    Array view;
    view.rows_ = rows_;
    view.cols_ = cols_;
    view.element_size_ = element_size_;
    view.use_ = use_;
    view.data_ = data_ + static_cast<std::size_t>(which) * view.bytes();
    return view;
  }

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index members() const { return members_; }
  Index ld() const { return std::max<Index>(rows_, 1); }
  std::size_t element_size() const { return element_size_; }
  std::size_t bytes() const { return static_cast<std::size_t>(rows_ * cols_ * members_) * element_size_; }
  bool is_read() const { return use_ != Use::out; }
  bool is_written() const { return use_ != Use::in; }
  bool is_result() const { return is_written() && use_ != Use::scratch; }

  template <class T = std::byte>
  T* data() {
    return reinterpret_cast<T*>(data_);
  }
  template <class T = std::byte>
  const T* data() const {
    return reinterpret_cast<const T*>(data_);
  }

 private:
  void make(const auto& fill) {
    owned_ = std::make_unique_for_overwrite<std::byte[]>(bytes());
    data_ = owned_.get();
    in_parallel(static_cast<Index>(bytes()), Index{1} << 22, fill);
  }

  Index rows_ = 0;
  Index cols_ = 0;
  Index members_ = 1;
  std::size_t element_size_ = 0;
  Use use_ = Use::in;
  std::unique_ptr<std::byte[]> owned_;
  std::byte* data_ = nullptr;
};

/// LAPACK's names for the arrays. Those that a routine lacks are empty.
namespace slot {
enum : std::size_t { a, b, c, d, x, tau, ipiv, s, u, vt, rank, count };
}
using Arrays = std::array<Array, slot::count>;

inline Arrays member_of(const Arrays& arrays, Index which) {
  Arrays views;
  for (std::size_t i = 0; i < slot::count; ++i) views[i] = arrays[i].member(which);
  return views;
}

/// Undoes a run on `work`, a copy of `input`. It takes one thread, as a timed run comes next, unless an array
/// is so large that the run will not notice the others.
inline void restore(const Arrays& input, Arrays& work) {
  constexpr Index huge = Index{1} << 31;
  for (std::size_t i = 0; i < slot::count; ++i) {
    if (!input[i].is_written()) continue;
    const auto bytes = static_cast<Index>(input[i].bytes());
    in_parallel(bytes, bytes > huge ? even_step(bytes) : huge, [&](Index begin, Index end) {
      std::copy(input[i].data() + begin, input[i].data() + end, work[i].data() + begin);
    });
  }
}

}  // namespace lapwing::bench
