#include "analysis/compare/anchors.h"

#include <algorithm>
#include <set>

#include "analysis/compare/likeness.h"
#include "analysis/profile/places.h"

namespace loopglass::profile::compare {
namespace {

using binary::SourceRange;

/// The main version of a source loop of the user's.
bool is_source_loop(const Loop& loop) { return loop.id == loop.source_loop && has_users_lines(loop); }

/// Anchors a source loop at `place`. Versions of it that had that place all along join it.
void anchor_loop(AnchoredRun& run, const Loop& main, const SourceRange& place) {
  Profile& profile = run.profile;
  for (Loop& loop : profile.loops) {
    if (loop.source_loop != main.id) continue;
    if (loop.source) run.reported.emplace(loop.id, *loop.source);
    loop.source = place;
  }
  const auto is_version = [&](const Loop& other) {
    return is_source_loop(other) && other.level == main.level && other.level != Level::in_between &&
           is_in_same_body(other, main) && are_copies(other, main);
  };
  for (Loop& loop : profile.loops) {
    if (loop.id == main.id || !is_version(loop)) continue;
    const LoopId joining = loop.id;
    for (Loop& version : profile.loops) {
      if (version.source_loop == joining) version.source_loop = main.id;
    }
  }
}

void drop_code(Profile& profile) {
  std::map<const binary::CompileUnit*, std::shared_ptr<const binary::CompileUnit>> copies;
  for (Function& function : profile.functions) {
    function.code = nullptr;
    if (!function.unit) continue;
    // The unit would keep its whole module open.
    auto& copy = copies[function.unit.get()];
    if (!copy) copy = std::make_shared<binary::CompileUnit>(*function.unit);
    function.unit = copy;
  }
  profile.calls = std::vector<CallNode>();
}

/// Finds where the innermost loops of one run are written, by what another run has.
class CallAnchors {
 public:
  CallAnchors(const AnchoredRun& own, const AnchoredRun& other)
      : own_(own), other_(other), own_loops_(by_function(own)), other_loops_(by_function(other)) {}

  /// The calls that loops of the own run are to be anchored at.
  std::map<LoopId, SourceRange> find() const {
    std::map<std::string, std::vector<std::pair<const Loop*, SourceRange>>> by_caller;
    for (const auto& [id, calls] : own_.calls) {
      const Loop& loop = own_.profile.loops[id];
      if (has_same_build(loop)) continue;
      const auto call =
          std::ranges::find_if(calls, [&](const SourceRange& one) { return missing(loop, one) > 0; });
      if (call != calls.end() && !is_in_callee_too(loop, *call) && is_alone(loop))
        by_caller[source_function_of(*call)].emplace_back(&loop, *call);
    }
    std::map<LoopId, SourceRange> found;
    for (const auto& [caller, claims] : by_caller) {
      for (const auto& [loop, call] : claims) {
        std::set<std::uint32_t> rivals;
        for (const auto& [rival, its_call] : claims) {
          if (do_similar_work(*loop, *rival)) rivals.insert(its_call.first_line);
        }
        if (std::ssize(rivals) <= missing(*loop, call)) found.emplace(loop->id, call);
      }
    }
    return found;
  }

 private:
  using LoopsByFunction = std::map<std::string, std::vector<const Loop*>>;

  static LoopsByFunction by_function(const AnchoredRun& run) {
    LoopsByFunction loops;
    for (const Loop& loop : run.profile.loops) {
      if (is_source_loop(loop) && loop.is_innermost())
        loops[source_function_of(*loop.source)].push_back(&loop);
    }
    return loops;
  }

  /// The loops of the function at `place` that work as `loop` does.
  static std::vector<const Loop*> alike(const LoopsByFunction& loops, const SourceRange& place,
                                        const Loop& loop) {
    const auto found = loops.find(source_function_of(place));
    if (found == loops.end()) return {};
    std::vector<const Loop*> fitting = found->second;
    std::erase_if(fitting, [&](const Loop* other) { return !do_similar_work(*other, loop); });
    return fitting;
  }

  /// Then a loop that one run lacks has only no samples.
  bool has_same_build(const Loop& loop) const {
    const Module& module = own_.profile.modules[own_.profile.functions[loop.function].module];
    return std::ranges::count(other_.profile.modules, module.key, &Module::key) > 0;
  }

  /// How many more loops like this one the calling function has in the other run.
  std::ptrdiff_t missing(const Loop& loop, const SourceRange& call) const {
    const auto count_in = [&](const LoopsByFunction& loops) {
      std::set<std::uint32_t> lines;  // Inlined copies count once.
      for (const Loop* one : alike(loops, call, loop)) lines.insert(one->source->last_line);
      return std::ssize(lines);
    };
    return count_in(other_loops_) - count_in(own_loops_);
  }

  /// Whether the other run too has it in the callee: out of line, or inlined into the same caller.
  bool is_in_callee_too(const Loop& loop, const SourceRange& call) const {
    return std::ranges::any_of(alike(other_loops_, *loop.source, loop), [&](const Loop* other) {
      const auto calls = other_.calls.find(other->id);
      return calls == other_.calls.end() ||
             std::ranges::count(calls->second, source_function_of(call), source_function_of) > 0;
    });
  }

  /// Several loops of one inlined call cannot be told apart on the line of that call.
  bool is_alone(const Loop& loop) const {
    return std::ranges::count_if(own_loops_.at(source_function_of(*loop.source)),
                                 [&](const Loop* other) { return is_in_same_body(*other, loop); }) == 1;
  }

  const AnchoredRun& own_;
  const AnchoredRun& other_;
  LoopsByFunction own_loops_;
  LoopsByFunction other_loops_;
};

/// With the loops around it that are placed in the same inlined call.
void anchor_nest(AnchoredRun& run, LoopId innermost, const SourceRange& call) {
  const Profile& profile = run.profile;
  std::vector<LoopId> nest = {innermost};
  for (const Loop& loop : profile.loops) {
    if (is_source_loop(loop) && !loop.is_innermost() && is_in_same_body(loop, profile.loops[innermost]))
      nest.push_back(loop.id);
  }
  for (const LoopId id : nest) {
    if (is_source_loop(profile.loops[id])) anchor_loop(run, profile.loops[id], call);
  }
}

}  // namespace

AnchoredRun prepare_anchors(Profile profile, const binary::LibraryFolders& libraries) {
  AnchoredRun run;
  for (const Loop& loop : profile.loops) {
    if (!is_source_loop(loop) || !loop.is_innermost()) continue;
    std::vector<SourceRange> calls = calls_above(*profile.functions[loop.function].code, loop, libraries);
    if (!calls.empty()) run.calls.emplace(loop.id, std::move(calls));
  }
  drop_code(profile);
  run.profile = std::move(profile);
  return run;
}

void anchor_at_calls(std::span<AnchoredRun> runs) {
  for (AnchoredRun& run : runs) {
    for (const AnchoredRun& other : runs) {
      if (&other == &run) continue;
      for (const auto& [id, call] : CallAnchors(run, other).find()) {
        anchor_nest(run, id, call);
        run.calls.erase(id);
      }
      std::erase_if(run.calls,
                    [&](const auto& entry) { return !is_source_loop(run.profile.loops[entry.first]); });
    }
  }
}

}  // namespace loopglass::profile::compare
