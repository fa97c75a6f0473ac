#include "analysis/profile_builder/call_tree.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "analysis/profile/places.h"
#include "support/invariant.h"

namespace loopglass::profile {
namespace {

/// None, unless the line is the user's.
std::vector<CallingLine> line_of(const binary::Frame& frame, const CallContext& context) {
  if (frame.line == 0 || context.libraries.contains(frame)) return {};
  return {{std::string(frame.file), frame.line}};
}

/// The user's line that makes the call at a site.
std::vector<CallingLine> line_of_call(const CallContext& context, SiteId id) {
  const Site& site = context.map.sites[id];
  const auto& code = context.map.functions[site.function].code;
  const std::optional<binary::Frame> frame =
      code ? binary::users_frame(*code->module->debug, site.address, context.libraries) : std::nullopt;
  return frame ? line_of(*frame, context) : std::vector<CallingLine>();
}

void add_calls(CallNode& node, const std::vector<CallingLine>& calls, double time_s) {
  for (const CallingLine& call : calls) {
    const auto same = std::ranges::find_if(node.called_at, [&](const CallingLine& known) {
      return known.line == call.line && known.file == call.file;
    });
    (same == node.called_at.end() ? node.called_at.emplace_back(call) : *same).time_s += time_s;
  }
}

/// The frames of one site, outermost first: its function, then its inlined calls and listed loops.
std::vector<CallNode> frames_of(const Profile& profile, const CallContext& context, SiteId id) {
  const Site& site = context.map.sites[id];
  const SampledFunction& sampled = context.map.functions[site.function];
  std::vector<CallNode> nodes = {{.name = context.function_names[site.function],
                                  .function = context.numbering.functions[site.function]}};
  if (!sampled.code) return nodes;

  std::vector<const Loop*> loops;  // Innermost first.
  for (auto loop = context.map.loop_at(id); loop; loop = sampled.code->flow.forest.loops[*loop].parent) {
    if (const auto listed = context.numbering.loops[site.function][*loop])
      loops.push_back(&profile.loops[*listed]);
  }
  const auto add_loop = [&] {
    const Loop& loop = *loops.back();
    loops.pop_back();
    nodes.push_back({.kind = CallNode::Kind::loop,
                     .name = "loop " + location_of(profile, loop),
                     .file = loop.source ? loop.source->file : "",
                     .line = loop.source ? loop.source->first_line : 0,
                     .function = loop.function,
                     .loop = loop.id});
  };

  const std::vector<binary::Frame> frames = sampled.code->module->debug->frames_at(site.address);
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    if (frame == frames.rbegin()) {
      nodes.front().file = frame->file;
    } else if (!context.libraries.contains(*frame)) {
      // Libraries inline twenty frames deep, which would bury the user's.
      nodes.push_back({.kind = CallNode::Kind::inlined,
                       .name = std::string(frame->function),
                       .file = std::string(frame->file),
                       .function = nodes.front().function,
                       .called_at = line_of(*std::prev(frame), context)});
    }
    // A loop belongs under the frame that holds its lines, or at once if no deeper frame does.
    const auto written_deeper = [&](const Loop& loop) {
      return loop.source && std::any_of(frame + 1, frames.rend(), [&](const binary::Frame& deeper) {
               return deeper.instance == loop.source->instance;
             });
    };
    while (!loops.empty() && !written_deeper(*loops.back())) add_loop();
  }
  while (!loops.empty()) add_loop();
  return nodes;
}

class TreeBuilder {
 public:
  TreeBuilder(const Profile& profile, const CallContext& context) : profile_(profile), context_(context) {}

  void add(std::span<const SiteId> sites, double time_s, double samples, std::optional<std::uint32_t> rank) {
    std::optional<std::uint32_t> node;
    for (auto site = sites.rbegin(); site != sites.rend(); ++site) {
      Step& step = descend(node, *site);
      step.time_s += time_s;
      if (node) call_time_s_[std::uint64_t{step.nodes.front()} << 32 | *std::prev(site)] += time_s;
      node = step.nodes.back();
    }
    nodes_[*node].self_time_s += time_s;
    if (rank) nodes_[*node].self_time_by_rank_s[*rank] += time_s;
    samples_.resize(nodes_.size());
    samples_[*node] += samples;
  }

  std::vector<CallNode> finish() && {
    // Rounding the running sum keeps the total of the shared-out samples.
    double sum = 0;
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      nodes_[i].self_samples = std::llround(sum + samples_[i]) - std::llround(sum);
      sum += samples_[i];
    }
    add_calling_lines();
    return std::move(nodes_);
  }

 private:
  /// The way from one node through the frames of one site.
  struct Step {
    std::vector<std::uint32_t> nodes;
    double time_s = 0;
  };

  void add_calling_lines() {
    for (const auto& [key, step] : steps_) {
      const std::vector<CallNode>& frames = frames_.at(static_cast<SiteId>(key));
      for (std::size_t i = 0; i < frames.size(); ++i)
        add_calls(nodes_[step.nodes[i]], frames[i].called_at, step.time_s);
    }
    for (const auto& [key, time_s] : call_time_s_)
      add_calls(nodes_[key >> 32], line_of_call(context_, static_cast<SiteId>(key)), time_s);
    for (CallNode& node : nodes_)
      std::ranges::stable_sort(node.called_at, std::greater(), &CallingLine::time_s);
  }

  Step& descend(std::optional<std::uint32_t> parent, SiteId site) {
    const auto [step, is_new] = steps_.try_emplace(std::uint64_t{parent.value_or(~0U)} << 32 | site);
    if (!is_new) return step->second;
    const auto [frames, is_new_site] = frames_.try_emplace(site);
    if (is_new_site) frames->second = frames_of(profile_, context_, site);
    for (const CallNode& frame : frames->second) {
      const auto [child, is_new_child] =
          children_.try_emplace({parent, frame.function, frame.loop, frame.name}, nodes_.size());
      if (is_new_child) {
        nodes_.emplace_back(frame).parent = parent;
        nodes_.back().called_at.clear();
      }
      parent = step->second.nodes.emplace_back(child->second);
    }
    return step->second;
  }

  using OptionalId = std::optional<std::uint32_t>;

  const Profile& profile_;
  const CallContext& context_;
  std::vector<CallNode> nodes_;
  std::vector<double> samples_;
  std::unordered_map<SiteId, std::vector<CallNode>> frames_;
  std::unordered_map<std::uint64_t, Step> steps_;          // By the node and the site.
  std::unordered_map<std::uint64_t, double> call_time_s_;  // By the called node and the calling site.
  std::map<std::tuple<OptionalId, OptionalId, OptionalId, std::string>, std::uint32_t> children_;
};

}  // namespace

std::vector<CallNode> build_call_tree(const Profile& profile, const CallContext& context, bool whole_paths) {
  const Run& run = present(profile.run);
  TreeBuilder builder(profile, context);
  for (const WeightedStack& stack : context.stacks.all) {
    // Time known only from the accounting has no samples, but must have its width in a flame graph.
    const bool is_accounted = stack.sites.front() == RecordingIndex::kernel_site ||
                              stack.sites.front() == RecordingIndex::unsampled_site;
    builder.add(std::span(stack.sites).first(whole_paths ? stack.sites.size() : 1), stack.time_s,
                is_accounted ? stack.time_s * run.sampling_hz : stack.samples, stack.rank);
  }
  return std::move(builder).finish();
}

}  // namespace loopglass::profile
