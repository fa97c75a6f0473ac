#include "code/binary/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "code/binary/demangling.h"
#include "code/binary/symbol_name.h"
#include "support/text.h"

namespace loopglass::binary {
namespace {

constexpr std::uint64_t most_probes = 512;
constexpr std::size_t most_aliases_in_a_name = 3;

std::string with_passed_lambda(const ShortName& name) {
  return name.passed_lambda.empty() ? name.text : fmt::format("{} [{}]", name.text, name.passed_lambda);
}

/// The user's lambda or function object that the outermost frame was given to run. Frames are innermost
/// first.
const Frame* passed_kernel(const std::vector<Frame>& frames, const LibraryFolders& libraries) {
  const Frame* kernel = nullptr;
  bool only_library_so_far = true;
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    const bool is_callable =
        frame->is_lambda || (only_library_so_far && frame->function.ends_with("operator()"));
    if ((!is_callable && !only_library_so_far) || libraries.contains(*frame)) continue;
    only_library_so_far = false;
    const bool is_from_outside = std::find_if(frames.rbegin(), frame, [&](const Frame& caller) {
                                   return caller.home == frame->home;
                                 }) == frame;
    // A lambda that the kernel captured, or a global one, is a helper.
    if (is_callable && is_from_outside && frame != frames.rbegin() && !frame->home.empty() &&
        (kernel == nullptr || !kernel->is_lambda))
      kernel = &*frame;
  }
  return kernel;
}

/// The name of the kernel that holds most of the function's bytes, or empty.
std::string kernel_of(const Function& function, const ShortName& name, const DebugInfo& debug,
                      const LibraryFolders& libraries) {
  const AddressRange range = function.ranges.front();
  std::map<std::string_view, std::uint64_t> bytes_by_kernel;
  const std::uint64_t step = range.size() / most_probes + 3;
  for (LinkAddress address = range.begin; address < range.end; address = address + step) {
    const std::vector<Frame> frames = debug.frames_at(address);
    if (const Frame* kernel = passed_kernel(frames, libraries)) bytes_by_kernel[kernel->function] += step;
  }
  const auto largest =
      std::ranges::max_element(bytes_by_kernel, {}, [](const auto& one) { return one.second; });
  if (largest == bytes_by_kernel.end()) return {};
  // std::sort does more than run its comparison, where a forall does nothing but run its body.
  if (name.home.starts_with("std::") && 2 * largest->second < range.size()) return {};
  return std::string(largest->first);
}

/// All but the symbols.
FunctionName choose_name(const Function& function, const DebugInfo& debug, const LibraryFolders& libraries) {
  if (function.kind == FunctionKind::stub) {
    if (function.symbol.empty()) return {fmt::format("PLT stub at {:#x}", function.entry.value)};
    const SymbolName target = split_symbol(function.symbol, false);
    return {with_passed_lambda(target.whole) + " [PLT stub]", target.base};
  }
  const std::vector<Frame> frames = debug.frames_at(function.entry);
  const std::string source_name(frames.empty() ? "" : frames.back().function);
  if (function.symbol.empty() && source_name.empty()) return {unnamed_function_name(function.entry)};
  if (function.symbol.empty() ||
      (function.symbol == "MAIN__" && !source_name.empty() && source_name != function.symbol))
    return {source_name, source_name};

  const CompileUnit* unit = debug.unit_of(function);
  const auto [name, base, target] =
      split_symbol(function.qualified_symbol(), unit != nullptr && unit->language == Language::fortran);
  const auto if_region = [is_region = name.is_region](const std::string& parent) {
    return is_region ? std::optional(parent) : std::nullopt;
  };
  const bool may_run_a_kernel =
      !frames.empty() && (!name.passed_lambda.empty() || libraries.contains(frames.back()));
  std::string kernel = may_run_a_kernel ? kernel_of(function, name, debug, libraries) : "";
  if (kernel.empty()) return {with_passed_lambda(name), base, if_region(base + target)};
  // Only the symbol tells which of a function's lambdas it is.
  if (name.passed_lambda.starts_with(kernel + " #")) kernel = name.passed_lambda;
  return {kernel, kernel, if_region(kernel)};
}

std::string note_of_aliases(std::span<const std::string> names) {
  const std::size_t shown = std::min(names.size(), most_aliases_in_a_name);
  return fmt::format(" [or {}{}]", join(names.first(shown), ", "),
                     shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
}

}  // namespace

std::string unnamed_function_name(LinkAddress entry) { return fmt::format("unnamed at {:#x}", entry.value); }

std::string short_name(std::string_view symbol) { return with_passed_lambda(parse_symbol(symbol)); }

FunctionName name_function(const Function& function, const DebugInfo& debug,
                           const LibraryFolders& libraries) {
  FunctionName name = choose_name(function, debug, libraries);
  name.symbol = demangle(function.symbol);
  return name;
}

FunctionName name_with_aliases(const Function& function, const DebugInfo& debug,
                               const LibraryFolders& libraries) {
  if (function.aliases.empty()) return name_function(function, debug, libraries);
  std::vector<FunctionName> names = {name_function(function, debug, libraries)};
  for (const std::string_view alias : function.aliases)
    names.push_back(name_function({std::string(alias), function.kind, function.entry, function.ranges}, debug,
                                  libraries));
  if (const std::vector<Frame> frames = debug.frames_at(function.entry); !frames.empty())
    std::ranges::stable_partition(
        names, [&](const FunctionName& name) { return name.text == frames.back().function; });

  // A constructor has two symbols that demangle alike, and a template's instantiations have one short name.
  std::set<std::string> symbols;
  std::set<std::string> texts;
  for (const FunctionName& name : names) {
    if (name.symbol != names.front().symbol) symbols.insert(name.symbol);
    if (name.text != names.front().text) texts.insert(name.text);
  }
  FunctionName name = std::move(names.front());
  name.folded_with.assign(symbols.begin(), symbols.end());
  if (!texts.empty()) name.text += note_of_aliases(std::vector(texts.begin(), texts.end()));
  return name;
}

}  // namespace loopglass::binary
