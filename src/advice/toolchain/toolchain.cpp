#include "advice/toolchain/toolchain.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "machine/targets.h"
#include "support/text.h"

namespace loopglass::advice {
namespace {

using binary::Compiler;

/// An empty spelling means that the compiler has no such flag, or needs none.
struct Spelling {
  Switch option;
  std::string_view gcc;
  std::string_view clang;
  std::string_view intel;
  bool in_fast_math = false;
};

constexpr Spelling spellings[] = {
    {Switch::optimize, "-O2", "-O2", "-O2"},
    {Switch::vectorize, "-O3", "-O3", "-O3"},
    {Switch::native_cpu, "-march=native", "-march=native", "-xHost"},
    {Switch::widest_vectors, "-mprefer-vector-width=512", "-mprefer-vector-width=512",
     "-qopt-zmm-usage=high"},
    {Switch::openmp_simd, "-fopenmp-simd", "-fopenmp-simd", "-qopenmp-simd"},
    {Switch::reorder_sums, "-ffast-math", "-ffast-math", "-fp-model=fast", true},
    {Switch::reciprocals, "-freciprocal-math", "-freciprocal-math", "-no-prec-div", true},
    {Switch::no_math_errno, "-fno-math-errno", "-fno-math-errno", "", true},
    {Switch::no_trapping_math, "-fno-trapping-math", "", "", true},
    {Switch::finite_math, "-ffinite-math-only -fno-signed-zeros", "-ffinite-math-only", "", true},
    {Switch::vector_math, "-ffast-math", "-fveclib=libmvec", "-fimf-use-svml=true"},
    {Switch::inline_across_files, "-flto", "-flto", "-ipo"},
    {Switch::single_precision_constants, "-fsingle-precision-constant", "", ""},
    {Switch::unroll, "-funroll-loops", "", ""},
    {Switch::profile_guided, "-fprofile-use", "", ""},
    {Switch::remarks, "-fsave-optimization-record", "-fsave-optimization-record",
     "-fsave-optimization-record"},
};

constexpr std::array against_vectors = {"-fno-tree-vectorize", "-fno-tree-loop-vectorize", "-fno-vectorize",
                                        "-no-vec"};
constexpr std::array adding_checks = {
    "-fcheck=", "-fbounds-check", "-fsanitize=", "-fprofile-arcs", "-check", "-ftrapv"};

bool is_intel(Compiler compiler) {
  return compiler == Compiler::intel_llvm || compiler == Compiler::intel_classic;
}

const Spelling& row_of(Switch option) { return *std::ranges::find(spellings, option, &Spelling::option); }

}  // namespace

Toolchain::Toolchain(std::shared_ptr<const binary::CompileUnit> unit, std::span<const isa::Instruction> code,
                     const machine::Cpu& cpu)
    : cpu_(&cpu), unit_(unit ? std::move(unit) : std::make_shared<binary::CompileUnit>()) {
  for (const isa::Instruction& instruction : code) {
    uses_new_instructions_ |= instruction.extension >= isa::Extension::avx;
    if (instruction.packed) widest_used_bits_ = std::max<unsigned>(widest_used_bits_, instruction.width_bits);
  }
}

bool Toolchain::has(std::string_view flag) const {
  return std::ranges::find(unit_->flags, flag) != unit_->flags.end();
}

std::optional<std::string_view> Toolchain::last_starting_with(std::string_view start) const {
  const auto found = std::find_if(unit_->flags.rbegin(), unit_->flags.rend(),
                                  [&](const std::string& flag) { return flag.starts_with(start); });
  return found == unit_->flags.rend() ? std::nullopt : std::optional<std::string_view>(*found);
}

int Toolchain::optimization_level() const {
  const std::optional<std::string_view> flag = last_starting_with("-O");
  if (!flag) return knows_flags() && !is_intel(unit_->compiler) ? 0 : 2;
  if (*flag == "-O0" || *flag == "-Og") return 0;
  if (*flag == "-O" || *flag == "-O1" || *flag == "-Os" || *flag == "-Oz") return 1;
  return *flag == "-O2" ? 2 : 3;
}

bool Toolchain::targets_this_cpu() const {
  using isa::Extension;
  constexpr std::array newest_first = {Extension::sve, Extension::avx512, Extension::avx2, Extension::avx};
  const auto* newest = std::ranges::find_if(newest_first, [&](Extension one) { return cpu_->has(one); });
  // gcc spells -march=native out as the nearest CPU that it knows, and the extensions beyond that.
  if (newest == newest_first.end() || has("-xHost") || has("-xhost") || has("-mavx512f")) return true;
  std::optional<std::string_view> flag = last_starting_with("-mcpu=");
  if (!flag) flag = last_starting_with("-march=");
  if (!flag) return uses_new_instructions_;
  const std::optional<Extension> targeted =
      machine::vector_extension_of_target(cpu_->architecture(), flag->substr(flag->find('=') + 1));
  // A name that LLVM does not know is "native", or a newer CPU's.
  return targeted.value_or(*newest) >= *newest ||
         (uses_new_instructions_ && cpu_->vector_bits() <= 256 && has("-mfma"));
}

std::string_view Toolchain::spelling(Switch option) const {
  const Spelling& row = row_of(option);
  if (option == Switch::native_cpu && cpu_->architecture() == Architecture::aarch64) return "-mcpu=native";
  if (option == Switch::native_cpu && is_intel(unit_->compiler) && cpu_->name().starts_with("znver"))
    return "-march=core-avx2";
  return is_intel(unit_->compiler) ? row.intel : unit_->compiler == Compiler::clang ? row.clang : row.gcc;
}

bool Toolchain::is_on(Switch option) const {
  const bool fast_math =
      has("-ffast-math") || has("-Ofast") || (is_intel(unit_->compiler) && !last_starting_with("-fp-model"));
  switch (option) {
    case Switch::optimize: return optimization_level() > 0;
    case Switch::vectorize:
      // At -O2, gcc vectorizes only loops that need no remainder and no checks.
      return optimization_level() >= (is_gcc() && !has("-ftree-vectorize") ? 3 : 2);
    case Switch::native_cpu: return targets_this_cpu();
    case Switch::widest_vectors:
      if (cpu_->architecture() != Architecture::x86_64 || cpu_->vector_bits() < 512 ||
          widest_used_bits_ >= 512)
        return true;
      break;
    case Switch::openmp_simd:
      if (last_starting_with("-fopenmp") || last_starting_with("-qopenmp") || has("-fiopenmp")) return true;
      break;
    case Switch::reorder_sums:
      if (has("-fassociative-math") || has("-funsafe-math-optimizations")) return true;
      break;
    case Switch::no_math_errno:
      if (is_fortran()) return true;
      break;
    case Switch::vector_math:
      if (is_intel(unit_->compiler) || (is_gcc() && fast_math)) return true;
      break;
    default: break;
  }
  const std::string_view flags = spelling(option);
  return flags.empty() || has(flags.substr(0, flags.find(' '))) || (row_of(option).in_fast_math && fast_math);
}

Flags Toolchain::flags_of(Switch option) const {
  Flags flags;
  for (std::string& word : loopglass::words_of(spelling(option))) flags.push_back({option, std::move(word)});
  return flags;
}

Flags Toolchain::flags_for(std::initializer_list<Switch> options) const {
  Flags flags;
  for (const Switch option : options) {
    if (!is_on(option)) add_missing(flags, flags_of(option));
  }
  return flags;
}

std::optional<std::string> Toolchain::flag_against_vectors() const {
  const auto found = std::ranges::find_first_of(unit_->flags, against_vectors);
  return found == unit_->flags.end() ? std::nullopt : std::optional(*found);
}

std::optional<std::string> Toolchain::flag_that_adds_checks() const {
  for (const char* start : adding_checks) {
    if (const auto flag = last_starting_with(start)) return std::string(*flag);
  }
  return std::nullopt;
}

unsigned Toolchain::vector_bits() const {
  if (!is_on(Switch::native_cpu)) return uses_new_instructions_ ? std::min(256U, cpu_->vector_bits()) : 128;
  return is_on(Switch::widest_vectors) ? cpu_->vector_bits() : 256;
}

std::string Toolchain::simd_directive(std::string_view clause) const {
  return fmt::format("{} simd{}{}", is_fortran() ? "!$omp" : "#pragma omp", clause.empty() ? "" : " ",
                     clause);
}

std::string Toolchain::parallel_directive() const {
  return is_fortran() ? "!$omp parallel do" : "#pragma omp parallel for";
}

}  // namespace loopglass::advice
