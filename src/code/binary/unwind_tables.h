#pragma once

#include <optional>
#include <vector>

#include "code/binary/image.h"
#include "code/binary/module.h"

namespace loopglass::binary {

/// An FDE of .eh_frame: one contiguous part of a function.
struct UnwindEntry {
  AddressRange range;
  std::optional<LinkAddress> exception_table;  // Its LSDA.
};

/// In the order of the table. Damage ends the list early.
std::vector<UnwindEntry> read_unwind_entries(const ElfFile& file, const Image& image);

/// Damage ends the list early.
std::vector<LandingPad> read_landing_pads(const UnwindEntry& entry, const Image& image);

}  // namespace loopglass::binary
