// Part of lapwing.hpp: the exceptions.
#ifndef LAPWING_ERROR_HPP
#define LAPWING_ERROR_HPP

#include <lapwing/lapwing.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace lapwing {
// The inner namespace keeps these names apart from the library's own, and from a later interface's.
inline namespace v0 {

using Index = std::int64_t;

/// Any status but success. `what()` gives the cause, and what to do.
class Error : public std::runtime_error {
 public:
  Error(lapwing_status status, Index info, const std::string& message)
      : std::runtime_error(message), status_(status), info_(info) {}
  /// For a failure that belongs to no argument or column.
  Error(lapwing_status status, const std::string& message) : Error(status, -1000 - status, message) {}

  lapwing_status status() const noexcept { return status_; }
  /// As `*info` in the C API.
  Index info() const noexcept { return info_; }

 private:
  lapwing_status status_;
  Index info_;
};

/// `status()` and `info()` are those of the first member that failed. A failure of the whole call is that of
/// every member.
class BatchError : public Error {
 public:
  BatchError(lapwing_status status, std::vector<Index> infos, const std::string& message)
      : Error(status, first_failure(infos) != infos.end() ? *first_failure(infos) : -1000 - status, message),
        infos_(std::make_shared<const std::vector<Index>>(std::move(infos))) {}

  /// The first that failed, from 0.
  Index member() const noexcept { return first_failure(infos()) - infos().begin(); }
  /// One for each member: 0 if its results are complete.
  const std::vector<Index>& infos() const noexcept { return *infos_; }

 private:
  static std::vector<Index>::const_iterator first_failure(const std::vector<Index>& infos) noexcept {
    return std::find_if(infos.begin(), infos.end(), [](Index info) { return info != 0; });
  }

  std::shared_ptr<const std::vector<Index>> infos_;  // so that a copy cannot throw
};

/// Throws if a call of the C API failed.
inline void check(lapwing_status status) {
  if (status != LAPWING_SUCCESS) throw Error(status, lapwing_last_error());
}

namespace detail {

[[noreturn]] inline void refuse(const char* function, const std::string& cause) {
  throw Error(LAPWING_INVALID_ARGUMENT, "lapwing::" + std::string(function) + ": " + cause);
}

inline std::string shape_text(Index rows, Index cols) {
  return std::to_string(rows) + " x " + std::to_string(cols);
}

}  // namespace detail
}  // namespace v0
}  // namespace lapwing

#endif
