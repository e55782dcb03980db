#pragma once

#include <memory>
#include <vector>

#include "host/cpu/solvers.hpp"

namespace lapwing::cpu {

/// What a routine needs of the place where it runs, on the CPU. GpuRoute documents the members.
class Route {
 public:
  Host& on() { return on_; }

  template <class T>
  Matrix<T> take(Index rows, Index cols) {
    const Index ld = cols > 1 ? padded_ld(rows, sizeof(T)) : std::max<Index>(rows, 1);
    auto block = std::make_unique_for_overwrite<std::byte[]>(device::Lane::bytes_of(ld, cols, sizeof(T)));
    return {reinterpret_cast<T*>(workspace_.emplace_back(std::move(block)).get()), rows, cols, ld};
  }
  template <Scalar T>
  void reserve_products(Index /*m*/, Index /*n*/, Index /*k*/) {}
  template <Scalar T>
  Lu<T> prepare_lu(Index m, Index n) {
    return Lu<T>(take<T>(Lu<T>::backup_size(m, n), 1));
  }

  template <class T>
  static bool can_work_in(Matrix<T> /*callers*/) {
    return true;
  }
  template <class T>
  void fetch(Input<T> callers, Matrix<T> ours) {
    copy(on_, callers, ours);
  }
  template <class T>
  void deliver(Input<T> ours, Matrix<T> callers) {
    copy(on_, ours, callers);
  }
  Matrix<const int> publish(Matrix<const int> values) {
    const Matrix<int> kept = take<int>(values.rows, values.cols);
    copy(on_, values, kept);
    return kept;
  }
  static Pivot peek(const Pivot* ours) { return *ours; }

  template <class T>
  static Survey survey(Matrix<T> A, Band band = whole_matrix) {
    return cpu::survey(Input<std::remove_const_t<T>>(A), band);
  }
  static Survey survey_pivots(Matrix<const Pivot> pivots) {
    for (Index i = 0; i < pivots.rows; ++i) {
      if (pivots.at(i) < 1 || pivots.at(i) > pivots.rows) return {.first_fault = i + 1};
    }
    return {};
  }
  static Survey read(const Survey& ticket) { return ticket; }

  template <Scalar T>
  static std::vector<Survey> survey_columns(Matrix<const T> A) {
    std::vector<Survey> found;
    found.reserve(static_cast<std::size_t>(A.cols));
    for (Index j = 0; j < A.cols; ++j) found.push_back(survey(A.columns({j, j + 1})));
    return found;
  }

  void finish() {}

  bool has_written = false;

 private:
  Host on_;
  std::vector<std::unique_ptr<std::byte[]>> workspace_;
};

}  // namespace lapwing::cpu
