#include "report/call_paths.h"

#include <filesystem>

#include "support/error.h"

namespace loopglass::report {

std::string frame_name(const profile::CallNode& node) {
  if (node.kind != profile::CallNode::Kind::loop) return node.name;
  if (node.line != 0) {
    return fmt::format("loop at {}:{}", std::filesystem::path(node.file).filename().string(), node.line);
  }
  if (node.loop) return fmt::format("loop {}", *node.loop);
  return node.name.empty() ? "loop" : node.name;
}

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
