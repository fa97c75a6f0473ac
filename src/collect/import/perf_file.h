#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "collect/sample/perf_records.h"

namespace loopglass::import {

struct PerfEvent {
  std::string name;
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  std::uint64_t period = 0;  // One of this and the frequency is 0.
  std::uint64_t frequency_hz = 0;
  bool excludes_kernel = false;
  sample::PerfLayout layout;
};

/// What perf noted of the run. Any of it may be missing.
struct PerfFacts {
  std::string host_name;
  std::string kernel;
  std::string architecture;
  std::string cpu_description;
  std::string cpu_id;
  std::uint32_t online_cpus = 0;
  std::vector<std::string> command_line;         // perf's own.
  std::map<std::string, std::string> build_ids;  // By path, in hex.
};

/// The container of a perf.data file, in its seekable or its piped form, compressed or not.
class PerfFile {
 public:
  /// `bytes` must outlive it. Throws Error if they are not perf.data, or describe no event.
  /// `perf record --threads` makes a folder: its file `data` is `bytes`, and the others are `parts`.
  PerfFile(Bytes bytes, std::string name, std::vector<Bytes> parts = {});

  const std::vector<PerfEvent>& events() const { return events_; }
  const PerfFacts& facts() const { return facts_; }
  Architecture architecture() const { return events_.front().layout.architecture; }

  /// Takes an observation and the index of its event.
  using Visitor = std::function<void(sample::Observation&, std::size_t)>;
  /// In time order. Returns a sentence if the file ends early or is damaged; all before that is visited.
  std::optional<std::string> for_each_observation(const Visitor& visit) const;

 private:
  void read_seekable_header(ByteReader& header);
  void read_piped_header();
  void add_event(Bytes attributes, ByteReader ids);
  void read_feature(std::uint64_t feature, ByteReader content);
  std::size_t event_of(Bytes record) const;

  Bytes bytes_;
  std::string name_;
  std::vector<Bytes> parts_;
  Bytes data_;
  bool is_finished_ = true;
  std::vector<PerfEvent> events_;
  std::unordered_map<std::uint64_t, std::size_t> event_by_id_;
  PerfFacts facts_;
};

}  // namespace loopglass::import
