#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "collect/launch/environment.h"
#include "support/descriptor.h"

namespace loopglass::launch {

/// A path by which the program's processes can open one of our descriptors, for as long as we hold it.
std::string path_for_children(const Descriptor& descriptor);

/// One of the libraries of src/collect/agent. It must outlive the program that loads it.
class AgentLibrary {
 public:
  /// `name` is the one given to loopglass_agent() in CMake. Throws Error if the library is not installed.
  explicit AgentLibrary(std::string_view name);

  void preload_in(Environment& environment) const;

 private:
  Descriptor file_;
  std::string loader_path_;  // Without the spaces and colons at which the loader splits LD_PRELOAD.
};

}  // namespace loopglass::launch
