#pragma once

#include <string>
#include <string_view>

namespace loopglass::binary {

struct ShortName {
  std::string text;  // "lambda in sweep", "sweep [OpenMP region 2]"
  std::string home;  // "sweep" for both; empty for a lambda outside any function.
  bool is_lambda = false;
  bool is_region = false;
  std::string passed_lambda;  // "lambda in main", for a template instantiated with another function's lambda.
};

/// The parts of a symbol's short name, of which `whole.text` is made: "sweep" " [avx2]" " [OpenMP region 2]".
struct SymbolName {
  ShortName whole;
  std::string base;    // "sweep"
  std::string target;  // " [avx2]"
};

/// Shortens a qualified C++ name, spelled as LLVM's demangler does, without its return type.
ShortName shorten(std::string_view qualified);

/// gfortran puts the code of a procedure with ENTRY statements into a function of its own: "sweep" for
/// "master.0.sweep".
std::string_view without_entry_prefix(std::string_view name);

/// `is_fortran` tells that a final underscore is the compiler's.
SymbolName split_symbol(std::string_view symbol, bool is_fortran);
ShortName parse_symbol(std::string_view symbol, bool is_fortran = false);

}  // namespace loopglass::binary
