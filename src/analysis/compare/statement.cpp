#include "analysis/compare/statement.h"

#include <algorithm>

#include "analysis/profile/places.h"

namespace loopglass::profile::compare {
namespace {

/// The exit test counts once more for this many instructions, so that no callee has nearly all of them.
constexpr std::size_t instructions_per_vote = 4;

/// A callee cannot end its caller's loop but by throwing, so the least inlined exit is the statement's own.
/// Empty if none lies in a caller of the loop's place. A caller's instance has the lower number.
std::optional<LinkAddress> exit_in_a_caller(const FunctionCode& code, const Loop& loop,
                                            const binary::LibraryFolders& libraries) {
  const flow::Graph& graph = code.flow.graph;
  const flow::Loop& found = code.flow.forest.loops[loop.flow_loop];
  const auto is_inside = [&](flow::BlockId block) { return std::ranges::binary_search(found.blocks, block); };
  std::uint64_t instance = loop.source->instance;
  std::optional<LinkAddress> exit;
  for (const flow::BlockId block : found.own_blocks) {
    const isa::Instruction& branch = graph.last_instruction_of(block);
    if (branch.control != isa::Control::branch ||
        std::ranges::all_of(graph.blocks[block].successors, is_inside))
      continue;
    const auto frame = binary::users_frame(*code.module->debug, branch.address, libraries);
    if (!frame || frame->line == 0 || frame->instance >= instance) continue;
    instance = frame->instance;
    exit = branch.address;
  }
  return exit;
}

}  // namespace

binary::SourceRange place_of_statement(const FunctionCode& code, const Loop& loop,
                                       const binary::LibraryFolders& libraries) {
  const std::optional<LinkAddress> exit = exit_in_a_caller(code, loop, libraries);
  if (!exit) return *loop.source;
  std::vector<LinkAddress> addresses = addresses_of(code, loop);
  addresses.insert(addresses.end(), 1 + addresses.size() / instructions_per_vote, *exit);
  // This keeps a lambda that a `forall` runs as the place, since the `forall` is many loops' statement.
  const std::optional<binary::SourceRange> place =
      binary::place_code(*code.module->debug, addresses, libraries);
  return place && place->instance < loop.source->instance ? *place : *loop.source;
}

std::vector<binary::SourceRange> calls_above(const FunctionCode& code, const Loop& loop,
                                             const binary::LibraryFolders& libraries) {
  std::vector<binary::SourceRange> calls;
  for (const LinkAddress address : addresses_of(code, loop)) {
    const std::vector<binary::Frame> frames = code.module->debug->frames_at(address);
    const auto own = std::ranges::find(frames, loop.source->instance, &binary::Frame::instance);
    if (own == frames.end()) continue;
    for (const binary::Frame& frame : std::span(own + 1, frames.end())) {
      if (frame.line == 0 || libraries.contains(frame)) continue;
      calls.push_back(
          {std::string(frame.file), frame.line, frame.line, std::string(frame.function), frame.instance});
    }
    break;
  }
  return calls;
}

}  // namespace loopglass::profile::compare
