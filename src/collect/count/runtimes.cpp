#include "collect/count/runtimes.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "support/error.h"

namespace loopglass::count {
namespace {

struct Runtime {
  std::string_view section;  // Stripping keeps it.
  std::string_view language;
};

// To collect garbage, these stop a thread with a signal and look its instruction up in their own tables. In a
// copy they find nothing, and try again for ever.
constexpr std::array<Runtime, 3> preempting_runtimes = {{
    {".go.buildinfo", "Go"},
    {".gopclntab", "Go"},
    {"__managedcode", ".NET"},
}};

}  // namespace

void check_code_can_move(const binary::ElfFile& file) {
  for (const auto& [section, language] : preempting_runtimes)
    if (file.section(section))
      fail("Its module holds {} code, which its runtime could not interrupt in a counted copy.", language);
}

bool imports_seccomp_library(const binary::ElfFile& file) {
  return std::ranges::any_of(file.symbols(SHT_DYNSYM), [](const binary::Symbol& symbol) {
    return symbol.section == SHN_UNDEF && symbol.name == "seccomp_load";
  });
}

}  // namespace loopglass::count
