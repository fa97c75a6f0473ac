#include "code/binary/symbol_name.h"

#include <cxxabi.h>
#include <fmt/core.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <optional>

#include "code/binary/names.h"

namespace loopglass::binary {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";
/// The demangler recurses once for each level of nesting, and a thread's stack is small.
constexpr std::size_t longest_mangled_name = 16384;

/// What gcc, clang, flang and Intel's LLVM compilers append to the function that they outline a region from.
constexpr auto region_marks = std::to_array<std::string_view>(
    {"._omp_fn.", ".omp_outlined", ".omp_task_entry", "..omp_par", ".DIR.OMP.", ".extracted"});
/// icc and ifort write L_<function>_<line><mark><number>_...
constexpr auto classic_region_marks =
    std::to_array<std::string_view>({"__par_region", "__par_loop", "__par_section", "__task"});

/// Suffixes of copies that are the same function to its author.
constexpr auto clone_suffixes =
    std::to_array<std::string_view>({"constprop", "isra", "part", "cold", "clone", "lto_priv", "localalias",
                                     "llvm", "__uniq", "specialized", "argprom", "argelim", ""});

struct Free {
  void operator()(char* text) const { std::free(text); }
};
using MallocedText = std::unique_ptr<char, Free>;

struct Region {
  std::string_view host;
  std::string_view number;
};

std::string_view first_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_of(digits), text.size()));
  return text.empty() ? "0" : text.substr(0, text.find_first_not_of(digits));
}

std::optional<Region> region_of(std::string_view symbol) {
  // A nested region repeats the mark, and the last number is its own.
  for (const std::string_view mark : region_marks)
    if (const std::size_t at = symbol.find(mark); at != npos)
      return Region{symbol.substr(0, at), first_number(symbol.substr(symbol.rfind(mark)))};
  if (!symbol.starts_with("L_")) return std::nullopt;
  for (const std::string_view mark : classic_region_marks)
    if (const std::size_t at = symbol.find(mark, 2); at != npos)
      return Region{symbol.substr(2, symbol.rfind('_', at - 1) - 2), first_number(symbol.substr(at))};
  return std::nullopt;
}

/// flang: _QMsolverFsweepPinner is `inner`, in `sweep`, in the module `solver`. Names are in lower case.
std::string flang_name(std::string_view symbol) {
  std::string name;
  for (const char letter : symbol.substr(2)) {
    const bool is_tag = letter >= 'A' && letter <= 'Z';
    if (!is_tag) name += letter;
    if (is_tag && !name.empty() && !name.ends_with(':')) name += "::";
  }
  return name;
}

std::string fortran_or_c_name(std::string_view symbol, bool is_fortran) {
  if (symbol == "MAIN__") return "main program";
  if (symbol.starts_with("_Q") && symbol.find_first_of("MFPQ", 2) == 2) return flang_name(symbol);
  if (const std::size_t mark = symbol.find("_MOD_", 2); mark != npos && symbol.starts_with("__"))
    return fmt::format("{}::{}", symbol.substr(2, mark - 2), symbol.substr(mark + 5));
  if (!symbol.ends_with('_') || symbol.starts_with('_')) return std::string(symbol);
  const std::string_view bare = symbol.substr(0, symbol.size() - 1);
  for (const std::string_view intel_mark : {"_mp_", "_IP_"})
    if (const std::size_t mark = bare.find(intel_mark); mark != npos)
      return fmt::format("{}::{}", bare.substr(0, mark), bare.substr(mark + intel_mark.size()));
  return std::string(is_fortran ? bare : symbol);
}

bool is_mangled(std::string_view symbol) {
  return symbol.starts_with("_Z") && symbol.size() <= longest_mangled_name;
}

/// "Eigen::run" for "_ZN5Eigen3runI...": what can be told of a name that cannot be demangled.
std::string leading_identifiers(std::string_view symbol) {
  std::string name;
  symbol.remove_prefix(std::min(symbol.find_first_not_of("_ZNKL"), symbol.size()));
  if (symbol.starts_with("St")) {
    name = "std";
    symbol.remove_prefix(2);
  }
  for (std::size_t length = 0;;) {
    const auto [start, error] = std::from_chars(symbol.begin(), symbol.end(), length);
    symbol = {start, symbol.end()};
    if (error != std::errc() || length > symbol.size()) return name;
    name.append(name.empty() ? "" : "::").append(symbol.substr(0, length));
    symbol.remove_prefix(length);
  }
}

ShortName plain_name(std::string_view symbol, bool is_fortran) {
  const std::string terminated(symbol);
  llvm::ItaniumPartialDemangler demangler;
  if (is_mangled(symbol) && !demangler.partialDemangle(terminated.c_str())) {
    // Thunks and the like are not functions to the demangler, and have no return type.
    const MallocedText name(demangler.isFunction() ? demangler.getFunctionName(nullptr, nullptr)
                                                   : demangler.finishDemangle(nullptr, nullptr));
    if (ShortName shortened = shorten(name ? name.get() : ""); !shortened.text.empty()) return shortened;
  }
  std::string name = symbol.starts_with("_Z") ? leading_identifiers(symbol) : "";
  if (name.empty()) name = fortran_or_c_name(symbol, is_fortran);
  return {.text = name, .home = name};
}

/// " [avx2]" for ".avx2.constprop.0": a version for one target is not the same code as another.
std::string tags_of(std::string_view suffixes) {
  std::string tags;
  while (!suffixes.empty()) {
    const std::string_view suffix = suffixes.substr(1, suffixes.find('.', 1) - 1);
    suffixes.remove_prefix(suffix.size() + 1);
    if (suffix.find_first_not_of(digits) != npos && std::ranges::count(clone_suffixes, suffix) == 0)
      tags += fmt::format(" [{}]", suffix);
  }
  return tags;
}

}  // namespace

SymbolName split_symbol(std::string_view symbol, bool is_fortran) {
  const std::optional<Region> region = region_of(symbol);
  const std::string_view host = region ? region->host : symbol;
  const std::size_t suffixes = std::min(host.find('.', 1), host.size());
  ShortName name = plain_name(host.substr(0, suffixes), is_fortran);
  std::string base = name.text;
  std::string target = tags_of(host.substr(suffixes));
  name.text += target;
  name.is_region = region.has_value();
  if (region) name.text += fmt::format("{}[OpenMP region {}]", name.text.empty() ? "" : " ", region->number);
  return {std::move(name), std::move(base), std::move(target)};
}

ShortName parse_symbol(std::string_view symbol, bool is_fortran) {
  return split_symbol(symbol, is_fortran).whole;
}

bool is_openmp_region(std::string_view symbol) { return region_of(symbol).has_value(); }

std::string demangle(std::string_view symbol) {
  std::string whole(symbol);
  if (!is_mangled(symbol)) return whole;
  MallocedText text(llvm::itaniumDemangle(symbol));
  // gcc mangles some enable_if conditions in a way that only its own demangler reads.
  if (!text) text.reset(abi::__cxa_demangle(whole.c_str(), nullptr, nullptr, nullptr));
  return text ? text.get() : whole;
}

}  // namespace loopglass::binary
