#pragma once

#include <compare>
#include <cstdint>
#include <functional>

namespace loopglass {

/// A position in one address space. The tag keeps the three spaces from being mixed up.
template <class Space>
struct Position {
  std::uint64_t value = 0;

  friend auto operator<=>(Position, Position) = default;
  friend Position operator+(Position position, std::uint64_t bytes) { return {position.value + bytes}; }
  friend Position operator-(Position position, std::uint64_t bytes) { return {position.value - bytes}; }
  friend std::uint64_t operator-(Position end, Position begin) { return end.value - begin.value; }
};

using FileOffset = Position<struct InFile>;
/// An address as the linker laid the module out, and as objdump prints it.
using LinkAddress = Position<struct AsLinked>;
using RuntimeAddress = Position<struct InProcess>;

struct AddressRange {
  LinkAddress begin;
  LinkAddress end;

  bool contains(LinkAddress address) const { return begin <= address && address < end; }
  std::uint64_t size() const { return end - begin; }
  friend auto operator<=>(const AddressRange&, const AddressRange&) = default;
};

}  // namespace loopglass

template <class Space>
struct std::hash<loopglass::Position<Space>> {
  std::size_t operator()(loopglass::Position<Space> position) const noexcept { return position.value; }
};
