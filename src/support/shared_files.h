#pragma once

#include <filesystem>

#include "support/descriptor.h"

// For files that other nodes read and write. NFS promises only that a close is seen by a later open.
namespace loopglass {

/// Does what closing the file would: sends its data to the server, and finds errors such as a full quota.
/// Call it before the file gets its public name. Returns false, with errno set, on failure.
[[nodiscard]] bool flush_to_server(const Descriptor& file);

/// Whether something has this name now, and not just when this node last asked.
bool exists_on_server(const std::filesystem::path& path);

}  // namespace loopglass
