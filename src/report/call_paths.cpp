#include "report/call_paths.h"

#include "support/error.h"

namespace loopglass::report {

std::vector<std::uint32_t> path_to_root(const std::vector<profile::CallNode>& calls, std::uint32_t leaf) {
  std::vector<std::uint32_t> path;
  for (std::optional node = leaf; node; node = calls[*node].parent) path.push_back(*node);
  return path;
}

void require_run(const profile::Profile& profile, std::string_view format) {
  if (profile.run) return;
  fail("The {} format holds samples, and an analysis has none. Record a run, or choose another format.",
       format);
}

}  // namespace loopglass::report
