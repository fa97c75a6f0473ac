#include "analysis/compare/match.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "analysis/compare/likeness.h"

namespace loopglass::profile::compare {
namespace {

using Pieces = std::vector<Piece*>;
using Scope = std::optional<std::string>;

/// Pieces are only paired within a scope, such as a function of a file. An empty one skips the pass.
struct Pass {
  Scope (*scope_of)(const Piece&);
  bool needs_same_work = false;
  bool is_for_unplaced_code = false;  // One of a pair must lack the user's lines.
  bool needs_one_function = false;    // A loop that fits loops of several functions is paired with none.
};

/// The last parts of its file's path, so that a project may move.
Scope in_file(const Piece& piece, std::size_t parts, std::string_view function) {
  if (!piece.has_users_lines()) return std::nullopt;
  const std::string& file = piece.anchor()->file;
  std::size_t start = file.size();
  for (; parts > 0 && start != 0 && start != std::string::npos; --parts) start = file.rfind('/', start - 1);
  return (start == std::string::npos ? file : file.substr(start)) + '\n' + std::string(function);
}

Scope loops_by_file(const Piece& piece) { return piece.kind == Kind::loop ? in_file(piece, 1, "") : Scope(); }

Scope by_address(const Piece& piece) {
  if (!piece.loop) return std::nullopt;
  return piece.build + '\n' + std::to_string(piece.loop->figures.address.value);
}

/// Stripped functions have no names, so all of them together are one scope.
template <bool Unnamed, bool InModule>
Scope by_symbol(const Piece& piece) {
  if (piece.base_name.empty() != Unnamed) return std::nullopt;
  return (InModule ? piece.module : "") + '\n' + piece.base_name;
}

// Surest first. Each pass sees only what the earlier ones left, so a loop that moved past others is found
// by the next.
constexpr Pass passes[] = {
    {by_address},
    {[](const Piece& piece) { return in_file(piece, 3, piece.source_function); }},
    {[](const Piece& piece) { return in_file(piece, 2, piece.source_function); }},
    {[](const Piece& piece) { return in_file(piece, 1, piece.source_function); }},
    {[](const Piece& piece) { return in_file(piece, 0, piece.source_function); }},  // A renamed file.
    {.scope_of = by_symbol<false, true>, .is_for_unplaced_code = true},
    {.scope_of = by_symbol<false, false>, .is_for_unplaced_code = true},
    // A renamed function, or a loop that moved to another.
    {.scope_of = loops_by_file, .needs_same_work = true, .needs_one_function = true},
    {by_symbol<true, true>, true},
    {by_symbol<true, false>, true},
};

void sort_by_place(Pieces& pieces, bool by_lines) {
  std::ranges::stable_sort(pieces, {}, [&](const Piece* piece) {
    const auto& source = piece->anchor();
    if (!by_lines)
      return std::tuple(piece->loop ? piece->loop->figures.address.value : 0, std::int64_t{0}, false);
    return std::tuple(std::uint64_t{source->first_line}, -std::int64_t{source->last_line},
                      piece->is_innermost());
  });
}

/// Leaves out the pieces whose work is the same as that of `others` in more than one function.
Pieces without_ambiguous(Pieces pieces, const Pieces& others) {
  std::erase_if(pieces, [&](const Piece* piece) {
    std::set<std::string_view> functions;
    for (const Piece* other : others) {
      if (likeness(*piece, *other, {}, /*needs_same_work=*/true) > 0)
        functions.insert(other->source_function);
    }
    return functions.size() > 1;
  });
  return pieces;
}

/// The pairs with the greatest total likeness that keep both lists' order.
std::vector<std::pair<Piece*, Piece*>> align(Pieces before, Pieces after, const Pass& pass) {
  const bool by_lines = std::ranges::all_of(before, &Piece::has_users_lines) &&
                        std::ranges::all_of(after, &Piece::has_users_lines);
  sort_by_place(before, by_lines);
  sort_by_place(after, by_lines);
  const std::vector<Shift> shifts = likely_shifts(before, after);
  std::vector<std::vector<float>> best(before.size() + 1, std::vector<float>(after.size() + 1));
  for (std::size_t i = 0; i < before.size(); ++i) {
    for (std::size_t j = 0; j < after.size(); ++j) {
      const bool barred =
          pass.is_for_unplaced_code && before[i]->has_users_lines() && after[j]->has_users_lines();
      const double score = barred ? 0 : likeness(*before[i], *after[j], shifts, pass.needs_same_work);
      best[i + 1][j + 1] = std::max({best[i][j + 1], best[i + 1][j], best[i][j] + static_cast<float>(score)});
    }
  }
  std::vector<std::pair<Piece*, Piece*>> pairs;
  for (std::size_t i = before.size(), j = after.size(); i > 0 && j > 0;) {
    if (best[i][j] == best[i - 1][j]) {
      --i;
    } else if (best[i][j] == best[i][j - 1]) {
      --j;
    } else {
      pairs.emplace_back(before[--i], after[--j]);
    }
  }
  return pairs;
}

class Matcher {
 public:
  explicit Matcher(std::span<Digest> runs) : runs_(runs) {}

  void add_run(std::size_t run) {
    for (const Pass& pass : passes) {
      for (std::size_t earlier = 0; earlier < run; ++earlier) match(earlier, run, pass);
    }
    for (Piece& piece : runs_[run].pieces) {
      if (!set_of_.try_emplace(&piece, sets_.size()).second) continue;
      sets_.emplace_back(runs_.size())[run] = &piece;
    }
  }

  std::vector<MatchSet> finish() && { return std::move(sets_); }

 private:
  void match(std::size_t earlier, std::size_t run, const Pass& pass) {
    std::map<std::pair<Kind, std::string>, std::pair<Pieces, Pieces>> scopes;
    for (Piece& piece : runs_[earlier].pieces) {
      if (sets_[set_of_.at(&piece)][run] != nullptr) continue;
      if (const Scope scope = pass.scope_of(piece)) scopes[{piece.kind, *scope}].first.push_back(&piece);
    }
    for (Piece& piece : runs_[run].pieces) {
      if (set_of_.contains(&piece)) continue;
      if (const Scope scope = pass.scope_of(piece)) scopes[{piece.kind, *scope}].second.push_back(&piece);
    }
    for (auto& [scope, sides] : scopes) {
      if (pass.needs_one_function)
        sides = {without_ambiguous(sides.first, sides.second), without_ambiguous(sides.second, sides.first)};
      if (sides.first.empty() || sides.second.empty()) continue;
      for (const auto& [before, after] : align(sides.first, sides.second, pass)) {
        const std::size_t set = set_of_.at(before);
        set_of_[after] = set;
        sets_[set][run] = after;
      }
    }
  }

  std::span<Digest> runs_;
  std::vector<MatchSet> sets_;
  std::unordered_map<const Piece*, std::size_t> set_of_;
};

}  // namespace

std::vector<MatchSet> match_pieces(std::span<Digest> runs) {
  Matcher matcher(runs);
  for (std::size_t run = 0; run < runs.size(); ++run) matcher.add_run(run);
  return std::move(matcher).finish();
}

}  // namespace loopglass::profile::compare
