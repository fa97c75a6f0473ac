#include "code/binary/symbols.h"

#include <algorithm>
#include <tuple>

namespace loopglass::binary {
namespace {

bool can_name_code(const Symbol& symbol) {
  if (symbol.section == SHN_UNDEF || symbol.name.empty()) return false;
  if (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC) return true;
  // Assemblers and annotating compilers leave marks of their own: $x, .L3, .annobin_main.c.
  return symbol.type == STT_NOTYPE && !symbol.name.starts_with('$') && !symbol.name.starts_with('.');
}

/// Smaller is better.
auto rank(const Symbol& symbol) {
  const std::string_view name = symbol.name;
  const bool is_profiling_alias = name.starts_with("PMPI_") || name.starts_with("pmpi_");
  return std::tuple(symbol.type == STT_NOTYPE, name.ends_with(".localalias"), is_profiling_alias,
                    name.find_first_not_of('_'), symbol.binding == STB_LOCAL, symbol.binding == STB_WEAK,
                    name.size(), name);
}

}  // namespace

void add_code_symbols(const ElfFile& file, std::vector<Symbol>& symbols) {
  for (const std::uint32_t table : {SHT_SYMTAB, SHT_DYNSYM})
    for (const Symbol& symbol : file.symbols(table))
      if (can_name_code(symbol) && file.sections()[symbol.section].is_code()) symbols.push_back(symbol);
}

bool is_better_name(const Symbol& name, const Symbol& other) { return rank(name) < rank(other); }

void sort_symbols(std::vector<Symbol>& symbols) {
  std::ranges::sort(symbols, [](const Symbol& left, const Symbol& right) {
    return left.address != right.address ? left.address < right.address : is_better_name(left, right);
  });
}

std::map<LinkAddress, const Symbol*> ifunc_resolvers(std::span<const Symbol> symbols) {
  std::map<LinkAddress, const Symbol*> resolvers;
  for (const Symbol& symbol : symbols)
    if (symbol.type == STT_GNU_IFUNC) resolvers.emplace(symbol.address, &symbol);
  return resolvers;
}

}  // namespace loopglass::binary
