#include "advice/rules.h"

#include <algorithm>

namespace loopglass::advice {
namespace {

struct Divisions {
  double count = 0;
  double repeated = 0;  // By a divisor that an earlier one of the same iteration used.
  bool integer = false;
};

Divisions find_divisions(const HotCode& code) {
  Divisions found;
  isa::RegisterSet divisors;
  for (const isa::Instruction* instruction : code.path) {
    if (instruction->operation == isa::Operation::divide) {
      ++found.count;
      found.integer |= instruction->domain == isa::Domain::general;
      if (divisors.contains(instruction->key_source)) ++found.repeated;
      divisors.insert(instruction->key_source);
    }
    instruction->writes.for_each([&](isa::Register reg) { divisors.erase(reg); });
  }
  return found;
}

Proposal cure_for(const HotCode& code, bool integer) {
  if (integer) {
    return {.title = "Take the integer division out of the loop",
            .cure =
                "Make the divisor a compile-time constant, or step the quotient and remainder along with the "
                "counter."};
  }
  const std::string flag = code.toolchain.flags_for({Switch::reciprocals});
  if (!code.is_users() && !flag.empty()) return build_with(flag, changes_rounding);
  return {.title = "Multiply by the reciprocal",
          .cure = fmt::format("Compute the reciprocal once, and multiply by it{}.{}",
                              flag.empty() ? "" : fmt::format("; `{}` lets the compiler do that", flag),
                              changes_rounding)};
}

}  // namespace

Finding avoid_division(const HotCode& code, const Forecast& forecast) {
  const Divisions divisions = find_divisions(code);
  const double invariant =
      std::min(divisions.count, code.quality.dependences ? code.quality.dependences->invariant_divisions : 0);
  const double avoidable = std::max(invariant, divisions.integer ? 0 : divisions.repeated);
  if (avoidable < 0.5) return std::nullopt;

  Proposal proposal = cure_for(code, divisions.integer);
  proposal.evidence = fmt::format(
      "The divider is busy for {} of its {} with {}{}. For {}, {}.",
      about(code.quality.estimate.bounds.divider), about(code.quality.estimate.bounds.cycles(), "cycle"),
      about(divisions.count, "division"), code.on_lines_of(isa::Operation::divide),
      avoidable >= divisions.count ? "each" : about(avoidable) + " of them",
      invariant >= avoidable ? "the loop does not change the divisor"
                             : "the divisor is that of an earlier one");
  Budget after = forecast.with({.loop = {.multiply_for_divide = true}});
  // The divisions that stay keep their part of the divider's time.
  after.core = std::max(after.core, code.quality.estimate.bounds.divider * (1 - avoidable / divisions.count));
  return forecasting(proposal, forecast, after);
}

}  // namespace loopglass::advice
