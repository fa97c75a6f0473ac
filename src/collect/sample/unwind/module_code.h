#pragma once

#include <optional>
#include <unordered_map>

#include "collect/sample/unwind/frame_table.h"
#include "support/architecture.h"

namespace loopglass::sample {

/// A call instruction, as far as it can be told from the bytes before a return address.
struct Call {
  std::optional<FileOffset> target;  // Empty for a call through a pointer or a stub.
};

/// What the unwinder asks of one module. Every answer is kept, since the same few places come up all run
/// long.
class ModuleCode {
 public:
  ModuleCode(ElfImage image, Architecture architecture);
  ModuleCode(const ModuleCode&) = delete;
  ModuleCode& operator=(const ModuleCode&) = delete;

  const ElfImage& image() const { return image_; }
  const std::optional<FrameRule>& rule_at(FileOffset offset);
  const std::optional<Call>& call_before(FileOffset return_address);
  /// Whether a function that begins at `entry` can hold the instruction, for all that the unwind table says.
  bool may_reach(FileOffset entry, FileOffset instruction) const;

 private:
  std::optional<Call> find_x86_call(FileOffset return_address) const;
  std::optional<Call> find_aarch64_call(FileOffset return_address) const;

  ElfImage image_;
  FrameTable table_;
  Architecture architecture_;
  std::unordered_map<FileOffset, std::optional<FrameRule>> rules_;
  std::unordered_map<FileOffset, std::optional<Call>> calls_;
};

}  // namespace loopglass::sample
