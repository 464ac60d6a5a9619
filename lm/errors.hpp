// KenLM's exceptions, as ours.
#pragma once

#include <cerrno>
#include <string>

#include "f2s/native/error.hpp"
#include "util/exception.hh"

namespace f2s {

// A lack of memory or of disk is the system's fault. Anything else is the file's, and follows `context`.
[[noreturn]] inline void rethrow_kenlm(const util::Exception& error, const std::string& context) {
  if (const auto* system = dynamic_cast<const util::ErrnoException*>(&error))
    for (const int lack : {ENOMEM, ENOSPC, EDQUOT, EFBIG})
      if (system->Error() == lack) throw_errno(lack);
  // KenLM's first line names the C++ function that threw. The rest names the fault.
  const std::string message = error.what();
  throw UserError(context + ": " + message.substr(message.find('\n') + 1));
}

}  // namespace f2s
