#pragma once

#include <map>
#include <span>
#include <vector>

#include "code/binary/elf_file.h"

namespace loopglass::binary {

/// Adds the symbols of both of the file's tables that can name code.
void add_code_symbols(const ElfFile& file, std::vector<Symbol>& symbols);

/// Sorts by address, and aliases so that the name that people know comes first: malloc, then __libc_malloc.
void sort_symbols(std::vector<Symbol>& symbols);

/// Whether people would know a function by `name` sooner than by `other`.
bool is_better_name(const Symbol& name, const Symbol& other);

/// The best IFUNC symbol at each resolver's address. `symbols` are sorted.
std::map<LinkAddress, const Symbol*> ifunc_resolvers(std::span<const Symbol> symbols);

}  // namespace loopglass::binary
