// The contexts that tests run on.
#pragma once

#include <gtest/gtest.h>
#include <lapwing/lapwing.h>

#include <string>
#include <vector>

#include "device/handle.hpp"
#include "host/testing.hpp"

namespace lapwing::test {

using ContextHandle = Handle<lapwing_context*, lapwing_destroy>;

/// A device, with its tuning:
///   cpu, opencl, cuda   as users get them
///   ...Small            tiny blocks, so that small matrices reach every path
///   ...Portable         tiny blocks, and our portable kernels alone
///   cudaVendor          cuSOLVER as the panel
///   shuffled            openclPortable, with the queued work in a random legal order
const std::vector<std::string>& route_names();

/// Null if the device is absent.
ContextHandle open_route(const std::string& name);

/// The same, kept for the whole run.
lapwing_context* shared_route(const std::string& name);

/// Sets a variable for a scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

::testing::AssertionResult last_error_has(const std::string& words);

}  // namespace lapwing::test
