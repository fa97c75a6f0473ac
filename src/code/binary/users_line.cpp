#include "code/binary/users_line.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

namespace loopglass::binary {
namespace {

/// The share of the instructions, in percent, that an inline instance must hold to be the code's place.
constexpr std::size_t shared_pct = 90;
/// The same for an inlined call to be all of the code. A tiny loop may have a stray from the caller's line.
constexpr std::size_t inlined_call_pct = 80;
/// A function that only drives a lambda is its loop's head and the call, and perhaps a pragma.
constexpr std::size_t most_driver_lines = 3;
/// A gap sets lines apart if it is wider than half the rest, within these bounds.
constexpr std::uint32_t always_near_lines = 3;
constexpr std::uint32_t always_far_lines = 20;

struct Level {
  Frame frame;
  bool is_passed_lambda = false;  // Called by another function than the one that it is written in.
};

/// One instruction's frames, outermost first.
using Chain = std::vector<Level>;
using InstructionsByLine = std::map<std::uint32_t, std::size_t>;

struct Chains {
  std::vector<Chain> users;    // Without library frames; instructions left with none are dropped.
  std::vector<Chain> library;  // Of each instruction, the frames inside the last that is the user's.
};

Chains chains_at(const DebugInfo& debug, std::span<const LinkAddress> addresses,
                 const LibraryFolders& libraries) {
  Chains chains;
  std::unordered_map<const char*, bool> is_library;  // By the file's name, which DebugInfo keeps once.
  for (const LinkAddress address : addresses) {
    const std::vector<Frame> frames = debug.frames_at(address);
    Chain users;
    Chain library;
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
      const auto [known, is_new] = is_library.try_emplace(frame->file.data());
      if (is_new) known->second = frame->file.empty() || libraries.contains(*frame);
      const bool is_passed =
          frame->is_lambda && frame != frames.rbegin() && std::prev(frame)->home != frame->home;
      if (known->second) {
        library.push_back({*frame});
      } else {
        users.push_back({*frame, is_passed});
        library.clear();
      }
    }
    if (!users.empty()) chains.users.push_back(std::move(users));
    if (!library.empty()) chains.library.push_back(std::move(library));
  }
  return chains;
}

template <class Key>
Key most_common(const std::map<Key, std::size_t>& counts) {
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

/// The deepest instance that nearly all instructions share, or else the one that most do.
std::uint64_t shared_instance(const std::vector<Chain>& chains) {
  std::map<std::uint64_t, std::size_t> counts;
  for (const Chain& chain : chains)
    for (const Level& level : chain) ++counts[level.frame.instance];
  // An inlined call's instance has a higher number than its caller's.
  for (auto entry = counts.rbegin(); entry != counts.rend(); ++entry)
    if (100 * entry->second >= shared_pct * chains.size()) return entry->first;
  return most_common(counts);
}

/// A callee cannot end its caller's loop but by throwing, so a loop lies no deeper than its least inlined
/// exit test, however much of its body is one inlined call.
std::uint64_t statement_instance(const std::vector<Chain>& chains, std::vector<Chain> exit_tests) {
  const std::uint64_t shared = shared_instance(chains);
  std::erase_if(exit_tests, [](const Chain& test) { return test.back().frame.line == 0; });
  const auto passes = [](const Chain& chain, std::uint64_t instance) {
    return std::ranges::any_of(chain, [&](const Level& level) { return level.frame.instance == instance; });
  };
  const auto body = std::ranges::find_if(chains, [&](const Chain& chain) { return passes(chain, shared); });
  std::uint64_t instance = shared;
  for (const Chain& test : exit_tests) {
    const std::uint64_t own = test.back().frame.instance;
    if (passes(*body, own)) instance = std::min(instance, own);
  }
  return instance;
}

/// The chains that pass through `instance`, from there on.
std::vector<Chain> chains_from(std::vector<Chain> chains, std::uint64_t instance) {
  for (Chain& chain : chains)
    chain.erase(chain.begin(),
                std::ranges::find(chain, instance, [](const Level& level) { return level.frame.instance; }));
  std::erase_if(chains, [](const Chain& chain) { return chain.empty(); });
  return chains;
}

/// The first frame of the chains that has their usual file, and that file's lines.
std::pair<Frame, InstructionsByLine> lines_of(const std::vector<Chain>& chains) {
  std::map<std::string_view, std::size_t> files;
  for (const Chain& chain : chains) ++files[chain.front().frame.file];
  Frame frame = chains.front().front().frame;
  frame.file = most_common(files);
  InstructionsByLine lines;
  for (const Chain& chain : chains)
    if (const Frame& own = chain.front().frame; own.file == frame.file && own.line != 0) ++lines[own.line];
  return {frame, lines};
}

/// The lambda that the chains' first instance does nothing but run.
std::optional<std::uint64_t> driven_lambda(const std::vector<Chain>& chains) {
  const auto [driver, lines] = lines_of(chains);
  std::map<std::uint64_t, std::size_t> counts;
  std::set<std::uint64_t> own_lambdas;
  for (const Chain& chain : chains) {
    const auto lambda =
        std::find_if(chain.begin() + 1, chain.end(), [](auto& one) { return one.is_passed_lambda; });
    if (lambda == chain.end()) continue;
    // One that an inlined helper wrote for itself is not the driver's business.
    const auto is_its_home = [&](const Level& level) { return level.frame.home == lambda->frame.home; };
    if (!is_its_home(chain.front()) && std::any_of(chain.begin(), lambda, is_its_home)) continue;
    ++counts[lambda->frame.instance];
    if (is_its_home(chain.front())) own_lambdas.insert(lambda->frame.instance);
  }
  if (counts.empty() || lines.empty()) return std::nullopt;
  const std::uint64_t lambda = most_common(counts);
  // The lambda's own author drives it only where all the code is the one call that hands it over.
  const bool only_drives = own_lambdas.contains(lambda)
                               ? 100 * lines.at(most_common(lines)) >= shared_pct * chains.size()
                               : lines.size() <= most_driver_lines || 2 * counts[lambda] >= chains.size();
  return only_drives ? std::optional(lambda) : std::nullopt;
}

/// Drops the lines at the front of `lines` that are far from the rest and hold next to no instructions.
/// Compilers move such instructions in from the function's head, or from the statement after the loop.
void drop_strays(std::vector<std::pair<std::uint32_t, std::size_t>>& lines, std::size_t instructions) {
  const auto distance = [](std::uint32_t one, std::uint32_t other) {
    return std::max(one, other) - std::min(one, other);
  };
  const std::size_t most_strays = instructions < 6 ? 0 : std::max<std::size_t>(1, instructions / 20);
  std::size_t strays = 0;
  std::size_t first_kept = 0;
  for (std::size_t index = 1; index < lines.size(); ++index) {
    strays += lines[index - 1].second;
    if (strays > most_strays) break;
    const std::uint32_t rest = distance(lines[index].first, lines.back().first);
    const std::uint32_t gap = distance(lines[index - 1].first, lines[index].first);
    if (gap > std::clamp(rest / 2, always_near_lines, always_far_lines)) first_kept = index;
  }
  lines.erase(lines.begin(), lines.begin() + first_kept);
}

std::optional<SourceRange> range_of_all(const std::vector<Chain>& chains, bool in_library) {
  const auto [frame, counts] = lines_of(chains);
  if (counts.empty() || frame.file.empty()) return std::nullopt;
  std::vector<std::pair<std::uint32_t, std::size_t>> lines(counts.begin(), counts.end());
  // A stray at one end makes the other end's look near, so the first end is tried again.
  for (int pass = 0; pass < 3; ++pass) {
    drop_strays(lines, chains.size());
    std::ranges::reverse(lines);
  }
  SourceRange range = range_of(frame);
  range.first_line = lines.back().first;
  range.last_line = lines.front().first;
  range.in_library = in_library;
  return range;
}

/// The library's lines, if one inlined call holds nearly all of the `instructions`.
std::shared_ptr<const SourceRange> inlined_call(std::vector<Chain> library, std::size_t instructions) {
  if (100 * library.size() < inlined_call_pct * instructions) return nullptr;
  const std::uint64_t instance = shared_instance(library);
  library = chains_from(std::move(library), instance);
  if (100 * library.size() < inlined_call_pct * instructions) return nullptr;
  const std::optional<SourceRange> range = range_of_all(library, true);
  return range ? std::make_shared<const SourceRange>(*range) : nullptr;
}

}  // namespace

SourceRange range_of(const Frame& frame) {
  return {.file = std::string(frame.file),
          .first_line = frame.line,
          .last_line = frame.line,
          .function = std::string(frame.function),
          .instance = frame.instance,
          .region_parent = std::string(frame.is_openmp_region ? frame.home : "")};
}

std::optional<SourceRange> place_code(const DebugInfo& debug, std::span<const LinkAddress> addresses,
                                      const LibraryFolders& libraries,
                                      std::span<const LinkAddress> exit_tests) {
  Chains all = chains_at(debug, addresses, libraries);
  const bool in_library = all.users.empty();
  std::vector<Chain> chains = std::exchange(in_library ? all.library : all.users, {});
  if (chains.empty()) return std::nullopt;
  std::optional<SourceRange> place;
  const std::uint64_t statement = statement_instance(chains, chains_at(debug, exit_tests, libraries).users);
  for (std::optional next = statement; next; next = driven_lambda(chains)) {
    chains = chains_from(std::move(chains), *next);
    if (std::optional<SourceRange> range = range_of_all(chains, in_library)) place = std::move(range);
  }
  if (place && !in_library && place->first_line == place->last_line)
    place->inlined_from = inlined_call(std::move(all.library), addresses.size());
  return place;
}

double line_overlap(const SourceRange& a, const SourceRange& b, std::int64_t shift) {
  const auto [first_start, last_start] = std::minmax<std::int64_t>({a.first_line + shift, b.first_line});
  const auto [first_end, last_end] = std::minmax<std::int64_t>({a.last_line + shift, b.last_line});
  if (first_end < last_start) return 0;
  return static_cast<double>(first_end - last_start + 1) / static_cast<double>(last_end - first_start + 1);
}

std::optional<Frame> users_frame(const DebugInfo& debug, LinkAddress address,
                                 const LibraryFolders& libraries) {
  for (const Frame& frame : debug.frames_at(address))
    if (!frame.file.empty() && !libraries.contains(frame)) return frame;
  return std::nullopt;
}

}  // namespace loopglass::binary
