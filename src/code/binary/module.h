#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/address.h"
#include "support/architecture.h"
#include "support/bytes.h"

namespace loopglass::binary {

enum class FunctionKind : std::uint8_t {
  named,
  unnamed,  // Bounded by the unwind tables, or a gap between known functions.
  stub,     // A PLT entry; its symbol is that of its target, or empty if that is unknown.
};

struct Function {
  std::string symbol;  // As linked; empty if unnamed.
  FunctionKind kind = FunctionKind::named;
  LinkAddress entry;
  std::vector<AddressRange> ranges;       // The part with the entry first, then the cold parts.
  std::vector<std::string_view> aliases;  // Other symbols of the same code.
  std::string parent_symbol;  // Of the function that holds this OpenMP region, if `symbol` does not say.

  /// What it is named after.
  std::string qualified_symbol() const { return parent_symbol + symbol; }
};

/// An exception thrown by a call inside `calls` continues at `pad`.
struct LandingPad {
  AddressRange calls;
  LinkAddress pad;
};

struct ModuleOptions {
  std::filesystem::path original_path;                // Where it ran, if this is a copy.
  std::optional<std::filesystem::path> debug_folder;  // Searched first for debug files.
};

/// An ELF executable, library or object file. An object file is laid out and relocated as if it were linked.
/// Every const member is safe to call from many threads.
class Module {
 public:
  /// Throws Error, naming the file, if it is not ELF, is damaged or is for an unknown architecture.
  explicit Module(const std::filesystem::path& path, const ModuleOptions& options = {});
  ~Module();

  const std::filesystem::path& path() const;
  Architecture architecture() const;
  /// In hex; empty if it has none.
  const std::string& build_id() const;
  bool is_statically_linked() const;
  /// Whether it, or its separate debug file, has DWARF. This reads none.
  bool has_debug_info() const;

  std::optional<LinkAddress> link_address(FileOffset offset) const;
  /// The file's content from `address` to the end of its segment; empty outside them.
  Bytes bytes_at(LinkAddress address) const;
  /// The pointer stored at `address`, with the loader's relative relocations applied.
  std::optional<LinkAddress> pointer_at(LinkAddress address) const;

  /// By entry. Their ranges do not overlap, and cover all the code but padding.
  std::span<const Function> functions() const;
  const Function* function_at(LinkAddress address) const;
  std::vector<LandingPad> landing_pads(const Function& function) const;

  /// The symbol reached by calling `target`, or by calling through the GOT slot at `target`. Empty if
  /// unknown.
  std::string_view callee_symbol(LinkAddress target) const;

  struct State;
  /// For the other files of this folder.
  const State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace loopglass::binary
