#pragma once

#include "code/binary/image.h"

namespace loopglass::binary {

/// Does a linker's work on one object file: gives its sections addresses, code first, and relocates them.
Image link_object(ElfFile& file);

/// Relocates `content`, the uncompressed bytes of a debug section of a file that link_object has laid out.
void relocate_debug_section(const ElfFile& file, const Section& section, Buffer& content);

}  // namespace loopglass::binary
