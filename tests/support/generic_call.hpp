// Valid problems for any routine, and calls on them in any form.
#pragma once

#include <memory>

#include "support/rig.hpp"
#include "support/routine_info.hpp"

namespace lapwing::test::generic {

std::ostream& operator<<(std::ostream& out, Form form);

constexpr bool is_batched(Form form) {
  return form == Form::host_batched || form == Form::device_batched || form == Form::extended_batched;
}
constexpr bool is_extended(Form form) { return form == Form::extended || form == Form::extended_batched; }

/// The contents of arrays and results, by the arguments' names.
using Arrays = std::map<std::string, Dense>;

/// A problem for a routine.
struct Sample {
  const RoutineInfo* routine = nullptr;
  Values values;
  /// Those that are used, in their whole shapes. The entries that the routine does not read hold NaN.
  Arrays inputs;
};

/// The routine with its letters and sizes.
std::ostream& operator<<(std::ostream& out, const Sample& sample);

/// Those that have this precision and this form.
std::vector<const RoutineInfo*> routines_in(Precision precision, Form form = Form::host);
const RoutineInfo& routine_named(const std::string& name);
std::string letters_of(const ArgumentInfo& option, Precision precision);

/// In the order of a routine's sizes, each of which is then clamped to its bounds. A number of right-hand
/// sides takes the last.
using Sizes = std::array<Index, 3>;

/// Draws samples on which every routine succeeds. Each matrix has a positive, dominant diagonal. If the
/// routine gives pivots, the first matrix has its rows reversed.
class Sampler {
 public:
  explicit Sampler(Precision precision) : precision_(precision), draw_(precision, 20270104) {}

  /// Each option takes its first letter.
  Sample one(const RoutineInfo& routine, const Sizes& sizes);
  Sample one(const std::string& name, const Sizes& sizes) { return one(routine_named(name), sizes); }
  /// Enough samples for each option to take each of its letters.
  std::vector<Sample> with_every_letter(const RoutineInfo& routine, const Sizes& sizes);
  /// The same letters, sizes and scalars, with new arrays.
  Sample redrawn(Sample sample);

 private:
  Sample with_letters(const RoutineInfo& routine, const Sizes& sizes, std::size_t first, std::size_t step);
  Dense input(const ArgumentInfo& array, const Values& values, bool reverses_rows);

  Precision precision_;
  Generator draw_;
};

/// For an extended form, where the results go of an array that is both read and written.
enum class Outputs {
  separate,  // then the inputs are read-only memory, with only the rows and columns that are read
  in_place,
  unwanted  // as `separate`, but those outputs are null, and so are the ones that only the extended form has
};

std::ostream& operator<<(std::ostream& out, Outputs outputs);

struct CallOptions {
  Form form = Form::host;
  Outputs outputs = Outputs::separate;
  unsigned flags = 0;
  bool is_padded = true;  // between columns, and between the members of a batch
  /// For a batch: each array that is only read has the stride 0, and holds the first member's input.
  bool shares_inputs = false;
};

class Buffer;

/// A call with its arrays in memory. Only the rig's context, precision and layout count.
class PlacedCall {
 public:
  /// The members have the same values. Only a batched form takes more than one.
  PlacedCall(const Rig& rig, const std::vector<Sample>& members, const CallOptions& options);
  PlacedCall(const Rig& rig, const Sample& sample, const CallOptions& options = {})
      : PlacedCall(rig, std::vector{sample}, options) {}
  ~PlacedCall();

  /// Its `info` is that of the first member that failed. A deferred call that is refused at once has none.
  Result run();
  const std::vector<Index>& infos() const { return infos_; }

  /// Those that are wanted and hold results. It also fails the test if the call wrote outside them.
  Arrays outputs(Index member = 0) const;
  /// Of any writable array of a call on one problem.
  Dense content_of(const std::string& name) const;
  bool is_untouched(const std::string& name) const;
  bool are_inputs_untouched() const;
  /// Every array that a refusal promises to leave untouched: in an extended form, only the inputs.
  bool are_protected_arrays_untouched() const;
  /// Whether an input starts at this address.
  bool has_input_at(const void* address) const;

  /// A test may spoil these before `run`.
  Given given;

 private:
  void place(const ArgumentInfo& array, const std::vector<Sample>& members);

  Rig rig_;
  Rig on_host_;
  const RoutineInfo& routine_;
  CallOptions options_;
  std::map<std::string, std::unique_ptr<Buffer>> buffers_;
  std::vector<Index> infos_;
};

/// The outputs of a call that must succeed.
Arrays outputs_of(const Rig& rig, const Sample& sample, const CallOptions& options = {});

/// Leaves out what two correct methods may disagree on. Singular vectors and eigenvectors are unique only up
/// to their signs, and the number of refinement steps depends on rounding.
Arrays only_unique(Arrays outputs, const RoutineInfo& routine);

/// For the arrays that both have, of which there must be some unless one has none. NaN equals NaN.
::testing::AssertionResult are_same(const Arrays& got, const Arrays& expected);
/// The same, to the rounding errors of a well-conditioned problem.
::testing::AssertionResult are_near(const Arrays& got, const Arrays& expected, Precision precision);

}  // namespace lapwing::test::generic
