#pragma once

#include <cmath>
#include <span>

#include "report/json.h"
#include "report/page/sources.h"

// What the report's page needs beyond the report's own JSON. web/src/report/parts.ts declares the same
// shapes.
namespace loopglass::report::page {

/// Three digits are enough for a figure that is mostly drawn, and halve the size of a long series.
inline double coarse(double figure) {
  if (!(figure > 1e-12)) return 0;
  const double scale = std::pow(10, std::max(0.0, 2 - std::floor(std::log10(figure))));
  return std::round(figure * scale) / scale;
}

struct Listings {
  Json json;
  std::vector<WantedSource> sources;  // The most wanted first.
};

/// The assembly and control flow of the hottest functions, with each instruction's time and inline chain.
Listings list_code(const Report& report, const binary::LibraryFolders& libraries);

/// With the name of the function that a call reaches.
std::string text_of(const profile::ModuleCode& module, const isa::Instruction& instruction);

/// The hottest loops' own instructions, and the source around them: what a comparison shows of one run.
Json loop_listings_json(const profile::Profile& profile, const SourceOptions& options);

Json sources_json(std::span<const WantedSource> wanted, std::span<const Source> sources);

/// CPU time over the run: by category, by loop and function, and by the user's function.
Json timeline_json(const profile::Profile& profile);

/// The frames of the flame graph.
Json calls_json(std::span<const profile::CallNode> calls);

/// The loops that inlining, or a template, made of the same lines.
Json copies_json(const profile::Profile& profile, const binary::LibraryFolders& libraries);

/// Time by node, rank and thread, whose size is bounded however many there are.
Json threads_json(const profile::Profile& profile);

}  // namespace loopglass::report::page
