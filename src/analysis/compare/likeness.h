#pragma once

#include <optional>
#include <span>

#include "analysis/compare/digest.h"

namespace loopglass::profile::compare {

/// From 0 to 1: how alike the arithmetic, accesses and calls of one source iteration are. Vectorizing and
/// unrolling leave it at 1. Empty if either loop has no figures.
std::optional<double> work_likeness(const Loop& a, const Loop& b);
/// The same for several loops that together may do the work of `whole`.
std::optional<double> work_likeness(const Loop& whole, std::span<const Loop* const> parts);
/// Alike enough for two loops of one function to be taken for the same.
bool do_similar_work(const Loop& a, const Loop& b);

double line_count(const binary::SourceRange& source);
/// From 0 to 1: the shorter one's share of the longer one's lines.
double length_likeness(const binary::SourceRange& a, const binary::SourceRange& b);

/// A distance that an edit may have moved a function's lines by.
struct Shift {
  std::int64_t lines = 0;
  double trust = 1;
};

/// For the loops of one function in two builds, each in the order of its lines.
std::vector<Shift> likely_shifts(std::span<const Piece* const> before, std::span<const Piece* const> after);

/// How much speaks for two pieces being the same code; 0 if they cannot be. With `needs_same_work`, as
/// where no name ties them, their place alone is not enough.
double likeness(const Piece& a, const Piece& b, std::span<const Shift> shifts, bool needs_same_work);

}  // namespace loopglass::profile::compare
