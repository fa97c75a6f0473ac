#include "code/binary/unwind_tables.h"

#include "support/eh_frame.h"
#include "support/error.h"

namespace loopglass::binary {
namespace {

using eh_frame::omitted;

PlacedBytes find_unwind_table(const ElfFile& file, const Image& image) {
  if (const Section* section = file.section(".eh_frame")) {
    const LinkAddress address = section->address();
    return {address, image.bytes_in({address, address + section->bytes.size()})};
  }
  const Segment* index = file.segment(PT_GNU_EH_FRAME);
  if (index == nullptr) return {};
  eh_frame::Reader reader(index->bytes, {index->header.p_vaddr});
  const std::uint8_t encoding = reader.take(4)[1];
  const LinkAddress address = reader.address(encoding).value_or(LinkAddress{});
  return {address, image.bytes_at(address)};
}

void add_landing_pads(PlacedBytes table, LinkAddress start, std::vector<LandingPad>& pads) {
  eh_frame::Reader reader(table.bytes, table.address);
  LinkAddress pads_start = start;
  if (const std::uint8_t encoding = reader.byte(); encoding != omitted)
    pads_start = reader.address(encoding).value_or(start);
  if (reader.byte() != omitted) reader.uleb128();  // Where the table of types is.
  const std::uint8_t encoding = reader.byte();
  const std::size_t length = reader.count();
  for (const std::size_t end = reader.offset() + length; reader.offset() < end;) {
    const LinkAddress calls = start + reader.number(encoding);
    const std::uint64_t size = reader.number(encoding);
    const std::uint64_t pad = reader.number(encoding);
    reader.uleb128();  // The action.
    if (pad != 0) pads.push_back({{calls, calls + size}, pads_start + pad});
  }
}

}  // namespace

std::vector<UnwindEntry> read_unwind_entries(const ElfFile& file, const Image& image) {
  std::vector<UnwindEntry> entries;
  try {
    const PlacedBytes table = find_unwind_table(file, image);
    eh_frame::for_each_function(table.bytes, table.address,
                                [&](LinkAddress, const eh_frame::FunctionEntry& entry) {
                                  entries.push_back({entry.range, entry.exception_table});
                                });
  } catch (const Error&) {
    return entries;  // Symbols and gaps still bound the other functions.
  }
  return entries;
}

std::vector<LandingPad> read_landing_pads(const UnwindEntry& entry, const Image& image) {
  std::vector<LandingPad> pads;
  if (!entry.exception_table) return pads;
  try {
    add_landing_pads({*entry.exception_table, image.bytes_at(*entry.exception_table)}, entry.range.begin,
                     pads);
  } catch (const Error&) {
    return pads;
  }
  return pads;
}

}  // namespace loopglass::binary
