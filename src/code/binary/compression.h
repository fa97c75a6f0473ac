#pragma once

#include <optional>

#include "code/binary/elf_file.h"

namespace loopglass::binary {

/// The content of a section compressed with zlib or zstd, or nothing if it is stored as it is.
/// Throws Error if it is damaged.
std::optional<Buffer> decompress(const Section& section);

/// Throws Error if the stream is damaged.
Buffer decompress_xz(Bytes stream);

}  // namespace loopglass::binary
