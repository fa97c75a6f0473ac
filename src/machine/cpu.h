#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "isa/instruction.h"
#include "machine/calibration.h"
#include "support/architecture.h"

namespace loopglass::machine {

struct CpuOptions {
  unsigned vector_bits = 0;                  // A recorded SVE length; 0 takes the CPU's.
  const Calibration* calibration = nullptr;  // Corrects the costs with measured ones.
};

/// What one kind of CPU can do. Safe to use from many threads.
class Cpu {
 public:
  /// Takes LLVM's names. Throws Error, listing the known ones, for any other.
  Cpu(Architecture architecture, std::string_view name, const CpuOptions& options = {});
  ~Cpu();

  Architecture architecture() const;
  const std::string& name() const;
  /// The scheduling model really used: "znver4" for "znver5".
  const std::string& model_name() const;
  unsigned vector_bits() const;
  unsigned cache_line_bytes() const;
  bool has(isa::Extension extension) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Always a name that Cpu accepts: an unknown CPU gets the closest model by its features.
std::string host_cpu_name();
/// The same, from an entry of another machine's /proc/cpuinfo.
std::string cpu_name_from_cpuinfo(Architecture architecture, std::string_view cpuinfo);
/// The host's CPU for its own architecture, and a common server CPU for another.
std::string default_cpu_name(Architecture architecture);

}  // namespace loopglass::machine
