#include "advice/rules.h"

#include <algorithm>
#include <tuple>

namespace loopglass::advice {
namespace {

/// To step a remainder: an add, a compare and a selection, each waiting for the one before.
constexpr double stepping_cycles = 3;

struct Divisions {
  double count = 0;
  std::vector<LinkAddress> avoidable;
  std::size_t invariant = 0;  // The others have the divisor of an earlier one of the same iteration.
  bool integer = false;
};

/// Whether both take their divisor from the same register, or from the same address.
bool name_the_same_divisor(const isa::Instruction& a, const isa::Instruction& b) {
  if (a.key_source != isa::no_register || b.key_source != isa::no_register)
    return a.key_source == b.key_source;
  const auto address = [](const isa::Access& at) {
    return std::tie(at.base, at.index, at.scale, at.displacement);
  };
  return a.access && b.access && address(*a.access) == address(*b.access);
}

bool changes_divisor_of(const isa::Instruction& division, const isa::Instruction& later) {
  const auto writes = [&](isa::Register reg) {
    return reg < isa::register_count && later.writes.contains(reg);
  };
  return division.key_source != isa::no_register || !division.access
             ? writes(division.key_source)
             : writes(division.access->base) || writes(division.access->index);
}

Divisions find_divisions(const HotCode& code) {
  const std::optional<dataflow::Dependences>& dependences = code.quality.dependences;
  Divisions found;
  std::vector<const isa::Instruction*> earlier;  // Those whose divisor still stands where it stood.
  for (const isa::Instruction* instruction : code.path) {
    if (instruction->operation == isa::Operation::divide) {
      ++found.count;
      const bool is_integer = instruction->domain == isa::Domain::general;
      const bool is_invariant =
          dependences && dependences->invariant_divisions.contains(instruction->address);
      const auto is_repeated = [&](const isa::Instruction* other) {
        return name_the_same_divisor(*other, *instruction);
      };
      if (is_invariant || (!is_integer && std::ranges::any_of(earlier, is_repeated))) {
        found.avoidable.push_back(instruction->address);
        found.invariant += is_invariant ? 1 : 0;
        found.integer |= is_integer;
      }
      earlier.push_back(instruction);
    }
    std::erase_if(earlier, [&](const isa::Instruction* division) {
      return changes_divisor_of(*division, *instruction);
    });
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
  const auto avoidable = static_cast<double>(divisions.avoidable.size());
  if (avoidable == 0) return std::nullopt;

  Proposal proposal = cure_for(code, divisions.integer);
  proposal.evidence = fmt::format(
      "The divider is busy for {} of its {} with {}{}. For {}, {}.",
      about(code.quality.estimate.bounds.divider), about(code.quality.estimate.bounds.cycles(), "cycle"),
      about(divisions.count, "division"), code.on_lines_of(isa::Operation::divide),
      avoidable >= divisions.count ? "each" : about(avoidable) + " of them",
      2 * divisions.invariant >= divisions.avoidable.size() ? "the loop does not change the divisor"
                                                            : "the divisor is that of an earlier one");
  Budget after = forecast.with({.loop = {.multiply_for_divide = divisions.avoidable}});
  if (divisions.integer) after.core = std::max(after.core, stepping_cycles);
  return forecasting(proposal, forecast, after);
}

}  // namespace loopglass::advice
