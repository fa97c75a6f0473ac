// Usage: recorder DIR COMMAND...   Does what `loopglass record --call-paths` does on a Neoverse N1.

#include "collect/sample/recorder.h"

#include <fmt/core.h>

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const loopglass::sample::RecordRequest request{
      .command = {argv + 2, argv + argc}, .folder = argv[1], .call_paths = true};
  const auto warn = [](const std::string& sentence) { fmt::print(stderr, "{}\n", sentence); };
  return loopglass::sample::record_program(request, "neoverse-n1", warn).exit_status;
}
