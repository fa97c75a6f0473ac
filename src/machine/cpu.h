#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "code/isa/instruction.h"
#include "machine/calibration.h"
#include "machine/corrections.h"
#include "machine/cost.h"
#include "support/architecture.h"

namespace loopglass::machine {

struct CpuOptions {
  unsigned vector_bits = 0;                  // A recorded SVE length; 0 takes the CPU's.
  const Calibration* calibration = nullptr;  // Corrects the costs, if it was measured on this kind of CPU.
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
  /// Whether that model was written for another core.
  bool model_is_approximate() const;
  unsigned vector_bits() const;
  unsigned cache_line_bytes() const;
  bool has(isa::Extension extension) const;

  /// The result lives as long as the Cpu.
  const Cost& cost(const isa::Instruction& instruction) const;
  /// That of a typical instruction of the class; null if the architecture has none.
  const Cost* cost(CostClass cost_class) const;
  /// Of the kinds that are not instructions: forwarding has a latency, the others take cycles.
  double latency_of(CostClass cost_class) const;
  double cycles_of(CostClass cost_class) const;
  const FrontEnd& front_end() const;
  /// By bit of a PortSet.
  const std::vector<std::string>& port_names() const;
  PortSet dividers() const;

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
