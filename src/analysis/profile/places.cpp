#include "analysis/profile/places.h"

#include <fmt/core.h>

#include <algorithm>

namespace loopglass::profile {
namespace {

template <class Place>
std::string_view file_label(const Place& place) {
  std::size_t start = place.file.size();
  for (unsigned names = 0; names <= place.folders_shown; ++names) {
    start = start == 0 ? std::string::npos : place.file.rfind('/', start - 1);
    if (start == std::string::npos) return place.file;
  }
  return std::string_view(place.file).substr(start + 1);
}

}  // namespace

std::string location_of(const binary::SourceRange& source) {
  if (source.last_line <= source.first_line)
    return fmt::format("{}:{}", file_label(source), source.first_line);
  return fmt::format("{}:{}-{}", file_label(source), source.first_line, source.last_line);
}

std::string location_of(const Profile& profile, const Loop& loop) {
  if (loop.source) return location_of(*loop.source);
  return fmt::format("{}+{:#x}", profile.modules[profile.functions[loop.function].module].name,
                     loop.address.value);
}

std::string location_of(const CallSite& site) {
  return site.file.empty() ? site.function : fmt::format("{}:{}", file_label(site), site.line);
}

std::string users_location_of(const Profile& profile, const Loop& loop) {
  const bool has_call_site =
      is_library_code(profile, profile.functions[loop.function], loop) && !loop.called_from.empty();
  return has_call_site ? location_of(loop.called_from.front()) : location_of(profile, loop);
}

std::vector<LinkAddress> addresses_of(const FunctionCode& code, const Loop& loop) {
  std::vector<LinkAddress> addresses;
  for (const flow::BlockId block : code.flow.forest.loops[loop.flow_loop].blocks) {
    for (const isa::Instruction& instruction : code.flow.graph.instructions_of(block))
      addresses.push_back(instruction.address);
  }
  return addresses;
}

std::optional<binary::SourceRange> place_loop(const FunctionCode& code, const Loop& loop,
                                              const binary::LibraryFolders& libraries) {
  const flow::Graph& graph = code.flow.graph;
  const flow::Loop& found = code.flow.forest.loops[loop.flow_loop];
  const auto is_inside = [&](flow::BlockId block) { return std::ranges::binary_search(found.blocks, block); };
  std::vector<LinkAddress> exit_tests;
  for (const flow::BlockId block : found.own_blocks) {
    const isa::Instruction& last = graph.last_instruction_of(block);
    if (last.control == isa::Control::branch &&
        !std::ranges::all_of(graph.blocks[block].successors, is_inside))
      exit_tests.push_back(last.address);
  }
  return binary::place_code(*code.module->debug, addresses_of(code, loop), libraries, exit_tests);
}

std::vector<binary::SourceRange> calls_above(const FunctionCode& code, const Loop& loop,
                                             const binary::LibraryFolders& libraries) {
  std::vector<binary::SourceRange> calls;
  if (!loop.source) return calls;
  for (const LinkAddress address : addresses_of(code, loop)) {
    const std::vector<binary::Frame> frames = code.module->debug->frames_at(address);
    const auto own = std::ranges::find(frames, loop.source->instance, &binary::Frame::instance);
    if (own == frames.end()) continue;
    for (const binary::Frame& frame : std::span(own + 1, frames.end())) {
      if (frame.line > 0 && !libraries.contains(frame)) calls.push_back(binary::range_of(frame));
    }
    break;
  }
  return calls;
}

bool is_library_code(const Profile& profile, const Function& function, const Figures& figures) {
  if (figures.source) return figures.source->in_library;
  return profile.modules[function.module].is_system || function.category != Category::exe;
}

}  // namespace loopglass::profile
