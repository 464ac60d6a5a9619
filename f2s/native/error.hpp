#pragma once

#include <stdexcept>
#include <system_error>

namespace f2s {

// Bad input or settings. Python sees f2s.errors.UserError.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Python sees an OSError.
[[noreturn]] inline void throw_errno(int number) { throw std::system_error(number, std::generic_category()); }

}  // namespace f2s
