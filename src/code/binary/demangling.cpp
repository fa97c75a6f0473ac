#include "code/binary/demangling.h"

#include <cxxabi.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/ItaniumDemangle.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "code/binary/isolation.h"
#include "support/error.h"

namespace loopglass::binary {
namespace {

/// The demangler recurses once for each level of nesting, and a thread's stack is small.
constexpr std::size_t longest_mangled_name = 16384;
constexpr std::size_t longest_demangled_name = 100'000;

struct Free {
  void operator()(char* text) const { std::free(text); }
};
using MallocedText = std::unique_ptr<char, Free>;

/// Stops printing at the limit. It counts nodes too, since an empty parameter pack prints nothing.
class BoundedOutput final : public llvm::itanium_demangle::OutputBuffer {
 public:
  void printLeft(const llvm::itanium_demangle::Node& node) override {
    ++nodes_;
    if (!is_full()) OutputBuffer::printLeft(node);
  }
  void printRight(const llvm::itanium_demangle::Node& node) override {
    if (!is_full()) OutputBuffer::printRight(node);
  }
  bool is_full() const { return std::max(nodes_, getCurrentPosition()) > longest_demangled_name; }

 private:
  std::size_t nodes_ = 0;
};

bool is_mangled(std::string_view symbol) {
  return symbol.starts_with("_Z") && symbol.size() <= longest_mangled_name;
}

/// Empty past the limit.
std::string whole_name(const llvm::ItaniumPartialDemangler& parsed) {
  BoundedOutput output;
  const MallocedText text(parsed.finishDemangle(&output));
  return text && !output.is_full() ? text.get() : "";
}

/// gcc mangles some enable_if conditions in a way that only its own demangler reads. That one cannot be
/// stopped, so it gets a process of its own if there may be many substitutions, each of which ends in "_".
std::string whole_name_by_gcc(const std::string& symbol) {
  constexpr int most_harmless_substitutions = 20;
  const auto run = [&]() -> std::string {
    const MallocedText text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr));
    return text && std::string_view(text.get()).size() <= longest_demangled_name ? text.get() : "";
  };
  if (std::ranges::count(symbol, '_') <= most_harmless_substitutions) return run();
  try {
    const Buffer text =
        run_isolated([&](ByteWriter& writer) { writer.append(bytes_of(run())); }, std::chrono::seconds(1));
    return std::string(text_of(text));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::string demangle(std::string_view symbol) {
  std::string mangled(symbol);
  if (!is_mangled(symbol)) return mangled;
  llvm::ItaniumPartialDemangler demangler;
  const bool is_unreadable = demangler.partialDemangle(mangled.c_str());
  std::string text = is_unreadable ? whole_name_by_gcc(mangled) : whole_name(demangler);
  return text.empty() ? mangled : text;
}

std::string demangled_function_name(std::string_view symbol) {
  if (!is_mangled(symbol)) return {};
  const std::string mangled(symbol);
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str())) return {};
  std::string whole = whole_name(demangler);
  // Thunks and the like are not functions to the demangler, and have no return type.
  if (whole.empty() || !demangler.isFunction()) return whole;
  const MallocedText name(demangler.getFunctionName(nullptr, nullptr));
  return name ? name.get() : "";
}

}  // namespace loopglass::binary
