#include "binary/unwind_tables.h"

#include <unordered_map>

#include "support/error.h"

namespace loopglass::binary {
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
  omitted = 0xff,
};

class TableReader : public ByteReader {
 public:
  explicit TableReader(Region table) : ByteReader(table.bytes, "An unwind table"), address_(table.address) {}

  std::uint8_t byte() { return read<std::uint8_t>(); }

  std::uint64_t number(std::uint8_t encoding) {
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

  /// Empty for a null pointer.
  std::optional<LinkAddress> address(std::uint8_t encoding) {
    const LinkAddress place = address_ + offset();
    const std::uint64_t value = number(encoding);
    if (value == 0) return std::nullopt;
    return (encoding & base_mask) == relative_to_place ? place + value : LinkAddress{value};
  }

 private:
  LinkAddress address_;
};

/// What a CIE says of the entries that share it.
struct EntryFormat {
  std::uint8_t address_encoding = pointer;
  std::uint8_t exception_table_encoding = omitted;
};

EntryFormat read_entry_format(TableReader& reader) {
  const std::uint8_t version = reader.byte();
  const std::string_view augmentation = reader.c_string();
  EntryFormat format;
  if (!augmentation.starts_with('z')) return format;
  reader.uleb128();                                 // Code alignment.
  reader.sleb128();                                 // Data alignment.
  version == 1 ? reader.byte() : reader.uleb128();  // The return address's register.
  reader.uleb128();                                 // The length of what follows.
  for (const char letter : augmentation) {
    if (letter == 'R') format.address_encoding = reader.byte();
    if (letter == 'L') format.exception_table_encoding = reader.byte();
    if (letter == 'P') reader.number(reader.byte());
  }
  return format;
}

UnwindEntry read_entry(TableReader& reader, EntryFormat format) {
  const LinkAddress begin = reader.address(format.address_encoding).value_or(LinkAddress{});
  UnwindEntry entry{.range = {begin, begin + reader.number(format.address_encoding)}};
  if (format.exception_table_encoding != omitted && reader.uleb128() != 0)
    entry.exception_table = reader.address(format.exception_table_encoding);
  return entry;
}

Region find_unwind_table(const ElfFile& file, const Image& image) {
  if (const Section* section = file.section(".eh_frame")) {
    const LinkAddress address = section->address();
    return {address, image.bytes_in({address, address + section->bytes.size()})};
  }
  const Segment* index = file.segment(PT_GNU_EH_FRAME);
  if (index == nullptr) return {};
  TableReader reader({{index->header.p_vaddr}, index->bytes});
  const std::uint8_t encoding = reader.take(4)[1];
  const LinkAddress address = reader.address(encoding).value_or(LinkAddress{});
  return {address, image.bytes_at(address)};
}

void add_entries(Region table, std::vector<UnwindEntry>& entries) {
  TableReader reader(table);
  std::unordered_map<std::size_t, EntryFormat> formats;
  while (!reader.at_end()) {
    const std::size_t start = reader.offset();
    const auto length = reader.read<std::uint32_t>();
    if (length == 0) return;
    const std::size_t content = reader.offset();
    const auto distance_to_format = reader.read<std::uint32_t>();
    if (distance_to_format == 0) {
      formats[start] = read_entry_format(reader);
    } else if (const auto format = formats.find(content - distance_to_format); format != formats.end()) {
      entries.push_back(read_entry(reader, format->second));
    }
    reader.seek(content + length);
  }
}

void add_landing_pads(Region table, LinkAddress start, std::vector<LandingPad>& pads) {
  TableReader reader(table);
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
    add_entries(find_unwind_table(file, image), entries);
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
