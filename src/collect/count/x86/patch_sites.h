#pragma once

#include <optional>
#include <set>
#include <vector>

#include "collect/count/x86/function_analysis.h"

namespace loopglass::count::x86 {

inline constexpr std::uint64_t jump_bytes = 5;

/// A jump to the copy that replaces an instruction of the original.
struct PatchSite {
  std::uint32_t instruction = 0;
  /// No known way leads here. If control comes all the same, it goes on in the copy, and the counts are void.
  bool is_tripwire = false;
  /// Where there is no room for the jump, a short one leads to this address, which holds it.
  std::optional<LinkAddress> relay;
};

struct PatchSites {
  std::vector<PatchSite> sites;
  std::set<std::uint32_t> moved_calls;  // Patches took their bytes, so the copy must make these calls.
  std::vector<AddressRange> extents;    // The function's ranges, each with the padding after it.
};

/// A site for every entry point, and a tripwire in every other sub-block that has room. Throws Error if an
/// entry point has none.
PatchSites find_patch_sites(const binary::Module& module, const FunctionAnalysis& analysis);

}  // namespace loopglass::count::x86
