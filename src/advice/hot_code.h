#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "advice/toolchain.h"

namespace loopglass::advice {

/// One loop, or one function's code outside loops, with all that is known of it: what every rule reads.
struct HotCode {
  HotCode(const profile::Profile& whole, const profile::Function& holder, const profile::Loop* its_loop,
          const Toolchain& built_by);

  const profile::Profile& profile;
  const profile::Function& function;
  const profile::Loop* loop;  // Null outside loops.
  const Toolchain& toolchain;
  const profile::Figures& figures;
  const quality::Quality& quality;
  const profile::Timing& timing;  // Of this code alone.
  const profile::ModuleCode& module;
  std::vector<const isa::Instruction*> path;  // The one that weighs most.

  bool is_innermost() const;
  /// The user wrote these lines, and not only the call that leads to them.
  bool is_users() const;
  /// The user's line that leads to a library's code.
  std::optional<std::string> call_site() const;
  /// The width of its vector arithmetic, or without arithmetic of its accesses; 0 if it is scalar.
  unsigned vector_bits() const;
  unsigned element_bits() const;
  dataflow::Carried carried() const;
  /// Iterations of the machine loop an entry: counted, or else estimated from the registers.
  std::optional<double> trips() const;
  /// The same in iterations of the source loop.
  std::optional<double> source_trips() const;
  /// Whether every entry runs the same number of iterations.
  bool has_fixed_trips() const;
  /// The loop around it that no other holds, or itself.
  const profile::Loop& outermost_loop() const;
  /// The functions that it calls in most iterations.
  std::vector<const profile::Callee*> regular_callees() const;
  bool has(isa::Operation operation) const;
  /// The other binary versions of its source loop.
  std::vector<const profile::Loop*> other_versions() const;

  /// The instruction's line, if that is within `source`.
  std::optional<std::uint32_t> line_within(const binary::SourceRange& source, LinkAddress address) const;
  /// " on line 12" or " on lines 12 and 14", in the user's file; empty if not known.
  std::string on_lines(std::span<const LinkAddress> addresses) const;
  std::string on_lines_of(isa::Operation operation) const;
};

}  // namespace loopglass::advice
