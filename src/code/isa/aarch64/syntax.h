#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace loopglass::isa::aarch64 {

enum class Bank : std::uint8_t { general, scalar, neon, lane, sve, predicate, matrix };

/// A register, or a list of them, as assembly writes it: x0, d0, v0.4s, v0.s[1], z0.d, p0/m, za.
struct Shape {
  Bank bank = Bank::general;
  unsigned element_bits = 0;  // 0 where it is not written.
  unsigned bits = 0;          // Of one register, or of the lane.
};

/// LLVM's tables give neither element types nor sizes, and its opcodes' names mislead. Assembly has them all.
struct Syntax {
  std::string mnemonic;
  std::vector<Shape> registers;  // Those before the address.
  std::string address;           // From its opening bracket on; empty if there is none.
};

Syntax parse_assembly(std::string_view text, unsigned vector_bits);

/// Of the letter that names a size in a register or a mnemonic; 0 for any other.
unsigned bits_of_size_letter(char letter);

}  // namespace loopglass::isa::aarch64
