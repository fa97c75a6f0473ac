#pragma once

#include <optional>
#include <string>
#include <vector>

#include "code/isa/instruction.h"
#include "machine/calibration.h"
#include "machine/corrections.h"
#include "machine/llvm_tables.h"

namespace loopglass::machine {

/// What the cost of an instruction depends on, besides its row in the tables.
struct Shape {
  unsigned bits = scalar_bits;  // Of its vectors.
  unsigned access_bits = 0;
  bool loads = false;
  bool stores = false;
  bool only_moves = false;
  bool in_vector_registers = false;
  bool zeroing = false;
  bool atomic = false;
  bool indexed = false;
};

Shape shape_of(const isa::Instruction& instruction);

/// Costs in three layers: LLVM's tables, our corrections, and what was measured.
class CostModel {
 public:
  CostModel(Architecture architecture, std::string_view cpu, const Calibration* calibration);

  const LlvmTables& tables() const { return tables_; }
  const Corrections& corrections() const { return corrections_; }
  const std::vector<std::string>& port_names() const { return port_names_; }
  PortSet dividers() const { return fp_divider_ | integer_divider_; }

  Cost cost(const std::optional<TableRow>& row, const Shape& shape) const;
  /// That of a typical instruction; empty if the architecture has none.
  std::optional<Cost> cost(CostClass cost_class) const;

 private:
  PortSet add_port(std::string name);
  PortSet ports_named(const char* pattern) const;
  std::optional<TableCost> typical(CostClass cost_class) const;
  PortSet ports_of(std::initializer_list<Kind> kinds) const;
  void adopt(const Calibration& calibration);

  TableCost at_width_of_units(TableCost table, const Shape& shape) const;
  double slots_of(const TableCost& table, const Shape& shape) const;
  void split_latency(const TableCost& table, const Shape& shape, Cost& cost) const;
  void correct_accesses(const Shape& shape, Cost& cost) const;
  void correct_operation(const Shape& shape, Cost& cost) const;
  void move_to_divider(std::optional<double> cycles, Cost& cost) const;

  Architecture architecture_;
  LlvmTables tables_;
  Corrections corrections_;
  std::vector<std::string> port_names_;
  PortSet memory_ports_ = 0;  // LLVM's.
  PortSet llvm_dividers_ = 0;
  // Ours. Each stands for all the units of its kind, so it takes fractions of a cycle.
  PortSet fp_divider_ = 0;
  PortSet integer_divider_ = 0;
  PortSet accesses_ = 0;
  PortSet loads_ = 0;
  PortSet vector_loads_ = 0;
  PortSet stores_ = 0;
  PortSet vector_stores_ = 0;
  PortSet fused_operands_ = 0;
  PortSet stalled_loads_ = 0;
  PortSet lane_crossing_ = 0;
};

}  // namespace loopglass::machine
