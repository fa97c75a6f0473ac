#include "count/load_layout.h"

#include <elf.h>

#include <algorithm>

#include "support/error.h"

namespace loopglass::count {
namespace {

constexpr std::size_t head_bytes = 1024;

bool has_text_relocations(Bytes dynamic_section) {
  ByteReader reader(dynamic_section, "its dynamic section");
  while (reader.remaining() >= sizeof(Elf64_Dyn)) {
    const auto entry = reader.read<Elf64_Dyn>();
    if (entry.d_tag == DT_TEXTREL || (entry.d_tag == DT_FLAGS && (entry.d_un.d_val & DF_TEXTREL) != 0))
      return true;
  }
  return false;
}

}  // namespace

FileOffset LoadLayout::offset_of_code(LinkAddress address) const {
  for (const LoadedBytes& code : code_segments)
    if (address - code.address < code.bytes.size()) return code.offset + (address - code.address);
  fail("Its module has no code at {:#x}.", address.value);
}

LoadLayout read_load_layout(Bytes file) {
  ByteReader reader(file, "its module");
  const auto header = reader.read<Elf64_Ehdr>();
  LoadLayout layout;
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    reader.seek(header.e_phoff + i * sizeof(Elf64_Phdr));
    const auto segment = reader.read<Elf64_Phdr>();
    if (segment.p_type != PT_LOAD && segment.p_type != PT_DYNAMIC) continue;
    reader.seek(segment.p_offset);
    const LoadedBytes loaded{{segment.p_vaddr}, {segment.p_offset}, reader.take(segment.p_filesz)};
    if (segment.p_type == PT_DYNAMIC) {
      if (has_text_relocations(loaded.bytes))
        fail("Its module has text relocations. Compile all of it with -fPIC.");
      layout.dynamic_section = loaded.address;
      continue;
    }
    if (layout.head.bytes.empty())
      layout.head = {loaded.address, loaded.offset,
                     loaded.bytes.first(std::min(head_bytes, loaded.bytes.size()))};
    if ((segment.p_flags & PF_X) == 0) continue;
    if ((segment.p_flags & PF_W) != 0)
      fail("The code of its module is writable, so it may change as it runs.");
    layout.code_segments.push_back(loaded);
  }
  return layout;
}

}  // namespace loopglass::count
