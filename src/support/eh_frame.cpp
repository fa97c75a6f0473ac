#include "support/eh_frame.h"

#include <unordered_map>

namespace loopglass::eh_frame {
namespace {

/// The DW_EH_PE codes. The low four bits are the format, and the rest say what the value is relative to.
enum Encoding : std::uint8_t {
  pointer = 0x00,
  uleb128 = 0x01,
  udata2 = 0x02,
  udata4 = 0x03,
  udata8 = 0x04,
  sleb128 = 0x09,
  sdata2 = 0x0a,
  sdata4 = 0x0b,
  sdata8 = 0x0c,
  format_mask = 0x0f,
  relative_to_place = 0x10,
  base_mask = 0x70,
};

// An entry starts with two words: its length, and the distance back to its common entry or else 0.
constexpr std::size_t word_bytes = sizeof(std::uint32_t);

std::uint32_t distance_to_common_entry(Bytes entry) {
  Reader in(entry, {});
  in.seek(word_bytes);
  return in.read<std::uint32_t>();
}

}  // namespace

std::uint64_t Reader::number(std::uint8_t encoding) {
  switch (encoding & format_mask) {
    case Encoding::uleb128: return uleb128();
    case Encoding::sleb128: return sleb128();
    case udata2: return read<std::uint16_t>();
    case sdata2: return read<std::int16_t>();
    case udata4: return read<std::uint32_t>();
    case sdata4: return read<std::int32_t>();
    case pointer:
    case udata8:
    case sdata8: return read<std::uint64_t>();
    default: reject("a number has an unknown encoding");
  }
}

std::optional<LinkAddress> Reader::address(std::uint8_t encoding) {
  const LinkAddress place = address_ + offset();
  const std::uint64_t value = number(encoding);
  if (value == 0) return std::nullopt;
  return (encoding & base_mask) == relative_to_place ? place + value : LinkAddress{value};
}

CommonEntry parse_common_entry(Bytes entry) {
  Reader in(entry, {});
  in.seek(2 * word_bytes);
  const std::uint8_t version = in.byte();
  const std::string_view augmentation = in.c_string();
  if (version >= 4) in.take(2);  // The sizes of an address and of a segment selector.
  CommonEntry common;
  common.code_alignment = in.uleb128();
  common.data_alignment = in.sleb128();
  common.return_register = version == 1 ? in.byte() : in.uleb128();
  common.has_augmentation_data = augmentation.starts_with('z');
  Reader data(in.take(common.has_augmentation_data ? in.uleb128() : 0), {});
  for (const char letter : augmentation) {
    if (letter == 'R') common.address_encoding = data.byte();
    if (letter == 'L') common.exception_table_encoding = data.byte();
    if (letter == 'P') data.number(data.byte());
    if (letter == 'S') common.is_signal_frame = true;
  }
  common.instructions = in.take(in.remaining());
  return common;
}

FunctionEntry parse_function_entry(Bytes entry, LinkAddress address, const CommonEntry& common) {
  Reader in(entry, address);
  in.seek(2 * word_bytes);
  const LinkAddress begin = in.address(common.address_encoding).value_or(LinkAddress{});
  FunctionEntry function{.range = {begin, begin + in.number(common.address_encoding)}};
  const std::size_t data_bytes = common.has_augmentation_data ? in.count() : 0;
  const std::size_t data_end = in.offset() + data_bytes;
  if (data_bytes != 0 && common.exception_table_encoding != omitted)
    function.exception_table = in.address(common.exception_table_encoding);
  function.instructions = entry.subspan(data_end);
  return function;
}

LinkAddress common_entry_address(Bytes entry, LinkAddress address) {
  return address + word_bytes - distance_to_common_entry(entry);
}

void for_each_function(Bytes table, LinkAddress address,
                       const std::function<void(LinkAddress, const FunctionEntry&)>& visit) {
  std::unordered_map<LinkAddress, CommonEntry> common_entries;
  for (Reader in(table, address); !in.at_end();) {
    const LinkAddress place = address + in.offset();
    const auto length = Reader(in).read<std::uint32_t>();
    if (length == 0) return;
    const Bytes entry = in.take(word_bytes + length);
    if (distance_to_common_entry(entry) == 0) {
      common_entries[place] = parse_common_entry(entry);
    } else if (const auto common = common_entries.find(common_entry_address(entry, place));
               common != common_entries.end()) {
      visit(place, parse_function_entry(entry, place, common->second));
    }
  }
}

// Here a common entry is marked by all ones, and the others give its offset in the table.
void for_each_debug_function(Bytes table,
                             const std::function<void(const CommonEntry&, const FunctionEntry&)>& visit) {
  std::unordered_map<std::size_t, CommonEntry> common_entries;
  for (Reader in(table, {}); !in.at_end();) {
    const std::size_t offset = in.offset();
    const Bytes entry = in.take(word_bytes + Reader(in).read<std::uint32_t>());
    if (entry.size() == word_bytes) continue;
    const std::uint32_t common_offset = distance_to_common_entry(entry);
    if (common_offset == ~std::uint32_t{0}) {
      common_entries[offset] = parse_common_entry(entry);
    } else if (const auto common = common_entries.find(common_offset); common != common_entries.end()) {
      visit(common->second, parse_function_entry(entry, {}, common->second));
    }
  }
}

}  // namespace loopglass::eh_frame
