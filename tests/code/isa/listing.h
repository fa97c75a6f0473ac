#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "code/isa/decoder.h"

namespace loopglass::isa {

/// Instructions assembled from text, one a line or between semicolons, and decoded as if at `origin`.
class Listing {
 public:
  static constexpr LinkAddress origin{0x10000};

  Listing(Architecture architecture, const std::string& assembly, unsigned vector_bits = 128);

  const Instruction& operator[](std::size_t index) const { return instructions_.at(index); }
  const std::vector<Instruction>& all() const { return instructions_; }
  std::string text(std::size_t index) const { return decoder_->text((*this)[index]); }

  /// "%rax %rdx <- %rsi": the registers written, then those read.
  std::string registers(std::size_t index) const;
  /// "load 8 at %rsi + 8*%rax + 16"; empty with no access.
  std::string access(std::size_t index) const;
  /// "%rax = s32(4*%rdx + 1)", joined by "; ".
  std::string assignments(std::size_t index) const;
  /// "%rax vs %rdx + 1"; empty with no comparison.
  std::string comparison(std::size_t index) const;
  /// "packed 256, 4 flop" or "scalar 64, 0 flop"; "no" if it is never a candidate.
  std::string vectorization(std::size_t index) const;

 private:
  std::string sum(std::initializer_list<Term> terms, std::int64_t constant, const char* joint = " + ") const;

  std::unique_ptr<Decoder> decoder_;
  std::string bytes_;
  std::vector<Instruction> instructions_;
};

struct Case {
  std::string assembly;
  std::string expected;
};

/// Checks what one of Listing's members says of each instruction.
void expect_each(Architecture architecture, std::string (Listing::*view)(std::size_t) const,
                 std::initializer_list<Case> cases, unsigned vector_bits = 128);

}  // namespace loopglass::isa
