#include "advice/rules.h"

#include <algorithm>
#include <array>

#include "machine/vector_math.h"

namespace loopglass::advice {
namespace {

using profile::Callee;
using profile::Category;

/// What a call and its return take beyond the cycle model's figures for both sides.
constexpr double call_cycles = 2;

/// A busy sibling thread may have slowed the calibration by about this.
constexpr double calibration_slack = 1.3;

constexpr std::array one_instruction = {"fmin", "fmax", "floor", "ceil", "trunc", "rint", "nearbyint"};

bool is_one_instruction(const Callee* callee) {
  return std::ranges::any_of(one_instruction, [&](const std::string& name) {
    return callee->name == name || callee->name == name + 'f';
  });
}

bool has_vector_twin(const HotCode& code, const Callee* callee) {
  const std::optional<machine::Calibration>& calibration = code.profile.calibration;
  return calibration && !calibration->routine_costs.empty()
             ? calibration->routine_costs.contains(callee->name)
             : machine::may_have_vector_twin(callee->name);
}

bool is_allocator(Category category, std::string_view name) {
  constexpr std::array parts = {"alloc", "free", "operator new", "operator delete", "unlink_chunk", "tcache"};
  return category == Category::memory && std::ranges::any_of(parts, [&](const char* part) {
           return name.find(part) != std::string_view::npos;
         });
}

/// The loop's time with its callees, in units of its own time.
struct Shares {
  double own = 1;
  double callees = 0;
  double calls = 0;  // An iteration.
};

Shares shares_of(const HotCode& code, std::span<const Callee* const> callees) {
  Shares shares;
  for (const Callee* callee : callees) {
    shares.callees += callee->coverage_pct.value_or(0) / code.timing.times.coverage_pct;
    shares.calls += callee->calls_per_iteration;
  }
  return shares;
}

bool is_call_overhead(const isa::Instruction* instruction) {
  return instruction->is_call() || instruction->control == isa::Control::ret ||
         instruction->operation == isa::Operation::stack;
}

/// The cycles of an iteration once `body` stands in place of each call, and it is rebuilt as `change` says.
Budget without_calls(const HotCode& code, const Forecast& forecast, CoreChange change,
                     std::span<const isa::Instruction* const> body = {}) {
  std::vector<const isa::Instruction*> path;
  for (const isa::Instruction* instruction : code.path) {
    path.push_back(instruction);
    if (instruction->is_call()) path.insert(path.end(), body.begin(), body.end());
  }
  std::erase_if(path, is_call_overhead);
  change.loop.without_spills = true;
  change.values_stay_in_registers = true;
  return {core_cycles_if(code, change, path), forecast.now().memory};
}

/// The share of the loop's own time that is then left.
double own_share_after(const HotCode& code, const Forecast& forecast, const CoreChange& change) {
  return 1 / forecast.speedup(without_calls(code, forecast, change));
}

bool would_vectorize(const HotCode& code) {
  return iterations_are_independent(code) && code.quality.dependences->data_branches < 0.5;
}

Proposal inline_simple_math(const HotCode& code, const Forecast& forecast, const Shares& shares) {
  const Switch errno_switch =
      code.has(isa::Operation::square_root) ? Switch::no_math_errno : Switch::finite_math;
  const std::string flags = code.toolchain.flags_for(
      {Switch::finite_math, Switch::no_trapping_math, errno_switch, Switch::native_cpu});
  Proposal proposal = flags.empty() ? Proposal{.title = "Replace the calls by comparisons",
                                               .cure = "Write them as plain comparisons or casts."}
                                    : build_with(flags,
                                                 " Each call then becomes one instruction. The program must "
                                                 "not rely on NaN, infinities or the sign of zero.");
  const CoreChange change = would_vectorize(code) && code.toolchain.is_on(Switch::vectorize)
                                ? vectorized_for_this_cpu(code)
                                : CoreChange();
  proposal.speedup = (shares.own + shares.callees) / own_share_after(code, forecast, change);
  return proposal;
}

/// The time of the routine's vector twin, in units of the loop's own time.
double share_of_twin(const HotCode& code, const Forecast& forecast, const Callee* callee) {
  const double share = shares_of(code, {&callee, 1}).callees;
  const std::optional<machine::Calibration>& calibration = code.profile.calibration;
  // Unmeasured, a whole vector is taken to last as long as one scalar call.
  if (!calibration || !calibration->routine_costs.contains(callee->name))
    return share * code.element_bits() / std::min(256U, code.module.cpu->vector_bits());
  const machine::RoutineCost& cost = calibration->routine_costs.at(callee->name);
  // A scalar routine has short cuts for some arguments, and its twin has none.
  const double twin_cycles =
      callee->calls_per_iteration * cost.vector_ns * 1e-9 * calibration->clock_hz / calibration_slack;
  return std::max(share * cost.vector_ns / cost.scalar_ns,
                  forecast.measured_cycles() ? twin_cycles / *forecast.measured_cycles() : 0);
}

Finding use_vector_math(const HotCode& code, const Forecast& forecast, const Shares& shares) {
  if (!would_vectorize(code) || code.toolchain.is_on(Switch::vector_math)) return std::nullopt;
  const Switch errno_switch = code.toolchain.is_gcc() ? Switch::vector_math : Switch::no_math_errno;
  Proposal proposal = build_with(
      code.toolchain.flags_for({Switch::vectorize, Switch::vector_math, errno_switch, Switch::native_cpu}),
      " The compiler then calls glibc's vector routines, which round differently.");
  double after = own_share_after(code, forecast, vectorized_for_this_cpu(code));
  for (const Callee* callee : code.regular_callees()) {
    if (!is_one_instruction(callee)) after += share_of_twin(code, forecast, callee);
  }
  proposal.speedup = (shares.own + shares.callees) / after;
  return proposal;
}

Finding inline_own_function(const HotCode& code, const Forecast& forecast, const Shares& shares,
                            const Callee& callee) {
  const auto function = std::ranges::find(code.profile.functions, callee.name, &profile::Function::name);
  if (function == code.profile.functions.end() || !function->quality || !function->outside_loops ||
      !function->loops.empty())
    return std::nullopt;
  const double own_cycles = forecast.measured_cycles().value_or(0);
  const double modelled = std::max(code.quality.cycles, forecast.now().memory) +
                          callee.calls_per_iteration * (function->quality->cycles + call_cycles);
  const double before = own_cycles > 0 ? own_cycles * (shares.own + shares.callees) : modelled;
  double speedup = before / std::max(before / 2, before - callee.calls_per_iteration * call_cycles);
  if (code.regular_callees().size() == 1) {
    const HotCode body(code.profile, *function, nullptr, code.toolchain);
    const bool is_pure = body.quality.paths == 1 && body.quality.mix.stores == body.quality.mix.spills &&
                         body.quality.mix.calls == 0;
    const CoreChange change =
        is_pure && would_vectorize(code) ? vectorized_by_present_flags(code) : CoreChange();
    speedup = std::min(before, modelled) / without_calls(code, forecast, change, body.path).cycles();
  }
  const std::string flag = code.toolchain.flags_for({Switch::inline_across_files});
  return Proposal{
      .title = fmt::format("Inline `{}`", callee.name),
      .cure = fmt::format("Let the compiler inline it: define it in the same file or a header{}.",
                          flag.empty() ? "" : fmt::format(", or compile and link with `{}`", flag)),
      .speedup = speedup};
}

/// The unit of the shares. Unlike a rate, it may rest on few samples: their error cancels in a ratio.
std::optional<double> own_cycles_of(const HotCode& code) {
  const std::optional<profile::Counted>& counted = code.figures.counted;
  if (!counted || counted->iterations == 0 || !code.profile.calibration) return std::nullopt;
  return code.timing.times.cpu_time_s * code.profile.calibration->clock_hz /
         static_cast<double>(counted->iterations);
}

Finding allocate_outside(const HotCode& code, const Forecast& forecast,
                         std::span<const Callee* const> callees) {
  const auto allocates = [](const Callee* callee) { return is_allocator(callee->category, callee->name); };
  const auto is_eigens = [](const Callee* callee) { return callee->name.starts_with("Eigen::"); };
  std::vector<const Callee*> others;
  std::ranges::remove_copy_if(callees, std::back_inserter(others), allocates);
  const Shares all = shares_of(code, callees);
  const Shares kept = shares_of(code, others);
  if (all.callees - kept.callees <= 0.1 * (all.own + all.callees)) return std::nullopt;
  // A short loop runs in the shadow of its callees, so it has fewer samples than it will need without them.
  const double needed = without_calls(code, forecast, {}).cycles() + kept.calls * call_cycles;
  const double own = std::max(1.0, needed / own_cycles_of(code).value_or(needed));
  return Proposal{
      .title = "Allocate outside the loop",
      .cure = std::ranges::any_of(callees, is_eigens)
                  ? "Use Eigen's fixed-size types (`Eigen::Matrix<double, 4, 3>`, not `MatrixXd`), which "
                    "need no allocation, or allocate once before the loop."
                  : "Allocate once before the loop and reuse the memory, or use an array of fixed size.",
      .speedup = (all.own + all.callees) / (own + kept.callees)};
}

Finding choose_cure(const HotCode& code, const Forecast& forecast, std::span<const Callee* const> callees) {
  const Shares shares = shares_of(code, callees);
  const auto has_twin = [&](const Callee* callee) {
    return is_one_instruction(callee) || has_vector_twin(code, callee);
  };
  if (std::ranges::all_of(callees, is_one_instruction)) return inline_simple_math(code, forecast, shares);
  if (std::ranges::all_of(callees, has_twin)) return use_vector_math(code, forecast, shares);

  if (Finding finding = allocate_outside(code, forecast, callees)) return finding;
  return callees.front()->category == Category::exe && code.is_innermost()
             ? inline_own_function(code, forecast, shares, *callees.front())
             : std::nullopt;
}

}  // namespace

/// For the allocator's own code, where a small function that is called again and again allocates each time.
Finding repeated_allocation(const HotCode& code, const Forecast& /*forecast*/) {
  if (!is_allocator(code.function.category, code.function.name) || code.figures.called_from.empty())
    return std::nullopt;
  double share = 0;
  // A loop that calls the allocator itself gets this advice as its own.
  for (const profile::CallSite& site : code.figures.called_from)
    share += site.loop ? 0 : site.share_pct / 100;
  if (share < 0.5) return std::nullopt;
  return Proposal{
      .title = "Stop allocating in code that runs often",
      .evidence = fmt::format("{:.0f}% of the time goes to allocating, freeing and copying memory.",
                              code.profile.categories_pct[Category::memory]),
      .cure =
          "Use arrays of fixed size there (in Eigen, fixed-size matrices), or allocate once and reuse the "
          "memory.",
      .affected_s = share * code.timing.times.max_thread_time_s};
}

Finding call_in_loop(const HotCode& code, const Forecast& forecast) {
  const std::vector<const Callee*> callees = code.regular_callees();
  if (callees.empty() || code.timing.samples == 0) return std::nullopt;
  Finding finding = choose_cure(code, forecast, callees);
  if (!finding) return std::nullopt;

  const Shares shares = shares_of(code, callees);
  std::vector<std::string> names;
  for (const Callee* callee : std::span(callees).first(std::min<std::size_t>(callees.size(), 3)))
    names.push_back(fmt::format("`{}`", callee->name));
  finding->evidence =
      fmt::format("It makes {} an iteration, to {}", about(shares.calls, "call"), listed(names));
  finding->evidence += shares.callees > 0 ? fmt::format(", where {:.0f}% of its time goes.",
                                                        100 * shares.callees / (shares.own + shares.callees))
                                          : ".";
  finding->affected_s = code.timing.times.max_thread_time_s * (shares.own + shares.callees);
  finding->is_ceiling = forecast.gives_ceilings();
  return finding;
}

}  // namespace loopglass::advice
