#pragma once

#include "opencl/programs.hpp"

namespace lapwing::opencl {

/// Work runs on `callers_queue`, or on a queue of our own if that is null.
device::OpenDevice open_device(std::shared_ptr<Programs> programs, cl_command_queue callers_queue);

}  // namespace lapwing::opencl
