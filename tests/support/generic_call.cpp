#include "support/generic_call.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cctype>
#include <cstring>

namespace lapwing::test::generic {
namespace {

/// A number made of these bytes is NaN, and an integer is -1.
constexpr std::byte unwritten_byte{0xff};

/// Calls `action` with a zero of the type of the array's entries.
void with_entry_type(const ArgumentInfo& array, Precision precision, const auto& action) {
  if (array.type == "pivot") return action(Pivot{});
  if (array.type == "integer") return action(Index{});
  if (array.type == "scalar") return with_type(precision, action);
  is_double(precision) ? action(double{}) : action(float{});
}

bool is_nan(Number x) { return std::isnan(x.real()) || std::isnan(x.imag()); }

/// A routine with jobs destroys its input, and only the job O then puts a result there.
bool holds_result(const RoutineInfo& routine, const ArgumentInfo& array, const Values& values) {
  std::string jobs;
  for (const ArgumentInfo& argument : routine.arguments) {
    if (argument.type == "job") jobs += values.letter(argument.name);
    if (argument.type == "eigenvectors" && array.name == "a") return values.letter(argument.name) == 'V';
  }
  return array.use == Use::out || jobs.empty() || jobs.find('O') != std::string::npos;
}

/// `tolerance` is relative to the array's largest entry, for each of its rows or columns.
::testing::AssertionResult are_within(const Arrays& got, const Arrays& expected, double tolerance) {
  bool has_compared = got.empty() || expected.empty();
  for (const auto& [name, ours] : got) {
    if (!expected.contains(name)) continue;
    has_compared = true;
    const Dense& theirs = expected.at(name);
    if (ours.rows != theirs.rows || ours.cols != theirs.cols)
      return ::testing::AssertionFailure() << name << " has another shape";
    double largest = 0;
    for (const Number entry : theirs.entries) largest = std::fmax(largest, std::abs(entry));
    const double max_error = tolerance * largest * static_cast<double>(std::max(ours.rows, ours.cols));
    for (std::size_t i = 0; i < ours.entries.size(); ++i) {
      const Number x = ours.entries[i];
      const Number y = theirs.entries[i];
      if (x == y || (is_nan(x) && is_nan(y)) || std::abs(x - y) <= max_error) continue;
      return ::testing::AssertionFailure() << name << ", entry " << i << ": " << x << ", expected " << y;
    }
  }
  return ::testing::AssertionResult(has_compared) << "no array is in both";
}

}  // namespace

/// A write to these bytes ends the process, and so does a read past their end.
class ReadOnlyBytes {
 public:
  explicit ReadOnlyBytes(const std::vector<std::byte>& bytes) {
    const Index page = sysconf(_SC_PAGESIZE);
    const auto readable = static_cast<std::size_t>(round_up(std::ssize(bytes) + 1, page));
    length_ = readable + static_cast<std::size_t>(page);
    pages_ = mmap(nullptr, length_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages_ == MAP_FAILED || mprotect(pages_, readable, PROT_READ | PROT_WRITE) != 0)
      throw std::bad_alloc();
    start_ = static_cast<std::byte*>(pages_) + readable - bytes.size();
    std::ranges::copy(bytes, start_);
    EXPECT_EQ(mprotect(pages_, readable, PROT_READ), 0);
  }
  ReadOnlyBytes(const ReadOnlyBytes&) = delete;
  ReadOnlyBytes& operator=(const ReadOnlyBytes&) = delete;
  ~ReadOnlyBytes() { munmap(pages_, length_); }

  std::byte* start() const { return start_; }

 private:
  void* pages_;
  std::size_t length_;
  std::byte* start_;
};

/// The memory of one array, for all the members of a batch.
class Buffer {
 public:
  struct Plan {
    Shape shape;
    Index count = 1;
    bool is_padded = false;
    bool is_read_only = false;
  };

