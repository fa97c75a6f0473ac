#pragma once

#include <cstdint>
#include <map>

namespace loopglass::sample {

/// A process in a PID namespace of its own knows itself by other ids than we do.
class OuterIds {
 public:
  OuterIds();

  /// Our id for a process or thread. One that has gone gets an id that no process has.
  std::uint32_t of(std::uint64_t pid_namespace, std::uint32_t inner_id);
  /// For when a process has started: ids, and the inodes of namespaces, are used again.
  void refresh(std::uint64_t pid_namespace);

 private:
  void find_all();

  std::uint64_t own_namespace_;
  std::map<std::pair<std::uint64_t, std::uint32_t>, std::uint32_t> known_;
  std::uint32_t next_spare_id_ = 1U << 22;  // The kernel's stay below.
};

}  // namespace loopglass::sample
