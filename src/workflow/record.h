#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace loopglass::workflow {

/// As the user typed them; record() checks them.
struct RecordRequest {
  std::vector<std::string> command;
  std::string folder;  // Empty: a new one in the working directory, named after the program.
  std::string name;
  unsigned hz = 1000;
  std::string sampler = "auto";
  bool call_paths = false;
  std::string events;  // Separated by commas.
};

struct Recorded {
  std::filesystem::path folder;
  int exit_status = 0;
  bool under_launcher = false;  // This process is one rank of a job.
};

/// Runs the program to its end. Throws only before it has started.
Recorded record(const RecordRequest& request);

}  // namespace loopglass::workflow
