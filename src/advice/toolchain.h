#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/profile/profile.h"

namespace loopglass::advice {

/// Something that a compiler can be told to do.
enum class Switch : std::uint8_t {
  optimize,
  vectorize,
  native_cpu,
  widest_vectors,
  openmp_simd,
  reorder_sums,
  split_sums,
  reciprocals,
  no_math_errno,
  no_trapping_math,
  finite_math,
  vector_math,
  inline_across_files,
  single_precision_constants,
  remarks,
};

/// How one function was built, and how to ask its compiler for more.
class Toolchain {
 public:
  Toolchain(const profile::Function& function, const machine::Cpu& cpu);

  bool is_fortran() const { return language_ == binary::Language::fortran; }
  bool is_gcc() const { return compiler_ == binary::Compiler::gcc; }
  /// clang records no flags unless asked, and a binary without -g has none.
  bool knows_flags() const { return !flags_.empty(); }

  /// Judged from the flags, or without them from the code and the compiler's defaults.
  bool is_on(Switch option) const;
  /// The flags for those of the switches that are not on, separated by spaces.
  std::string flags_for(std::initializer_list<Switch> options) const;
  /// A flag that turns the vectorizer off, or that adds checks to every access.
  std::optional<std::string> flag_against_vectors() const;
  std::optional<std::string> flag_that_adds_checks() const;
  /// The widest vectors that the compiler uses with these flags.
  unsigned vector_bits() const;

  /// The directive that vectorizes a loop; `clause` may be empty.
  std::string simd_directive(std::string_view clause) const;
  std::string openmp_directive(std::string_view clause) const;

 private:
  bool has(std::string_view flag) const;
  std::optional<std::string_view> last_starting_with(std::string_view start) const;
  bool targets_this_cpu() const;
  int optimization_level() const;
  std::string_view spelling(Switch option) const;

  const machine::Cpu& cpu_;
  binary::Compiler compiler_ = binary::Compiler::unknown;
  binary::Language language_ = binary::Language::unknown;
  std::vector<std::string> flags_;
  bool uses_new_instructions_ = false;  // AVX or SVE.
  unsigned widest_used_bits_ = 0;
};

}  // namespace loopglass::advice
