#include "machine/cost_model.h"

#include <algorithm>
#include <cmath>

#include "machine/opcodes.h"

namespace loopglass::machine {
namespace {

using enum Kind;

/// A measurement this close to the tables confirms them.
constexpr double measurement_noise = 0.08;

bool is_gather(Kind kind) { return kind == gather_32 || kind == gather_64; }
bool is_scatter(Kind kind) { return kind == scatter_32 || kind == scatter_64; }

CostClass load_class(const Shape& shape) {
  return {shape.in_vector_registers ? vector_load : integer_load, shape.access_bits};
}
CostClass store_class(const Shape& shape) {
  return {shape.in_vector_registers ? vector_store : integer_store, shape.access_bits};
}

bool differs(double measured, double known) { return std::abs(measured - known) > measurement_noise * known; }

/// A busy hyperthread halves the measured throughput of what is pipelined, and such units do not get slower
/// from one core to the next. Only the widest vectors vary between the models of one core.
bool may_be_slower(CostClass of) { return uses_divider(of.kind) || is_gather(of.kind) || of.bits > 256; }

}  // namespace

Shape shape_of(const isa::Instruction& instruction) {
  using isa::Operation;
  Shape shape{
      .bits = instruction.packed ? std::max(128U, unsigned{instruction.width_bits}) : scalar_bits,
      .only_moves = instruction.operation == Operation::move || instruction.operation == Operation::stack,
      .in_vector_registers = instruction.domain != isa::Domain::general,
      .zeroing = instruction.operation == Operation::zeroing,
      .atomic = instruction.operation == Operation::atomic};
  if (const auto& access = instruction.access) {
    shape.access_bits = access->size_bytes * 8U;
    shape.loads = access->loads || instruction.operation == Operation::prefetch;
    shape.stores = access->stores;
    shape.indexed = access->index != isa::no_register;
  } else if (instruction.operation == Operation::stack && !instruction.assignments().empty()) {
    shape.stores = instruction.assignments().front().constant < 0;
    shape.loads = !shape.stores;
  }
  return shape;
}

CostModel::CostModel(Architecture architecture, std::string_view cpu, const Calibration* calibration)
    : architecture_(architecture),
      tables_(architecture, cpu),
      corrections_(cpu, tables_.model_name()),
      port_names_(tables_.port_names()),
      memory_ports_(ports_of({integer_load, vector_load, integer_store, vector_store}) &
                    ~ports_of({integer_alu, vector_alu, fp_add, fp_multiply})),
      llvm_dividers_(ports_named("*Div*")),
      fp_divider_(add_port("FP divider")),
      integer_divider_(add_port("integer divider")),
      accesses_(add_port("loads and stores")),
      loads_(add_port("loads")),
      vector_loads_(add_port("FP and vector loads")),
      stores_(add_port("stores")),
      vector_stores_(add_port("FP and vector stores")),
      fused_operands_(add_port("multiply-adds and stores")),
      stalled_loads_(add_port("stalled loads")),
      lane_crossing_(add_port("lane crossing")) {
  auto& slot_cycles = corrections_[{issue}].cycles;
  slot_cycles = slot_cycles.value_or(1.0 / tables_.issue_width());
  if (calibration != nullptr && calibration->cpu == cpu) adopt(*calibration);
}

PortSet CostModel::add_port(std::string name) {
  port_names_.push_back(std::move(name));
  return PortSet{1} << (port_names_.size() - 1);
}

PortSet CostModel::ports_named(const char* pattern) const {
  PortSet ports = 0;
  for (std::size_t port = 0; port < port_names_.size(); ++port)
    if (matches(pattern, port_names_[port].c_str())) ports |= PortSet{1} << port;
  return ports;
}

std::optional<TableCost> CostModel::typical(CostClass cost_class) const {
  const auto row = tables_.row_of_opcode(typical_opcode(architecture_, cost_class));
  if (!row) return std::nullopt;
  TableCost table = tables_.cost(*row);
  if (table.uses.empty() && cost_class.kind != vector_move) return std::nullopt;
  return table;
}

PortSet CostModel::ports_of(std::initializer_list<Kind> kinds) const {
  PortSet ports = 0;
  for (const Kind kind : kinds)
    if (const auto table = typical({kind}))
      for (const PortUse& use : table->uses) ports |= use.ports;
  return ports;
}

void CostModel::adopt(const Calibration& calibration) {
  for (std::size_t kind = 0; kind < kind_count; ++kind) {
    for (const unsigned bits : class_widths) {
      const CostClass of{static_cast<Kind>(kind), bits};
      const auto found = calibration.instruction_costs.find(name_of(of));
      if (found == calibration.instruction_costs.end()) continue;
      const auto [latency, cycles] = found->second;
      Correction& correction = corrections_[of];
      const Cost known = cost(of).value_or(Cost{});
      const double known_cycles = correction.cycles.value_or(
          std::max(throughput_cycles(known.work), throughput_cycles(known.memory)));
      if (latency > 0 && differs(latency, correction.latency.value_or(known.latency)))
        correction.latency = latency;
      if (cycles > 0 && differs(cycles, known_cycles) && (cycles < known_cycles || may_be_slower(of)))
        correction.cycles = cycles;
    }
  }
}

TableCost CostModel::at_width_of_units(TableCost table, const Shape& shape) const {
  if (corrections_.vector_units() == VectorUnits::of_128_bits && shape.bits > 128)
    for (PortUse& use : table.uses) use.cycles *= 2;
  if (corrections_.vector_units() == VectorUnits::of_512_bits)
    if (const auto row = tables_.row_of_opcode(opcode_at_256_bits(table.opcode))) return tables_.cost(*row);
  return table;
}

double CostModel::slots_of(const TableCost& table, const Shape& shape) const {
  const FrontEnd& front_end = corrections_.front_end();
  if (!front_end.fuses_micro_ops) return std::max(1.0, table.micro_ops / front_end.micro_ops_per_slot);
  // With an index, a load stays fused only to an operation of two operands, which no VEX one is.
  const bool load_fuses = shape.loads && !(shape.indexed && (table.opcode[0] == 'V' || shape.stores));
  if (shape.only_moves && table.micro_ops <= 3 && shape.loads != shape.stores) return 1;
  return std::max(1.0, table.micro_ops - (load_fuses ? 1 : 0) - (shape.stores ? 1 : 0));
}

void CostModel::split_latency(const TableCost& table, const Shape& shape, Cost& cost) const {
  cost.latency = table.latency;
  if (shape.loads && architecture_ == Architecture::aarch64) {
    std::swap(cost.latency, cost.load_latency);
  } else if (shape.loads) {
    const double plain_load = typical(load_class(shape)).value_or(TableCost{}).latency;
    const bool trusts_advance = table.read_advance > 0 && !corrections_.front_end().fuses_micro_ops;
    const double operation = table.latency - (trusts_advance ? table.read_advance : plain_load);
    const bool only_loads = shape.only_moves || cost.work.empty();
    cost.latency = only_loads ? 0 : shape.stores ? 1 : std::max(1.0, operation);
    cost.load_latency = corrections_[load_class(shape)].latency.value_or(plain_load);
    if (shape.indexed) cost.load_latency += corrections_[{indexed_load}].latency.value_or(0);
  } else if (shape.stores) {
    cost.latency = 0;  // Its time is part of the forwarding to a load.
  } else if (table.read_advance > 0) {
    cost.accumulator_latency = std::max(1.0, table.latency - table.read_advance);
  }
}

void CostModel::correct_accesses(const Shape& shape, Cost& cost) const {
  const auto& access_cycles = corrections_[{access}].cycles;
  if (!access_cycles || !(shape.loads || shape.stores)) return;
  const double store_cycles = corrections_[{store_access}].cycles.value_or(*access_cycles);
  cost.memory = {{accesses_, (shape.loads ? *access_cycles : 0) + (shape.stores ? store_cycles : 0)}};
  const auto charge = [&](PortSet ports, CostClass of) {
    cost.memory.push_back({ports, corrections_[of].cycles.value_or(1)});
  };
  if (shape.loads) charge(loads_, {integer_load});
  if (shape.loads && shape.in_vector_registers) charge(vector_loads_, load_class(shape));
  if (shape.stores) charge(stores_, {integer_store});
  if (!shape.stores || !shape.in_vector_registers) return;
  charge(vector_stores_, store_class(shape));
  if (const CostClass shared{store_beside_fused, shape.access_bits}; corrections_[shared].cycles)
    charge(fused_operands_, shared);
}

/// Some tables keep the whole port busy while a division runs, and others have no divider at all.
void CostModel::move_to_divider(std::optional<double> cycles, Cost& cost) const {
  const double occupied = cycles.value_or(throughput_cycles(cost.work));
  std::erase_if(cost.work, [&](const PortUse& use) { return (use.ports & llvm_dividers_) != 0; });
  if (architecture_ == Architecture::x86_64)
    for (PortUse& use : cost.work) use.cycles = std::min(use.cycles, cost.slots);
  const bool is_integer = cost.kind == divide_i32 || cost.kind == divide_i64;
  cost.work.push_back({is_integer ? integer_divider_ : fp_divider_, occupied});
}

void CostModel::correct_operation(const Shape& shape, Cost& cost) const {
  const bool moves_lanes = is_gather(cost.kind) || is_scatter(cost.kind);
  const Correction& correction =
      corrections_[{cost.kind, moves_lanes ? std::max(128U, shape.access_bits) : shape.bits}];
  cost.slots = correction.slots.value_or(cost.slots);
  if (correction.latency && is_gather(cost.kind)) {
    cost.load_latency = *correction.latency - 1;
    cost.latency = 1;  // From the lanes that it keeps.
  } else {
    cost.latency = correction.latency.value_or(cost.latency);
  }
  if (uses_divider(cost.kind)) return move_to_divider(correction.cycles, cost);
  if (!correction.cycles) return;
  if (moves_lanes || cost.kind == atomic || cost.kind == x87_extended_load ||
      cost.kind == x87_extended_store) {
    cost.memory = {{shape.stores ? vector_stores_ : vector_loads_, *correction.cycles}};
    return;
  }
  const PortSet named = correction.ports != nullptr ? ports_named(correction.ports) : 0;
  if (named != 0) cost.work = {{named, 1}};
  const double known = throughput_cycles(cost.work);
  for (PortUse& use : cost.work) use.cycles *= *correction.cycles / known;
  if (*correction.cycles == 0) cost.work.clear();
}

Cost CostModel::cost(const std::optional<TableRow>& row, const Shape& shape) const {
  const TableCost table = row ? at_width_of_units(tables_.cost(*row), shape) : TableCost{};
  Cost cost{.kind = shape.atomic ? atomic : kind_of_opcode(architecture_, table.opcode),
            .slots = slots_of(table, shape)};
  if (shape.zeroing && architecture_ == Architecture::x86_64) return cost;  // Done by renaming.
  for (const PortUse& use : table.uses) {
    const bool for_memory =
        (shape.loads || shape.stores) && (shape.only_moves || (use.ports & ~memory_ports_) == 0);
    (for_memory ? cost.memory : cost.work).push_back(use);
  }
  cost.fuses_with_branch = matches(corrections_.front_end().fusing_opcodes, table.opcode);
  split_latency(table, shape, cost);
  correct_accesses(shape, cost);
  correct_operation(shape, cost);
  if (cost.kind == fp_fused && corrections_[{store_beside_fused}].cycles)
    cost.work.push_back({fused_operands_, throughput_cycles(cost.work)});
  if (matches(corrections_.lane_crossing_opcodes(), table.opcode)) cost.work.push_back({lane_crossing_, 1});
  if (matches(corrections_.widening_load_opcodes(), table.opcode))
    for (PortUse& use : cost.work) use.cycles /= 2;
  return cost;
}

std::optional<Cost> CostModel::cost(CostClass of) const {
  if (const auto& cycles = corrections_[of].cycles; cycles && of.kind == failed_forwarding)
    return Cost{.kind = of.kind, .memory = {{stalled_loads_, *cycles}}};
  if (!typical(of)) return std::nullopt;
  const bool loads = of.kind == integer_load || of.kind == vector_load;
  const bool stores = of.kind == integer_store || of.kind == vector_store;
  return cost(tables_.row_of_opcode(typical_opcode(architecture_, of)),
              {.bits = of.bits,
               .access_bits = loads || stores ? of.bits : 0,
               .loads = loads,
               .stores = stores,
               .only_moves = loads || stores,
               .in_vector_registers = of.kind == vector_load || of.kind == vector_store});
}

}  // namespace loopglass::machine
