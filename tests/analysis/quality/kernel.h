#pragma once

#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "analysis/quality/quality.h"
#include "harness/scratch.h"

namespace loopglass::quality {

/// One function, assembled from text, and a made-up run of it. Instructions are named by their labels.
class Kernel {
 public:
  explicit Kernel(std::string_view assembly, Architecture architecture = Architecture::x86_64);

  /// The samples or the count of the block that holds the label.
  void sample(std::string_view label, double samples);
  void count(std::string_view label, std::uint64_t runs);
  /// Registers that are not named hold 0. The stack starts at rsp.
  void snapshot(std::string_view label,
                std::initializer_list<std::pair<std::string_view, std::uint64_t>> registers,
                std::initializer_list<std::uint64_t> stack = {}, std::uint32_t thread = 0);

  const flow::FunctionFlow& flow() const { return flow_; }
  flow::LoopId loop_at(std::string_view label) const;
  Quality quality(std::string_view label = "top") const {
    return assess_loop(subject(), loop_at(label)).quality;
  }
  observed::Observed observed(std::string_view label = "top") const {
    return *assess_loop(subject(), loop_at(label)).observed;
  }
  observed::Subject subject() const { return {flow_, *decoder_, cpu_, {samples_, counts_, snapshots_}}; }

 private:
  LinkAddress address_of(std::string_view label) const;
  flow::BlockId block_at(std::string_view label) const { return *flow_.graph.block_at(address_of(label)); }

  testing::Scratch scratch_;
  std::string tools_;
  binary::Module module_;
  std::string symbols_;
  std::unique_ptr<isa::Decoder> decoder_;
  machine::Cpu cpu_;
  flow::FunctionFlow flow_;
  std::vector<double> samples_;
  std::vector<std::uint64_t> counts_;
  std::deque<RegisterState> states_;
  std::vector<observed::Snapshot> snapshots_;
};

/// The figures of an x86 loop that runs `body` while it counts r15 down.
Quality quality_of(const std::string& body);

}  // namespace loopglass::quality
