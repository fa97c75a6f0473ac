#pragma once

#include "code/binary/image.h"
#include "code/binary/module.h"
#include "code/binary/unwind_tables.h"

namespace loopglass::binary {

struct Module::State {
  struct OwnedRange {
    AddressRange range;
    const Function* function;
  };

  std::filesystem::path path;
  ModuleOptions options;
  ElfFile file;
  std::unique_ptr<ElfFile> debug_file;
  std::unique_ptr<ElfFile> symbol_file;  // From .gnu_debugdata.
  std::string build_id;
  Image image;
  std::vector<Symbol> symbols;              // Of code, sorted.
  std::vector<UnwindEntry> unwind_entries;  // Those with an exception table, by address.
  std::vector<Function> functions;
  std::vector<OwnedRange> ranges;  // Of all functions, by address.

  const ElfFile& dwarf_file() const { return debug_file ? *debug_file : file; }
};

}  // namespace loopglass::binary
