#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>

#include "advice/advice.h"
#include "advice/forecast.h"
#include "advice/phrases.h"

// Each rule is defined in the file of its name under rules/. It returns nothing unless its cause is there.
namespace loopglass::advice {

/// A rule's finding, before its gain is turned into seconds.
struct Proposal {
  std::string title;  // The same for all the code that one change helps.
  std::string evidence;
  std::string cure;
  std::optional<double> speedup;
  bool is_ceiling = false;
  /// The elapsed time that the speedup applies to, if not that of the code alone. With no speedup, all of it
  /// goes.
  std::optional<double> affected_s;
  bool flags_only = false;         // So it helps a library's inlined code too.
  std::vector<std::string> flags;  // Those to add, if that is the whole cure.
  std::string flags_with_edit;     // Those that the edit needs too.
  std::string callers_cure;        // What the caller can do, if the code is a header library's.
};

using Finding = std::optional<Proposal>;

/// The cure that is only flags. Its title is shared between rules, so that one flag is one action.
Proposal build_with(const std::string& flags, std::string_view remark = "");

Finding optimize_build(const HotCode& code, const Forecast& forecast);
Finding target_this_cpu(const HotCode& code, const Forecast& forecast);
Finding vectorize(const HotCode& code, const Forecast& forecast);
Finding widen_vectors(const HotCode& code, const Forecast& forecast);
Finding break_dependency(const HotCode& code, const Forecast& forecast);
Finding avoid_division(const HotCode& code, const Forecast& forecast);
Finding fix_stride(const HotCode& code, const Forecast& forecast);
Finding memory_bound(const HotCode& code, const Forecast& forecast);
Finding indirect_access(const HotCode& code, const Forecast& forecast);
Finding call_in_loop(const HotCode& code, const Forecast& forecast);
Finding repeated_allocation(const HotCode& code, const Forecast& forecast);
Finding short_trips(const HotCode& code, const Forecast& forecast);
Finding register_spills(const HotCode& code, const Forecast& forecast);
Finding branches(const HotCode& code, const Forecast& forecast);
Finding conversions(const HotCode& code, const Forecast& forecast);
Finding scalar_integer(const HotCode& code, const Forecast& forecast);
Finding balance_load(const HotCode& code, const Forecast& forecast);
Finding serial_section(const HotCode& code, const Forecast& forecast);

/// Sets the proposal's gain from the budget after its change.
Proposal forecasting(Proposal proposal, const Forecast& forecast, const Budget& after);

/// `before`, with only `share` of the way to `after` gone: for a cure that never removes all of its cause.
Budget partly(const Budget& before, const Budget& after, double share);

}  // namespace loopglass::advice
