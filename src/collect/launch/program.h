#pragma once

#include <filesystem>
#include <string>

#include "collect/launch/environment.h"
#include "support/error.h"

namespace loopglass::launch {

/// As a shell reports them.
inline constexpr int not_runnable_status = 126;
inline constexpr int not_found_status = 127;

/// The program cannot be started. `status` is one of the two above.
class ProgramError : public Error {
 public:
  ProgramError(const std::string& message, int status) : Error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

/// Searches PATH as a shell does that has this environment and is in `folder` (empty: ours). The result may
/// be relative to that folder. Throws ProgramError, or Error if there is no such folder.
std::filesystem::path find_program(const std::string& name,
                                   const Environment& environment = current_environment(),
                                   const std::filesystem::path& folder = {});

}  // namespace loopglass::launch