  /// `contents` is empty for an output.
  Buffer(const Rig& rig, const ArgumentInfo& array, const Plan& plan,
         const std::vector<const Dense*>& contents)
      : array_(array),
        precision_(rig.precision),
        plan_(plan),
        by_rows_(array.kind == Kind::matrix && rig.layout == LAPWING_ROW_MAJOR) {
    const auto [rows, cols] = plan.shape;
    ld_ = std::max<Index>(by_rows_ ? cols : rows, 1) + (plan.is_padded ? 3 : 0);
    const Index extent = rows * cols == 0 ? 0 : index_of(0, rows - 1, cols - 1) + 1;
    stride_ = extent + (plan.is_padded ? 5 : 0);

    std::vector<std::byte> bytes;
    with_entry_type(array, precision_, [&]<class T>(T value) {
      // Writable memory has a column to spare, in which a stray write shows.
      const Index entries = (plan.count - 1) * stride_ + extent + (plan.is_read_only ? 0 : ld_ + 1);
      bytes.assign(static_cast<std::size_t>(entries) * sizeof(T), unwritten_byte);
      for_each_entry(contents.empty() ? 0 : plan.count, [&](Index member, Index i, Index j, std::size_t at) {
        const Number entry = (*contents[static_cast<std::size_t>(member)])(i, j);
        if constexpr (Scalar<T>) {
          value = narrow<T>(entry);
        } else {
          value = static_cast<T>(entry.real());
        }
        std::memcpy(&bytes[at * sizeof(T)], &value, sizeof(T));
      });
    });
    if (plan.is_read_only) {
      read_only_ = std::make_unique<ReadOnlyBytes>(bytes);
    } else {
      writable_ = std::make_unique<PlacedBytes>(rig, std::move(bytes));
    }
  }

  GivenArray given() const { return {{writable_ ? writable_->start() : read_only_->start()}, ld_, stride_}; }
  bool is_untouched() const { return !writable_ || writable_->untouched(); }

  Dense get(Index wanted) const {
    Dense A(plan_.shape.rows, plan_.shape.cols);
    std::vector<std::byte> bytes = writable_->now();
    with_entry_type(array_, precision_, [&]<class T>(T value) {
      for_each_entry(plan_.count, [&](Index member, Index i, Index j, std::size_t at) {
        std::memcpy(&value, &bytes[at * sizeof(T)], sizeof(T));
        std::memset(&bytes[at * sizeof(T)], int(unwritten_byte), sizeof(T));
        if (member == wanted) A(i, j) = Number(std::real(value), std::imag(value));
      });
    });
    EXPECT_EQ(std::ranges::count(bytes, unwritten_byte), std::ssize(bytes))
        << "the call wrote outside " << array_.name;
    return A;
  }

 private:
  Index index_of(Index member, Index i, Index j) const {
    return member * stride_ + (by_rows_ ? j + i * ld_ : i + j * ld_);
  }
  void for_each_entry(Index members, const auto& visit) const {
    for (Index member = 0; member < members; ++member) {
      for (Index j = 0; j < plan_.shape.cols; ++j) {
        for (Index i = 0; i < plan_.shape.rows; ++i)
          visit(member, i, j, static_cast<std::size_t>(index_of(member, i, j)));
      }
    }
  }

