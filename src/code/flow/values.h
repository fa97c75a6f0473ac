#pragma once

#include <cstdint>

namespace loopglass::flow {

/// An integer that may be partly unknown: `number` plus a polynomial in the values that only a run can tell.
/// The polynomial is held as its result for random inputs, so two values with equal `unknown` parts differ by
/// a known amount, and the arithmetic on them costs no more than on plain integers. This is random
/// interpretation, after Gulwani and Necula.
struct Value {
  std::uint64_t number = 0;
  std::uint64_t unknown = 0;

  bool is_known() const { return unknown == 0; }
  std::int64_t as_signed() const { return static_cast<std::int64_t>(number); }

  friend bool operator==(Value, Value) = default;
  friend Value operator+(Value a, Value b) { return {a.number + b.number, a.unknown + b.unknown}; }
  friend Value operator-(Value a, Value b) { return {a.number - b.number, a.unknown - b.unknown}; }
  friend Value operator*(Value a, Value b) {
    return {a.number * b.number, a.number * b.unknown + a.unknown * (b.number + b.unknown)};
  }
};

inline Value known(std::int64_t number) { return {static_cast<std::uint64_t>(number), 0}; }

/// Mixes all the bits of `seed`.
constexpr std::uint64_t scramble(std::uint64_t seed) {
  seed = (seed ^ (seed >> 32) ^ 0x5851f42d4c957f2d) * 0x9e3779b97f4a7c15;
  seed = (seed ^ (seed >> 29)) * 0xbf58476d1ce4e5b9;
  return seed ^ (seed >> 32);
}

/// A value of which nothing is known but that the same `seed` gives it again.
constexpr Value unknown_value(std::uint64_t seed) { return {0, scramble(seed) | 1}; }

/// The low `bits` of a value, extended. A word with an unknown part is taken not to overflow; anything
/// narrower wraps too soon for that.
inline Value cut(Value value, unsigned bits, bool sign_extends) {
  if (bits == 0 || bits >= 64) return value;
  if (!value.is_known() && bits < 32) return unknown_value(value.number + value.unknown + bits);
  const std::uint64_t high = value.number << (64 - bits);
  const auto extended = static_cast<std::uint64_t>(static_cast<std::int64_t>(high) >> (64 - bits));
  return {sign_extends || !value.is_known() ? extended : high >> (64 - bits), value.unknown};
}

}  // namespace loopglass::flow
