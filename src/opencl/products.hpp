// GEMM through CLBlast.
#pragma once

#include "opencl/runtime.hpp"

namespace lapwing::opencl {

std::string clblast_version();

/// Whether this CLBlast's kernel for the device is free of the one fault that we know of.
bool clblast_is_sound(cl_device_id device, Precision precision);

/// CLBlast pads its operands into copies. This is the room for all three, up to a bound.
std::size_t clblast_scratch(Precision precision, Index m, Index n, Index k);

/// Empties its cache of programs. Products under way keep theirs.
void clblast_forget_contexts();

bool clblast_can_multiply(const device::Product& product);

/// In pieces whose copies fit the scratch, so that CLBlast allocates nothing.
void clblast_multiply(cl_command_queue queue, const device::Product& product);

}  // namespace lapwing::opencl