  const ArgumentInfo& array_;
  Precision precision_;
  Plan plan_;
  bool by_rows_;
  Index ld_ = 1;
  Index stride_ = 0;
  std::unique_ptr<PlacedBytes> writable_;
  std::unique_ptr<ReadOnlyBytes> read_only_;
};

char Values::letter(const std::string& name) const {
  return static_cast<char>(std::toupper(at(name).letter));
}

std::ostream& operator<<(std::ostream& out, Form form) {
  constexpr std::array names{"host",         "device",         "deferred",        "extended",
                             "host batched", "device batched", "extended batched"};
  return out << names.at(static_cast<std::size_t>(form));
}

std::ostream& operator<<(std::ostream& out, Outputs outputs) {
  constexpr std::array names{"separate outputs", "in place", "unwanted outputs"};
  return out << names.at(static_cast<std::size_t>(outputs));
}

std::ostream& operator<<(std::ostream& out, const Sample& sample) {
  out << sample.routine->name;
  for (const ArgumentInfo& argument : sample.routine->arguments) {
    if (argument.kind == Kind::option) out << ' ' << sample.values.letter(argument.name);
    if (argument.kind == Kind::size) out << ' ' << argument.name << '=' << sample.values.size(argument.name);
  }
  return out;
}

std::vector<const RoutineInfo*> routines_in(Precision precision, Form form) {
  std::vector<const RoutineInfo*> routines;
  for (const RoutineInfo& routine : every_routine()) {
    if (routine.has(precision) && routine.has(form)) routines.push_back(&routine);
  }
  return routines;
}

const RoutineInfo& routine_named(const std::string& name) {
  const auto found = std::ranges::find(every_routine(), name, &RoutineInfo::name);
  if (found == every_routine().end()) throw std::logic_error("no routine is named " + name);
  return *found;
}

std::string letters_of(const ArgumentInfo& option, Precision precision) {
  return option.type.starts_with("adjoint") && is_complex(precision) ? "NC" : option.letters;
}

Sample Sampler::one(const RoutineInfo& routine, const Sizes& sizes) {
  return with_letters(routine, sizes, 0, 0);
}

std::vector<Sample> Sampler::with_every_letter(const RoutineInfo& routine, const Sizes& sizes) {
  std::size_t count = 1;
  for (const ArgumentInfo& argument : routine.arguments) count = std::max(count, argument.letters.size());
  std::vector<Sample> samples;
  samples.reserve(count);
  for (std::size_t first = 0; first < count; ++first)
    samples.push_back(with_letters(routine, sizes, first, 1));
  return samples;
}

/// The first option takes its letter number `first`, and each later option the letter `step` further on.
Sample Sampler::with_letters(const RoutineInfo& routine, const Sizes& sizes, std::size_t first,
                             std::size_t step) {
  Sample sample{&routine, {}, {}};
  std::size_t next_size = 0;
  double bound = 0;
  for (const ArgumentInfo& argument : routine.arguments) {
    if (argument.kind == Kind::option) {
      const std::string letters = letters_of(argument, precision_);
      sample.values[argument.name].letter = letters[first % letters.size()];
      first += step;
    } else if (argument.kind == Kind::size && !argument.is_dimension) {
      const auto [min, max] = argument.bounds(sample.values);
      sample.values[argument.name].size = std::min(min + static_cast<Index>(first % 3), max);
    } else if (argument.type == "bound") {
      sample.values[argument.name].number = bound += 3.5;  // the first cuts through the diagonal's values
    } else if (argument.kind == Kind::size) {
      const auto [min, max] = argument.bounds(sample.values);
      sample.values[argument.name].size =
          std::clamp(argument.counts_rhs ? sizes.back() : sizes.at(next_size), min, max);
      ++next_size;
    } else if (argument.kind == Kind::scalar) {
      const Number drawn = draw_.gaussian(1, 1)(0, 0);
      sample.values[argument.name].number = argument.default_value.has_value() ? *argument.default_value
                                            : argument.type == "scalar"        ? drawn
                                                                               : 1 + std::abs(drawn);
    }
  }
  return redrawn(std::move(sample));
}

Sample Sampler::redrawn(Sample sample) {
  const std::vector<ArgumentInfo>& arguments = sample.routine->arguments;
  bool reverses_rows = std::ranges::any_of(
      arguments, [](const ArgumentInfo& array) { return array.type == "pivot" && array.is_output(); });
  sample.inputs.clear();
  for (const ArgumentInfo& array : arguments) {
    if (array.is_input() && array.is_used(sample.values))
      sample.inputs[array.name] = input(array, sample.values, std::exchange(reverses_rows, false));
  }
  return sample;
}

Dense Sampler::input(const ArgumentInfo& array, const Values& values, bool reverses_rows) {
  const auto [rows, cols] = array.shape(values);
  Dense A = draw_.gaussian(rows, cols);
  if (array.type == "pivot") {
    for (Index i = 0; i < rows; ++i) A(i, 0) = static_cast<double>(draw_.between(i + 1, rows));
    return A;
  }
  if (array.kind == Kind::matrix) {
    A = 0.5 / std::sqrt(static_cast<double>(std::max<Index>({rows, cols, 1}))) * A;
    for (Index j = 0; j < std::min(rows, cols); ++j)
      A(reverses_rows ? rows - 1 - j : j, j) = 4 - static_cast<double>(j) / static_cast<double>(cols);
  }
  const ReadPart read = array.reads(values);
  for (Index j = 0; j < cols; ++j) {
    const Range read_rows = j < read.cols ? read.band.rows_of(j, std::min(rows, read.rows)) : Range{};
    for (Index i = 0; i < rows; ++i) {
      if (i < read_rows.begin || i >= read_rows.end) A(i, j) = NAN;
    }
  }
  return draw_.rounded(std::move(A));
}

PlacedCall::PlacedCall(const Rig& rig, const std::vector<Sample>& members, const CallOptions& options)
    : given{rig.ctx, rig.layout, members.front().values, {}, std::ssize(members), options.flags},
      rig_(rig),
      on_host_(rig),
      routine_(*members.front().routine),
      options_(options),
      infos_(members.size()) {
  const Form form = options.form;
  rig_.on_device = form == Form::device || form == Form::deferred || form == Form::device_batched;
  on_host_.on_device = false;
  for (const ArgumentInfo& argument : routine_.arguments) {
    if (argument.has_memory()) place(argument, members);
  }
}

PlacedCall::~PlacedCall() = default;

void PlacedCall::place(const ArgumentInfo& array, const std::vector<Sample>& members) {
  const bool is_extended_call = is_extended(options_.form);
  const bool is_wanted = !is_extended_call || options_.outputs != Outputs::unwanted;
  const bool is_given_twice = is_extended_call && array.use == Use::inout;
  const bool is_split = is_given_twice && options_.outputs != Outputs::in_place;
  const std::string output_name = array.name + "_out";
  const Shape shape = array.shape(given.values);

  // An array that the call has no need of is null.
  const Index ld = array.has_shape_if_unused ? std::max<Index>({shape.rows, shape.cols, 1}) : 1;
  given.arrays[array.name] = {{}, ld};
  if (is_given_twice) given.arrays[output_name] = {{}, ld};
  if (!array.is_used(given.values)) return;
  if (array.extended_only && (options_.form != Form::extended || !is_wanted)) return;

  const auto add = [&](const std::string& name, const Buffer::Plan& plan, bool has_input) {
    std::vector<const Dense*> contents;
    for (std::size_t i = 0; has_input && i < members.size(); ++i)
      contents.push_back(&members[i].inputs.at(array.name));
    buffers_[name] =
        std::make_unique<Buffer>(array.kind == Kind::result ? on_host_ : rig_, array, plan, contents);
    given.arrays[name] = buffers_[name]->given();
  };
  Buffer::Plan plan{shape, given.count, options_.is_padded};
  if (is_split && is_wanted) add(output_name, plan, false);
  if (is_split) {
    const ReadPart read = array.reads(given.values);
    plan.shape = {std::min(shape.rows, read.rows), std::min(shape.cols, read.cols)};
  }
  const bool is_only_read =
      is_split || array.use == Use::in || (is_extended_call && array.use == Use::scratch);
  const bool is_shared = is_only_read && options_.shares_inputs;
  plan.is_read_only = is_only_read && is_extended_call;
  if (is_shared) plan.count = 1;
  add(array.name, plan, array.is_input());
  if (is_shared) given.arrays[array.name].stride = 0;
  if (is_given_twice && !is_split) given.arrays[output_name] = given.arrays[array.name];
}

Result PlacedCall::run() {
  const auto call = routine_.callers.at(static_cast<std::size_t>(rig_.precision));
  Result result;
  if (options_.form == Form::deferred) {
    given.info = nullptr;
    EXPECT_EQ(lapwing_set_deferred(given.ctx, 1), LAPWING_SUCCESS);
    result.status = call(Form::device, given);
    result.was_deferred = result.status == LAPWING_SUCCESS;
    if (result.was_deferred) result.status = lapwing_synchronize(given.ctx, &result.info);
    EXPECT_EQ(lapwing_set_deferred(given.ctx, 0), LAPWING_SUCCESS);
    return result;
  }
  std::ranges::fill(infos_, 12345);
  given.info = infos_.data();
  result.status = call(options_.form, given);
  const auto failed = std::ranges::find_if(infos_, [](Index info) { return info != 0; });
  result.info = failed != infos_.end() ? *failed : 0;
  return result;
}

Arrays PlacedCall::outputs(Index member) const {
  const bool is_split = is_extended(options_.form) && options_.outputs != Outputs::in_place;
  Arrays found;
  for (const ArgumentInfo& array : routine_.arguments) {
    const auto buffer = buffers_.find(is_split && array.use == Use::inout ? array.name + "_out" : array.name);
    if (!array.is_output() || buffer == buffers_.end()) continue;
    Dense content = buffer->second->get(member);
    if (holds_result(routine_, array, given.values)) found[array.name] = std::move(content);
  }
  return found;
}

Dense PlacedCall::content_of(const std::string& name) const { return buffers_.at(name)->get(0); }

bool PlacedCall::is_untouched(const std::string& name) const {
  return !buffers_.contains(name) || buffers_.at(name)->is_untouched();
}

bool PlacedCall::are_inputs_untouched() const {
  return std::ranges::all_of(routine_.arguments, [&](const ArgumentInfo& array) {
    return !array.is_input() || is_untouched(array.name);
  });
}

bool PlacedCall::are_protected_arrays_untouched() const {
  if (is_extended(options_.form)) return are_inputs_untouched();
  return std::ranges::all_of(buffers_, [](const auto& named) { return named.second->is_untouched(); });
}

bool PlacedCall::has_input_at(const void* address) const {
  return std::ranges::any_of(routine_.arguments, [&](const ArgumentInfo& array) {
    return array.is_input() && given.arrays.at(array.name).data.address == address;
  });
}

Arrays outputs_of(const Rig& rig, const Sample& sample, const CallOptions& options) {
  PlacedCall call(rig, sample, options);
  EXPECT_EQ(call.run(), success);
  for (const ArgumentInfo& array : sample.routine->arguments) {
    EXPECT_TRUE(array.use != Use::in || call.is_untouched(array.name)) << array.name;
  }
  return call.outputs();
}

Arrays only_unique(Arrays outputs, const RoutineInfo& routine) {
  const auto asks_for_vectors = [](const ArgumentInfo& option) {
    return option.type == "job" || option.type == "eigenvectors";
  };
  outputs.erase("iter");
  if (std::ranges::none_of(routine.arguments, asks_for_vectors)) return outputs;
  for (const ArgumentInfo& array : routine.arguments) {
    if (array.kind == Kind::matrix) outputs.erase(array.name);
  }
  return outputs;
}

::testing::AssertionResult are_same(const Arrays& got, const Arrays& expected) {
  return are_within(got, expected, 0);
}

::testing::AssertionResult are_near(const Arrays& got, const Arrays& expected, Precision precision) {
  return are_within(got, expected, passing_ratio * limits(precision).epsilon);
}

}  // namespace lapwing::test::generic
