#include "advice/rules.h"

#include <algorithm>
#include <array>

namespace loopglass::advice {
namespace {

using profile::Callee;
using profile::Category;

/// The call, the return, and the registers that are saved around them.
constexpr double call_cycles = 6;

constexpr std::array one_instruction = {"fmin", "fmax", "floor", "ceil", "trunc", "rint", "nearbyint"};
constexpr std::array with_vector_twin = {"exp",  "log",   "pow",   "sin",   "cos",   "tan",  "tanh", "sinh",
                                         "cosh", "atan",  "atan2", "asin",  "acos",  "erf",  "erfc", "exp2",
                                         "log2", "log10", "cbrt",  "hypot", "expm1", "log1p"};

template <std::size_t N>
bool is_among(const std::array<const char*, N>& names, const Callee* callee) {
  return std::ranges::any_of(
      names, [&](const std::string& name) { return callee->name == name || callee->name == name + 'f'; });
}

/// How many times as long as its scalar twin a vector routine of glibc takes. It gives up some accuracy,
/// which pays least where the scalar routine is quick already.
double vector_routine_cost(const Callee* callee) {
  if (is_among(std::array{"pow"}, callee)) return 1.6;
  return is_among(std::array{"exp", "exp2", "log", "log2", "erf", "erfc"}, callee) ? 1 : 0.65;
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

Finding use_vector_math(const HotCode& code, const Forecast& forecast, const Shares& shares) {
  if (!would_vectorize(code) || code.toolchain.is_on(Switch::vector_math)) return std::nullopt;
  const Switch errno_switch = code.toolchain.is_gcc() ? Switch::vector_math : Switch::no_math_errno;
  Proposal proposal = build_with(
      code.toolchain.flags_for({Switch::vectorize, Switch::vector_math, errno_switch, Switch::native_cpu}),
      " The compiler then calls glibc's vector routines, which round differently.");
  const unsigned lanes = std::min(256U, code.module.cpu->vector_bits()) / code.element_bits();
  double after = own_share_after(code, forecast, vectorized_for_this_cpu(code));
  for (const Callee* callee : code.regular_callees()) {
    if (!is_among(one_instruction, callee))
      after += shares_of(code, {&callee, 1}).callees * vector_routine_cost(callee) / lanes;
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

Finding choose_cure(const HotCode& code, const Forecast& forecast, std::span<const Callee* const> callees) {
  const Shares shares = shares_of(code, callees);
  const auto is_simple = [](const Callee* callee) { return is_among(one_instruction, callee); };
  const auto has_twin = [&](const Callee* callee) {
    return is_simple(callee) || is_among(with_vector_twin, callee);
  };
  if (std::ranges::all_of(callees, is_simple)) return inline_simple_math(code, forecast, shares);
  if (std::ranges::all_of(callees, has_twin)) return use_vector_math(code, forecast, shares);

  const auto allocates = [](const Callee* callee) { return is_allocator(callee->category, callee->name); };
  const auto is_eigens = [](const Callee* callee) { return callee->name.starts_with("Eigen::"); };
  std::vector<const Callee*> allocators;
  std::ranges::copy_if(callees, std::back_inserter(allocators), allocates);
  if (const double spent = shares_of(code, allocators).callees; spent > 0.1 * (shares.own + shares.callees)) {
    return Proposal{
        .title = "Allocate outside the loop",
        .cure = std::ranges::any_of(callees, is_eigens)
                    ? "Use Eigen's fixed-size types (`Eigen::Matrix<double, 4, 3>`, not `MatrixXd`), which "
                      "need no allocation, or allocate once before the loop."
                    : "Allocate once before the loop and reuse the memory, or use an array of fixed size.",
        .speedup = (shares.own + shares.callees) / (shares.own + shares.callees - spent)};
  }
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
