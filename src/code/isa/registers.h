#pragma once

#include <bit>
#include <cstdint>

namespace loopglass::isa {

/// A whole register: eax and rax are one, as are xmm0 and zmm0. General registers have their DWARF numbers,
/// so they index RegisterState::registers.
using Register = std::uint8_t;

inline constexpr Register first_vector_register = 32;
inline constexpr Register first_mask_register = 64;
inline constexpr Register first_x87_register = 80;  // st(0); relative to the top of the stack.
inline constexpr Register flags_register = 88;      // All the status flags but x86's carry.
inline constexpr Register carry_register = 89;
inline constexpr Register register_count = 90;
inline constexpr Register no_register = 255;

constexpr bool is_general(Register reg) { return reg < first_vector_register; }
constexpr bool is_vector(Register reg) { return reg >= first_vector_register && reg < first_mask_register; }
constexpr bool is_x87(Register reg) { return reg >= first_x87_register && reg < flags_register; }

class RegisterSet {
 public:
  constexpr void insert(Register reg) {
    if (reg < register_count) word(reg) |= bit(reg);
  }
  constexpr void erase(Register reg) {
    if (reg < register_count) word(reg) &= ~bit(reg);
  }
  constexpr bool contains(Register reg) const {
    return reg < register_count && ((reg < 64 ? low_ : high_) & bit(reg)) != 0;
  }
  constexpr bool empty() const { return (low_ | high_) == 0; }
  constexpr bool intersects(RegisterSet other) const {
    return ((low_ & other.low_) | (high_ & other.high_)) != 0;
  }
  constexpr RegisterSet& operator|=(RegisterSet other) {
    low_ |= other.low_;
    high_ |= other.high_;
    return *this;
  }
  friend constexpr bool operator==(RegisterSet, RegisterSet) = default;

  template <class Visit>
  constexpr void for_each(Visit visit) const {
    for (auto bits = low_; bits != 0; bits &= bits - 1) visit(static_cast<Register>(std::countr_zero(bits)));
    for (auto bits = high_; bits != 0; bits &= bits - 1)
      visit(static_cast<Register>(64 + std::countr_zero(bits)));
  }

 private:
  static constexpr std::uint64_t bit(Register reg) { return std::uint64_t{1} << (reg % 64); }
  constexpr std::uint64_t& word(Register reg) { return reg < 64 ? low_ : high_; }

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

}  // namespace loopglass::isa
