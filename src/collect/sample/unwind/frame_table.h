#pragma once

#include <map>
#include <optional>
#include <vector>

#include "collect/sample/unwind/elf_image.h"
#include "collect/sample/unwind/frame_rule.h"

namespace loopglass::sample {

/// A module's .eh_frame, of which only the index is read up front, and its .debug_frame. What is damaged
/// counts as absent.
class FrameTable {
 public:
  /// The image must outlive the table.
  explicit FrameTable(const ElfImage& image);

  std::optional<FrameRule> rule_at(LinkAddress address) const;
  /// Whether no function with an entry in the table begins after `first` and up to `last`.
  bool no_function_between(LinkAddress first, LinkAddress last) const;

 private:
  struct Entry {
    LinkAddress start;
    LinkAddress description;
  };

  struct DebugEntry {
    eh_frame::CommonEntry common;
    eh_frame::FunctionEntry function;
  };

  void read_debug_frame();
  std::optional<FrameRule> debug_rule_at(LinkAddress address) const;
  std::optional<FrameRule> exception_rule_at(LinkAddress address) const;
  void read_sorted_index(const ElfImage::Extent& header);
  void scan_section(const ElfImage::Extent& section);
  std::vector<Entry>::const_iterator first_after(LinkAddress address) const;

  const ElfImage& image_;
  std::vector<Entry> index_;  // By start.
  std::vector<std::uint8_t> debug_frame_;
  std::map<LinkAddress, DebugEntry> debug_entries_;  // By start. They point into debug_frame_.
};

}  // namespace loopglass::sample
