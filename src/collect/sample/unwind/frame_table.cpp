#include "collect/sample/unwind/frame_table.h"

#include <algorithm>

#include "support/error.h"

namespace loopglass::sample {
namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

constexpr uint8_t signed_32_bits_from_header = 0x3b;

/// One entry of the table, with its length field.
std::vector<uint8_t> read_entry(const ElfImage& image, LinkAddress address) {
  const auto offset = image.offset_of(address);
  if (!offset) fail("An unwind table points outside its file.");
  const auto length = eh_frame::Reader(image.read(*offset, sizeof(uint32_t)), address).read<uint32_t>();
  return image.read(*offset, uint64_t{length} + sizeof length);
}

}  // namespace

FrameTable::FrameTable(const ElfImage& image) : image_(image) {
  try {
    if (image.eh_frame_hdr()) {
      read_sorted_index(*image.eh_frame_hdr());
    } else if (const auto section = image.find_section(".eh_frame")) {
      scan_section(*section);  // Static executables have no index.
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the entries before the damage are still good.
  }
  if (!std::ranges::is_sorted(index_, {}, &Entry::start)) std::ranges::sort(index_, {}, &Entry::start);
  read_debug_frame();
}

void FrameTable::read_debug_frame() try {
  if (const auto section = image_.find_section(".debug_frame"))
    debug_frame_ = image_.read(section->offset, section->size);
  eh_frame::for_each_debug_function(debug_frame_,
                                    [&](const auto& common, const eh_frame::FunctionEntry& function) {
                                      // The linker leaves the entries of functions that it discarded at
                                      // address 0.
                                      if (function.range.begin.value != 0)
                                        debug_entries_[function.range.begin] = {common, function};
                                    });
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): the entries before the damage are still good.
}

void FrameTable::read_sorted_index(const ElfImage::Extent& header) {
  const std::vector<uint8_t> bytes = image_.read(header.offset, header.size);
  eh_frame::Reader in(bytes, header.address);
  const Bytes encodings = in.take(4);
  if (encodings[3] != signed_32_bits_from_header) return;
  in.number(encodings[1]);
  for (uint64_t left = in.number(encodings[2]); left > 0; --left) {
    index_.push_back({header.address + in.read<std::int32_t>(), header.address + in.read<std::int32_t>()});
  }
}

void FrameTable::scan_section(const ElfImage::Extent& section) {
  const std::vector<uint8_t> bytes = image_.read(section.offset, section.size);
  eh_frame::for_each_function(bytes, section.address,
                              [&](LinkAddress place, const eh_frame::FunctionEntry& entry) {
                                index_.push_back({entry.range.begin, place});
                              });
}

std::vector<FrameTable::Entry>::const_iterator FrameTable::first_after(LinkAddress address) const {
  return std::ranges::upper_bound(index_, address, {}, &Entry::start);
}

bool FrameTable::no_function_between(LinkAddress first, LinkAddress last) const {
  return first_after(first) == first_after(last) &&
         debug_entries_.upper_bound(first) == debug_entries_.upper_bound(last);
}

std::optional<FrameRule> FrameTable::rule_at(LinkAddress address) const try {
  std::optional<FrameRule> rule = exception_rule_at(address);
  return rule ? rule : debug_rule_at(address);
} catch (const Error&) {
  return std::nullopt;
}

std::optional<FrameRule> FrameTable::debug_rule_at(LinkAddress address) const {
  const auto next = debug_entries_.upper_bound(address);
  if (next == debug_entries_.begin()) return std::nullopt;
  const auto& [common, function] = std::prev(next)->second;
  if (!function.range.contains(address)) return std::nullopt;
  return frame_rule_at(common, function, address);
}

std::optional<FrameRule> FrameTable::exception_rule_at(LinkAddress address) const {
  const auto next = first_after(address);
  if (next == index_.begin()) return std::nullopt;
  const LinkAddress description = std::prev(next)->description;
  const std::vector<uint8_t> entry = read_entry(image_, description);
  const std::vector<uint8_t> common_entry =
      read_entry(image_, eh_frame::common_entry_address(entry, description));
  const eh_frame::CommonEntry common = eh_frame::parse_common_entry(common_entry);
  const eh_frame::FunctionEntry function = eh_frame::parse_function_entry(entry, description, common);
  if (!function.range.contains(address)) return std::nullopt;
  return frame_rule_at(common, function, address);
}

}  // namespace loopglass::sample
