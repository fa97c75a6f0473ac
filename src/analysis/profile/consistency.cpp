#include "analysis/profile/consistency.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "support/invariant.h"

namespace loopglass::profile {
namespace {

/// Allows for the rounding of a sum of many doubles.
bool is_at_most(double part, double whole) { return part <= whole + 1e-9 * std::max(1.0, whole); }
bool is_about(double a, double b) { return is_at_most(a, b) && is_at_most(b, a); }

double cpu_time_of(const std::optional<Timing>& timing) { return timing ? timing->times.cpu_time_s : 0; }

void check_timing(const Profile& profile, const std::optional<Timing>& timing) {
  ensure(timing.has_value() == profile.run.has_value(), "code has times if and only if there is a run");
  if (!timing) return;
  ensure(timing->events.size() == profile.run->events.size(), "code has a count of each of the run's events");
  const std::vector<ThreadTime>& times = timing->by_thread;
  ensure(std::ranges::adjacent_find(times, std::greater_equal(), &ThreadTime::thread) == times.end() &&
             (times.empty() || times.back().thread < profile.threads.size()),
         "times by thread are of listed threads, in order");
  ensure(timing->concurrent_threads <= timing->threads, "no more threads run code at once than run it");
  ensure(timing->elapsed_s >= timing->times.max_thread_time_s, "code lasts as long as its longest thread");
}

void check_figures(const Profile& profile, const Figures& figures) {
  check_timing(profile, figures.timing);
  ensure(figures.timing || (!figures.counted && !figures.gflops && !figures.ipc),
         "counts and rates come with a run");
  ensure(!figures.roofline || (figures.counted && figures.gflops && profile.calibration),
         "a place on the roofline comes with counts, a rate and roofs");
  for (const CallSite& site : figures.called_from)
    ensure(!site.loop || *site.loop < profile.loops.size(), "a call site's loop is listed");
}

void check_loop(const Profile& profile, const Loop& loop) {
  check_figures(profile, loop);
  check_timing(profile, loop.inclusive);
  ensure(loop.quality.has_value(), "every listed loop is assessed");
  ensure(loop.source_loop < profile.loops.size() && profile.loops[loop.source_loop].function == loop.function,
         "a loop's main version is listed in its function");
  ensure(!loop.is_innermost() || loop.children.empty(), "an innermost loop holds no loops");
  ensure(loop.parent.has_value() == (loop.level == Level::innermost || loop.level == Level::in_between),
         "a nested loop's parent is listed");
  for (const Callee& callee : loop.callees)
    ensure(!callee.function || *callee.function < profile.functions.size(), "a callee's function is listed");
}

/// Checks a function's nests from the top, and returns how many loops they hold. Since each loop names its
/// one parent, a list can repeat a loop but cannot lead round in a circle.
std::size_t check_nests(const Profile& profile, const Function& function) {
  struct Nest {
    std::optional<LoopId> parent;
    const std::vector<LoopId>* loops;
    double available_s;
  };
  std::size_t count = 0;
  std::vector<Nest> nests = {
      {std::nullopt, &function.loops, cpu_time_of(function.timing) - cpu_time_of(function.outside_loops)}};
  while (!nests.empty()) {
    const Nest nest = nests.back();
    nests.pop_back();
    double sum_s = 0;
    for (const LoopId id : *nest.loops) {
      ensure(id < profile.loops.size(), "a nest holds listed loops");
      const Loop& loop = profile.loops[id];
      ensure(loop.function == function.id && loop.parent == nest.parent, "a loop lies where it is listed");
      sum_s += cpu_time_of(loop.inclusive);
      nests.push_back({id, &loop.children, cpu_time_of(loop.inclusive) - cpu_time_of(loop.timing)});
    }
    // The difference of two times is as rough as they are.
    const double offset_s = cpu_time_of(function.timing);
    ensure(is_at_most(offset_s + sum_s, offset_s + nest.available_s),
           "loops take no more time than their nest");
    count += nest.loops->size();
  }
  return count;
}

void check_run(const Profile& profile, const Run& run) {
  double functions_s = 0;
  for (const Function& function : profile.functions) functions_s += cpu_time_of(function.timing);
  ensure(is_about(functions_s, run.cpu_time_s), "the functions' times add up to the run's");
  const auto& shares = profile.categories_pct.values;
  ensure(run.cpu_time_s == 0 || is_about(std::reduce(shares.begin(), shares.end()), 100),
         "the categories add up to 100%");
  for (const Thread& thread : profile.threads)
    ensure(thread.host < run.hosts.size(), "a thread's host is listed");
  for (std::size_t index = 0; index < profile.calls.size(); ++index) {
    const std::optional<std::uint32_t> parent = profile.calls[index].parent;
    ensure(!parent || *parent < index, "a caller comes before its callees");
  }
}

}  // namespace

void check_consistency(const Profile& profile) {
  ensure(profile.program.has_value() == profile.run.has_value(), "a run, and only a run, has a summary");
  ensure(!profile.parallelism || profile.threads.size() > 1, "parallelism takes several threads");
  for (LoopId id = 0; id < profile.loops.size(); ++id) {
    ensure(profile.loops[id].id == id, "a loop's id is its index");
    check_loop(profile, profile.loops[id]);
  }
  std::size_t nested_loops = 0;
  for (FunctionId id = 0; id < profile.functions.size(); ++id) {
    const Function& function = profile.functions[id];
    ensure(function.id == id, "a function's id is its index");
    ensure(function.module < profile.modules.size(), "a function's module is listed");
    check_figures(profile, function);
    check_timing(profile, function.outside_loops);
    nested_loops += check_nests(profile, function);
  }
  ensure(nested_loops == profile.loops.size(), "every loop is in one nest");
  if (profile.run) check_run(profile, *profile.run);
}

}  // namespace loopglass::profile
