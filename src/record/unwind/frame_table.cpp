#include "record/unwind/frame_table.h"

#include <algorithm>
#include <map>

#include "support/error.h"

// The format is that of the Linux Standard Base, "Exception Frames".
namespace loopglass::record {
namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

constexpr std::string_view table_name = "an unwind table";
constexpr uint8_t relative_to_itself = 0x10;
constexpr uint8_t signed_32_bits_from_header = 0x3b;

uint64_t read_number(ByteReader& in, uint8_t encoding) {
  switch (encoding & 0x0f) {
    case 0x00:
    case 0x04:
    case 0x0c: return in.read<uint64_t>();
    case 0x01: return in.uleb128();
    case 0x02: return in.read<std::uint16_t>();
    case 0x03: return in.read<uint32_t>();
    case 0x09: return in.sleb128();
    case 0x0a: return in.read<std::int16_t>();
    case 0x0b: return in.read<std::int32_t>();
    default: in.reject("it has an unknown pointer encoding");
  }
}

/// `base` is the address of the reader's first byte.
LinkAddress read_pointer(ByteReader& in, uint8_t encoding, LinkAddress base) {
  const LinkAddress origin = (encoding & 0x70) == relative_to_itself ? base + in.offset() : LinkAddress{};
  return origin + read_number(in, encoding);
}

/// One entry of the table, with its length field.
std::vector<uint8_t> read_entry(const ElfImage& image, LinkAddress address) {
  const auto offset = image.offset_of(address);
  if (!offset) fail("An unwind table points outside its file.");
  const auto length = ByteReader(image.read(*offset, sizeof(uint32_t)), table_name).read<uint32_t>();
  return image.read(*offset, uint64_t{length} + sizeof length);
}

struct CommonEntry {
  FrameProgram program;  // It points into the entry's bytes.
  uint8_t pointer_encoding = 0;
  bool has_augmentation_data = false;
};

CommonEntry parse_common_entry(Bytes entry) {
  ByteReader in(entry, table_name);
  in.seek(2 * sizeof(uint32_t));
  const auto version = in.read<uint8_t>();
  const std::string_view augmentation = in.c_string();
  CommonEntry common;
  common.program.code_alignment = in.uleb128();
  common.program.data_alignment = in.sleb128();
  common.program.return_register = version == 1 ? in.read<uint8_t>() : in.uleb128();
  common.has_augmentation_data = augmentation.starts_with('z');
  ByteReader data(in.take(common.has_augmentation_data ? in.uleb128() : 0), table_name);
  for (const char letter : augmentation) {
    if (letter == 'R') common.pointer_encoding = data.read<uint8_t>();
    if (letter == 'L') data.read<uint8_t>();
    if (letter == 'P') read_number(data, data.read<uint8_t>());
    if (letter == 'S') common.program.is_signal_frame = true;
  }
  common.program.common_instructions = in.take(in.remaining());
  return common;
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
}

void FrameTable::read_sorted_index(const ElfImage::Extent& header) {
  const std::vector<uint8_t> bytes = image_.read(header.offset, header.size);
  ByteReader in(bytes, table_name);
  const Bytes encodings = in.take(4);
  if (encodings[3] != signed_32_bits_from_header) return;
  read_number(in, encodings[1]);
  for (uint64_t left = read_number(in, encodings[2]); left > 0; --left) {
    index_.push_back({header.address + in.read<std::int32_t>(), header.address + in.read<std::int32_t>()});
  }
}

void FrameTable::scan_section(const ElfImage::Extent& section) {
  const std::vector<uint8_t> bytes = image_.read(section.offset, section.size);
  std::map<std::size_t, uint8_t> encoding_of_common_entry;
  for (ByteReader in(bytes, table_name); !in.at_end();) {
    const std::size_t begin = in.offset();
    const auto length = in.read<uint32_t>();
    if (length == 0) continue;
    ByteReader entry(in.take(length), table_name);
    const std::size_t body = begin + sizeof length;
    if (const auto back_to_common = entry.read<uint32_t>(); back_to_common == 0) {
      encoding_of_common_entry[begin] =
          parse_common_entry(Bytes(bytes).subspan(begin, sizeof length + length)).pointer_encoding;
    } else {
      const uint8_t encoding = encoding_of_common_entry[body - back_to_common];
      index_.push_back({read_pointer(entry, encoding, section.address + body), section.address + begin});
    }
  }
}

std::vector<FrameTable::Entry>::const_iterator FrameTable::first_after(LinkAddress address) const {
  return std::ranges::upper_bound(index_, address, {}, &Entry::start);
}

bool FrameTable::no_function_between(LinkAddress first, LinkAddress last) const {
  return first_after(first) == first_after(last);
}

std::optional<FrameRule> FrameTable::rule_at(LinkAddress address) const {
  const auto next = first_after(address);
  if (next == index_.begin()) return std::nullopt;
  const LinkAddress description = std::prev(next)->description;
  try {
    const std::vector<uint8_t> entry = read_entry(image_, description);
    ByteReader in(entry, table_name);
    in.seek(sizeof(uint32_t));
    const std::vector<uint8_t> common_entry =
        read_entry(image_, description + sizeof(uint32_t) - in.read<uint32_t>());
    CommonEntry common = parse_common_entry(common_entry);
    common.program.start = read_pointer(in, common.pointer_encoding, description);
    if (address - common.program.start >= read_number(in, common.pointer_encoding)) return std::nullopt;
    if (common.has_augmentation_data) in.take(in.uleb128());
    common.program.instructions = in.take(in.remaining());
    return frame_rule_at(common.program, address);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace loopglass::record
