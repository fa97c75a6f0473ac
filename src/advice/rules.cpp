#include "advice/rules.h"

#include <cmath>

#include "support/text.h"

namespace loopglass::advice {

Proposal build_with(const std::string& flags, std::string_view remark) {
  const bool is_native =
      flags.find("=native") != std::string::npos || flags.find("-xHost") != std::string::npos;
  return {.title = fmt::format("Build with `{}`", flags),
          .cure = fmt::format("Build with `{}`{}.{}", flags,
                              is_native ? ", on a node of the kind that runs it" : "", remark),
          .flags_only = true,
          .flags = words_of(flags)};
}

Proposal forecasting(Proposal proposal, const Forecast& forecast, const Budget& after) {
  proposal.speedup = forecast.speedup(after);
  proposal.is_ceiling |= forecast.gives_ceilings();
  return proposal;
}

Budget partly(const Budget& before, const Budget& after, double share) {
  return {std::lerp(before.core, after.core, share), std::lerp(before.memory, after.memory, share),
          std::lerp(before.stalls, after.stalls, share)};
}

}  // namespace loopglass::advice
