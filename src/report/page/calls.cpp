#include <algorithm>
#include <array>
#include <map>

#include "report/page/parts.h"

namespace loopglass::report::page {
namespace {

using profile::CallNode;

/// A thinner frame would be under a pixel wide, even after zooming ten times.
constexpr double least_frame_share = 0.0001;
constexpr std::size_t most_frames = 50'000;
constexpr std::size_t most_calling_lines = 8;

/// Of a frame, with all under it.
struct Totals {
  double time_s = 0;
  std::map<std::uint32_t, double> by_rank_s;

  void add(double seconds, const std::map<std::uint32_t, double>& of_ranks_s) {
    time_s += seconds;
    for (const auto& [rank, rank_s] : of_ranks_s) by_rank_s[rank] += rank_s;
  }
};

Json by_rank_json(const CallNode& node, const Totals& totals) {
  Json json = Json::object();
  for (const auto& [rank, total_s] : totals.by_rank_s) {
    const auto own = node.self_time_by_rank_s.find(rank);
    json[std::to_string(rank)] = {own == node.self_time_by_rank_s.end() ? 0 : coarse(own->second),
                                  number(total_s)};
  }
  return json;
}

Json called_at_json(const CallNode& node) {
  const auto hottest = std::span(node.called_at).first(std::min(node.called_at.size(), most_calling_lines));
  return array_of(hottest, [](const profile::CallingLine& call) {
    return Json{{"file", call.file}, {"line", call.line}, {"time_s", number(call.time_s)}};
  });
}

}  // namespace

Json calls_json(std::span<const CallNode> calls) {
  std::vector<Totals> totals(calls.size());
  Totals all;
  for (std::size_t index = calls.size(); index-- > 0;) {
    const CallNode& node = calls[index];
    totals[index].add(node.self_time_s, node.self_time_by_rank_s);
    (node.parent ? totals[*node.parent] : all).add(totals[index].time_s, totals[index].by_rank_s);
  }
  constexpr std::array kinds = {"function", "inlined", "loop"};
  Json frames = Json::array();
  for (std::size_t index = 0; index < calls.size() && frames.size() < most_frames; ++index) {
    const CallNode& node = calls[index];
    if (totals[index].time_s <= all.time_s * least_frame_share) continue;
    frames.push_back({{"id", index},
                      {"parent", or_null(node.parent)},
                      {"kind", kinds[static_cast<int>(node.kind)]},
                      {"name", node.name},
                      {"function", or_null(node.function)},
                      {"loop", or_null(node.loop)},
                      {"self_s", number(node.self_time_s)},
                      {"total_s", number(totals[index].time_s)},
                      {"called_at", called_at_json(node)},
                      {"by_rank", by_rank_json(node, totals[index])}});
  }
  return {{"total_s", number(all.time_s)},
          {"ranks", array_of(all.by_rank_s, [](const auto& entry) { return entry.first; })},
          {"frames", std::move(frames)}};
}

}  // namespace loopglass::report::page
