#include "host/arguments.hpp"

#include "device/context.hpp"
#include "platform/platform.hpp"

namespace lapwing {

Outcome Extent::check_on_host(bool expected_on_device) const {
  if (!platform::is_device_memory(start)) {
    // Sizes that are far too large would otherwise end the process. A small array is not worth the system
    // call.
    constexpr std::size_t least_checked = 1 << 20;
    if (bytes < least_checked || platform::is_readable(static_cast<const std::byte*>(start) + bytes - 1))
      return {};
    return parameter.fault(LAPWING_INVALID_ARGUMENT, " = ", start, " is not ", bytes,
                           " bytes of host memory. Check the sizes");
  }
  return parameter.fault(LAPWING_INVALID_ARGUMENT, " = ", start, " is not host memory. ",
                         expected_on_device
                             ? "This context's device is the CPU: use the context that owns the memory"
                             : "For device memory, call the lapwing_device_ form");
}

Outcome Extent::check_on_device(device::Device& device) const {
  if (device.can_address(start, bytes)) {
    if (!computed_in || device.can_write(start)) return {};
    return parameter.fault(LAPWING_INVALID_ARGUMENT, " is an output, and lies in a read-only buffer");
  }
  return parameter.fault(LAPWING_INVALID_ARGUMENT, " = ", start, " is not ", bytes, " bytes of memory on ",
                         device.info().id,
                         ". Check the sizes, and take device memory from lapwing_device_malloc");
}

Arguments::Arguments(lapwing_layout layout, const Batch* batch)
    : by_rows_(layout == LAPWING_ROW_MAJOR), batch_(batch) {
  if (batch != nullptr) size({0, "count"}, batch->count);
  if (!by_rows_ && layout != LAPWING_COL_MAJOR) {
    fail(invalid("layout = ", static_cast<int>(layout), " must be LAPWING_ROW_MAJOR or LAPWING_COL_MAJOR"));
  }
}

void Arguments::fail(Outcome outcome) {
  if (!failure_.failed()) failure_ = std::move(outcome);
}

void Arguments::size(Parameter parameter, Index value, Index least) {
  leading_dimension(parameter, "", value, least);
}

void Arguments::bounded_size(Parameter parameter, Index value, Range bounds, const char* in_words) {
  if (value >= bounds.begin && value <= bounds.end) return;
  fail(parameter.fault(LAPWING_INVALID_ARGUMENT, " = ", value, " must be from ", in_words, ", here ",
                       bounds.begin, " to ", bounds.end));
}

std::size_t Arguments::option(Parameter parameter, char value, std::string_view letters) {
  const std::locale& plain = std::locale::classic();
  const std::size_t found = letters.find(std::toupper(value, plain));
  if (found != std::string_view::npos) return found;
  const std::string shown =
      std::isprint(value, plain) ? text("'", value, "'") : text("character ", int{value});
  fail(parameter.fault(LAPWING_INVALID_ARGUMENT, " = ", shown, " must be one of the letters ", letters));
  return 0;
}

Job Arguments::job(Parameter parameter, char value, Job other) {
  const auto asked = static_cast<Job>(option(parameter, value, "ASON"));
  if (asked == Job::overwrite && other == Job::overwrite)
    fail(parameter.fault(LAPWING_INVALID_ARGUMENT,
                         " = 'O' cannot go with jobu = 'O': a holds one side's vectors"));
  return asked;
}

Norm Arguments::norm(Parameter parameter, char value) {
  constexpr std::array norms{Norm::largest,  Norm::one,       Norm::one,
                             Norm::infinity, Norm::frobenius, Norm::frobenius};
  return norms[option(parameter, value, "M1OIFE")];
}

void Arguments::magnitude(Parameter parameter, double value) {
  if (std::isfinite(value) && value >= 0) return;
  fail(parameter.fault(std::isfinite(value) ? LAPWING_INVALID_ARGUMENT : LAPWING_NOT_FINITE, " = ", value,
                       " must be finite and not negative"));
}

void Arguments::leading_dimension(Parameter parameter, const char* suffix, Index ld, Index least) {
  if (ld < least || ld > INT32_MAX) {
    fail(parameter.fault(LAPWING_INVALID_ARGUMENT, suffix, " = ", ld, " must be from ", least,
                         " to 2^31 - 1"));
  }
}

void Arguments::result(const char* name, const void* place) {
  if (failure().failed() || (place != nullptr && !platform::is_device_memory(place))) return;
  array_failure_ = invalid(name, " = ", place, " must point to host memory");
}

void Arguments::array(Parameter parameter, const void* data, Shape shape, std::size_t element_size,
                      std::size_t alignment, bool computed_in) {
  most_entries_ = std::max(most_entries_, static_cast<double>(shape.rows) * static_cast<double>(shape.cols));
  const Index count = batch_ != nullptr ? batch_->count : 1;
  if (failure().failed() || shape.rows == 0 || shape.cols == 0 || count == 0) return;
  const Index extent = (shape.cols - 1) * shape.ld + shape.rows;
  const std::size_t bytes = device::Lane::bytes_of(extent, 1, element_size) +
                            device::Lane::bytes_of(shape.stride, count - 1, element_size);
  // Members follow one another, or else their columns take turns.
  const bool are_apart =
      count == 1 || shape.stride >= extent ||
      (shape.stride >= shape.rows && shape.stride <= (shape.ld - shape.rows) / (count - 1));
  if (shape.stride < 0 || (computed_in && !are_apart)) {
    array_failure_ =
        invalid("stride_", parameter.name, " = ", shape.stride, " must be at least ",
                computed_in ? extent : 0, computed_in ? ", so that the members do not overlap" : "");
  } else if (data == nullptr) {
    array_failure_ = parameter.fault(LAPWING_INVALID_ARGUMENT, " is null");
  } else if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0) {
    array_failure_ =
        parameter.fault(LAPWING_INVALID_ARGUMENT, " = ", data, " is not aligned to ", alignment, " bytes");
  } else if (bytes >> 57 != 0) {
    array_failure_ =
        parameter.fault(LAPWING_INVALID_ARGUMENT, " would be larger than any address space. Check the sizes");
  } else {
    extents_.at(extent_count_++) = {parameter, data, bytes, computed_in};
  }
}

}  // namespace lapwing
