#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/profile/profile.h"

namespace loopglass::advice {

/// One thing to do about one loop, or about a function's code outside loops.
struct Recommendation {
  std::string rule;
  std::string title;     // The change in a few words; the same wherever one change helps.
  std::string evidence;  // The cause, in the user's terms. Code stands between backquotes.
  std::string cure;
  std::optional<double> expected_speedup;
  bool is_ceiling = false;         // The run lacks what a forecast needs, so the gain may be smaller.
  bool flags_only = false;         // The source needs no edit.
  std::vector<std::string> flags;  // Those to add, if that is the whole cure.
  std::vector<std::string> flags_with_edit;  // Those that the edit needs too.
  std::optional<double> seconds_saved;

  std::string text() const { return evidence + ' ' + cure; }
};

/// A note from the compiler's optimization record.
struct Remark {
  std::uint32_t line = 0;
  std::string text;
};

struct Findings {
  std::vector<Recommendation> recommendations;  // Best first.
  std::string verdict;                          // Said when there is nothing to gain, or nothing is known.
  std::vector<Remark> remarks;
};

/// One change to the program, for all the code that it helps.
struct Action {
  std::string rule;
  std::string title;  // One line.
  std::string text;
  std::optional<double> seconds_saved;
  std::optional<double> program_speedup;
  bool is_ceiling = false;
  std::vector<profile::LoopId> loops;
  std::vector<profile::FunctionId> functions;
};

struct Advice {
  std::vector<Findings> loops;  // By id.
  std::vector<Findings> functions;
  std::vector<Action> actions;          // By seconds saved.
  std::vector<std::string> run_checks;  // Warnings about the run itself.
};

struct Options {
  std::vector<std::filesystem::path> remarks;  // Optimization records, or folders of them.
};

/// None for an analysis, which has no advice.
const Findings& findings_of(std::span<const Findings> all, std::size_t id);

Advice advise(const profile::Profile& profile, const Options& options);

}  // namespace loopglass::advice
