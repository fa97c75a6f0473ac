#pragma once

#include <filesystem>
#include <string>

#include "support/error.h"

namespace loopglass::record {

/// The program cannot be started. `status` is 127 if it was not found, else 126.
class ProgramError : public Error {
 public:
  ProgramError(const std::string& message, int status) : Error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

/// Searches PATH as a shell does. Throws ProgramError.
std::filesystem::path find_program(const std::string& name);

}  // namespace loopglass::record
