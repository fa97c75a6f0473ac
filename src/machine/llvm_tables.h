#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "machine/cost.h"
#include "support/architecture.h"
#include "support/bytes.h"

namespace loopglass::machine {

/// One row of LLVM's scheduling tables.
struct TableRow {
  unsigned opcode = 0;
  unsigned scheduling_class = 0;
  bool depends_on_operands = false;  // Other registers or constants may choose another row.
};

/// What a row says, uncorrected.
struct TableCost {
  const char* opcode = "";  // LLVM's name: "VADDPDYrm".
  double micro_ops = 1;
  double latency = 1;       // With the load, if it has one.
  double read_advance = 0;  // How much later than the others some operand is needed.
  std::vector<PortUse> uses;
};

/// LLVM's scheduling model of one CPU. Safe to use from many threads.
class LlvmTables {
 public:
  /// Throws Error, listing the known names, for any other.
  LlvmTables(Architecture architecture, std::string_view cpu);
  ~LlvmTables();

  const std::string& model_name() const;
  bool has_feature(std::string_view feature) const;
  unsigned issue_width() const;
  /// By bit of a PortSet.
  const std::vector<std::string>& port_names() const;

  std::optional<TableRow> row_of_bytes(Bytes bytes) const;
  std::optional<TableRow> row_of_opcode(std::string_view opcode) const;
  /// An instruction that the model lacks is given one micro-op, one cycle and no port.
  TableCost cost(TableRow row) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace loopglass::machine
