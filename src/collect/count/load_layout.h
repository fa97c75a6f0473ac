#pragma once

#include <vector>

#include "code/binary/elf_file.h"
#include "support/address.h"
#include "support/bytes.h"

namespace loopglass::count {

/// A part of a file, and where the loader puts it.
struct LoadedBytes {
  LinkAddress address;
  FileOffset offset;
  Bytes bytes;
};

/// What the agent sees of a module in memory. It points into the file's bytes.
struct LoadLayout {
  LoadedBytes head;  // With the program headers and the build id.
  LinkAddress dynamic_section;
  std::vector<LoadedBytes> code_segments;

  /// Throws Error if no code is there.
  FileOffset offset_of_code(LinkAddress address) const;
};

/// Throws Error, with the reason, if the code of this ELF file cannot be patched.
LoadLayout read_load_layout(const binary::ElfFile& file);

}  // namespace loopglass::count
