#include <map>
#include <set>
#include <tuple>

#include "analysis/profile/places.h"
#include "report/page/parts.h"

namespace loopglass::report::page {
namespace {

using profile::Loop;
using Call = std::pair<std::string, std::uint32_t>;
using Calls = std::vector<Call>;

/// The main versions of the user's loops that share their lines, each from another function or inlined call.
std::vector<std::vector<const Loop*>> find_copies(const profile::Profile& profile) {
  std::map<std::tuple<std::string_view, std::uint32_t, std::uint32_t, bool>, std::vector<const Loop*>>
      by_lines;
  for (const Loop& loop : profile.loops) {
    const std::optional<binary::SourceRange>& source = loop.source;
    if (loop.id == loop.source_loop && source && !source->in_library && !source->inlined_from)
      by_lines[{source->file, source->first_line, source->last_line, loop.is_innermost()}].push_back(&loop);
  }
  std::vector<std::vector<const Loop*>> groups;
  for (auto& [lines, loops] : by_lines) {
    std::set<std::pair<profile::FunctionId, std::uint64_t>> bodies;
    for (const Loop* loop : loops) bodies.emplace(loop->function, loop->source->instance);
    if (loops.size() > 1 && bodies.size() == loops.size()) groups.push_back(std::move(loops));
  }
  return groups;
}

/// For each list of inlined calls, nearest first: the call at which it parts from all the others.
std::vector<Json> telling_calls(const std::vector<Calls>& all) {
  std::map<Calls, std::size_t> sharers;
  for (const Calls& calls : all) {
    for (auto end = calls.begin(); end != calls.end();) ++sharers[{calls.begin(), ++end}];
  }
  std::vector<Json> telling(all.size());
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Calls& calls = all[index];
    for (auto call = calls.begin(); call != calls.end() && telling[index].is_null(); ++call) {
      if (sharers[{calls.begin(), call + 1}] == 1)
        telling[index] = {{"file", call->first}, {"line", call->second}};
    }
  }
  return telling;
}

}  // namespace

Json copies_json(const profile::Profile& profile, const binary::LibraryFolders& libraries) {
  std::map<std::string, Json> by_id;
  for (const std::vector<const Loop*>& copies : find_copies(profile)) {
    std::vector<Calls> all;
    for (const Loop* loop : copies) {
      Calls& calls = all.emplace_back();
      const auto& code = profile.functions[loop->function].code;
      if (!code) continue;
      for (const binary::SourceRange& call : calls_above(*code, *loop, libraries))
        calls.emplace_back(call.file, call.first_line);
    }
    for (std::size_t index = 0; const Json& call : telling_calls(all))
      by_id[std::to_string(copies[index++]->id)] = {{"first", copies.front()->id}, {"call", call}};
  }
  return by_id;
}

}  // namespace loopglass::report::page
