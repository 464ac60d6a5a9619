#pragma once

#include <stdexcept>

namespace f2s {

// Bad input or settings. Python sees f2s.errors.UserError.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace f2s
