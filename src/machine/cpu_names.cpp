#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <algorithm>
#include <array>

#include "machine/cpu.h"
#include "support/files.h"

namespace loopglass::machine {
namespace {

/// The words of the first line of /proc/cpuinfo that has this key.
llvm::SmallVector<llvm::StringRef> words_of(llvm::StringRef cpuinfo, llvm::StringRef key) {
  llvm::SmallVector<llvm::StringRef> words;
  while (!cpuinfo.empty()) {
    const auto [line, rest] = cpuinfo.split('\n');
    const auto [name, value] = line.split(':');
    if (name.trim() == key) {
      value.trim().split(words, ' ', -1, false);
      break;
    }
    cpuinfo = rest;
  }
  return words;
}

struct Lookalike {
  const char* name;
  const char* flag;
  unsigned amd_family = 0;  // The least; 0 for any maker.
};

// The first that fits is the closest.
constexpr auto x86_lookalikes = std::to_array<Lookalike>({{"znver5", "avx512f", 26},
                                                          {"znver4", "avx512f", 25},
                                                          {"znver3", "avx2", 25},
                                                          {"znver2", "clwb", 23},
                                                          {"znver1", "avx2", 23},
                                                          {"sapphirerapids", "amx_tile"},
                                                          {"sapphirerapids", "avx512_fp16"},
                                                          {"icelake-server", "avx512_vbmi2"},
                                                          {"cascadelake", "avx512_vnni"},
                                                          {"skylake-avx512", "avx512vl"},
                                                          {"knl", "avx512er"},
                                                          {"alderlake", "avx_vnni"},
                                                          {"tremont", "gfni"},
                                                          {"skylake", "xsavec"},
                                                          {"broadwell", "adx"},
                                                          {"haswell", "avx2"},
                                                          {"sandybridge", "avx"},
                                                          {"nehalem", "sse4_2"}});
constexpr auto aarch64_lookalikes =
    std::to_array<Lookalike>({{"neoverse-v2", "sve2"}, {"neoverse-v1", "sve"}});

const Lookalike* closest(std::span<const Lookalike> lookalikes, llvm::ArrayRef<llvm::StringRef> flags,
                         unsigned amd_family) {
  const auto found = std::ranges::find_if(lookalikes, [&](const Lookalike& cpu) {
    return amd_family >= cpu.amd_family && llvm::is_contained(flags, cpu.flag);
  });
  return found == lookalikes.end() ? nullptr : &*found;
}

std::string x86_name(llvm::StringRef cpuinfo) {
  const auto vendor = words_of(cpuinfo, "vendor_id");
  const auto family = words_of(cpuinfo, "cpu family");
  const bool is_amd =
      llvm::is_contained(vendor, "AuthenticAMD") || llvm::is_contained(vendor, "HygonGenuine");
  unsigned amd_family = 0;
  if (is_amd && !family.empty()) family.front().getAsInteger(10, amd_family);
  const Lookalike* cpu = closest(x86_lookalikes, words_of(cpuinfo, "flags"), amd_family);
  return cpu != nullptr ? cpu->name : "x86-64";
}

std::string aarch64_name(llvm::StringRef cpuinfo) {
  const llvm::StringRef name = llvm::sys::detail::getHostCPUNameForARM(cpuinfo);
  if (name != "generic") return name.str();
  const Lookalike* cpu = closest(aarch64_lookalikes, words_of(cpuinfo, "Features"), 0);
  return cpu != nullptr ? cpu->name : "neoverse-n1";
}

/// LLVM names an x86 CPU by its model number, but a hypervisor may hide its widest vectors.
bool describes_host(llvm::StringRef name) {
  if (name == "generic") return false;
#ifdef __x86_64__
  if (llvm::X86::parseArchX86(name) == llvm::X86::CK_None) return false;
  llvm::SmallVector<llvm::StringRef> features;
  llvm::X86::getFeaturesForCPU(name, features);
  return llvm::is_contained(features, "avx512f") == (__builtin_cpu_supports("avx512f") != 0) &&
         llvm::is_contained(features, "avx2") == (__builtin_cpu_supports("avx2") != 0);
#else
  return true;
#endif
}

}  // namespace

std::string host_cpu_name() {
  const llvm::StringRef name = llvm::sys::getHostCPUName();
  if (describes_host(name)) return name.str();
  return cpu_name_from_cpuinfo(host_architecture, try_read_file("/proc/cpuinfo").value_or(""));
}

std::string cpu_name_from_cpuinfo(Architecture architecture, std::string_view cpuinfo) {
  return architecture == Architecture::x86_64 ? x86_name(cpuinfo) : aarch64_name(cpuinfo);
}

std::string default_cpu_name(Architecture architecture) {
  if (architecture == host_architecture) return host_cpu_name();
  return architecture == Architecture::x86_64 ? "icelake-server" : "neoverse-v2";
}

}  // namespace loopglass::machine
