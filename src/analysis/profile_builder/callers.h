#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/profile_builder/listing.h"
#include "analysis/profile_builder/stacks.h"
#include "analysis/profile_builder/timing_builder.h"

// What the call paths add: time with callees, and the user's call sites.
namespace loopglass::profile {

/// Sets Figures::with_callees_pct. The functions are as CodeMap::functions, and already timed.
void add_callee_time(std::span<PendingFunction> all_pending, const CodeMap& map, const Stacks& stacks,
                     const TimingBuilder& timings);

/// For each sampled function, what its call instructions led to.
std::vector<std::map<LinkAddress, SeenCall>> seen_calls(std::span<const PendingFunction> all_pending,
                                                        const CodeMap& map, const Stacks& stacks,
                                                        const TimingBuilder& timings);

/// The sampled code and its paths, once the profile's functions and loops have their ids.
struct CallContext {
  const CodeMap& map;
  const Stacks& stacks;
  const Numbering& numbering;
  std::span<const std::string> function_names;
  const binary::LibraryFolders& libraries;
};

/// Sets Figures::called_from.
void add_call_sites(Profile& profile, const CallContext& context);

/// Hottest first.
std::vector<MpiCall> mpi_calls(const Profile& profile, const CallContext& context);

}  // namespace loopglass::profile
