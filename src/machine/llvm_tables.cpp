#include "machine/llvm_tables.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "code/isa/disassembler.h"
#include "support/error.h"

namespace loopglass::machine {
namespace {

/// Several CPUs share one model, which LLVM does not name. These are the CPUs that models were written for.
constexpr std::array model_names{
    "sandybridge",    "haswell",     "broadwell",   "skylake",     "skylake-avx512", "icelake-server",
    "sapphirerapids", "alderlake",   "lunarlake",   "silvermont",  "bonnell",        "bdver2",
    "btver2",         "znver1",      "znver2",      "znver3",      "znver4",         "neoverse-n1",
    "neoverse-n2",    "neoverse-n3", "neoverse-v1", "neoverse-v2", "neoverse-v3",    "a64fx",
    "cortex-a53",     "cortex-a55",  "cortex-a57",  "cortex-a510", "cyclone",        "ampere1"};

/// The rest of a PortSet is left for the units that the corrections add.
constexpr std::size_t most_ports = 52;

[[noreturn]] void reject_name(Architecture architecture, std::string_view name,
                              const llvm::MCSubtargetInfo& any) {
  std::string known;
  for (const auto& cpu : any.getAllProcessorDescriptions()) {
    const bool is_alias = std::string_view(cpu.Key).find('_') != std::string_view::npos;
    if (cpu.SchedModel->hasInstrSchedModel() && !is_alias)
      known += fmt::format("{}{}", known.empty() ? "" : ", ", cpu.Key);
  }
  fail("'{}' is not a known {} CPU. Choose one of: {}.", name, name_of(architecture), known);
}

/// Each name starts with that of the model: "SKXPort0", "V2UnitL".
void drop_common_prefix(std::vector<std::string>& names) {
  if (names.size() < 2) return;
  const auto [first, last] = std::ranges::minmax(names);
  const auto length = static_cast<std::size_t>(std::ranges::mismatch(first, last).in1 - first.begin());
  const std::size_t before_port = first.substr(0, length).find("Port");
  for (std::string& name : names) name.erase(0, std::min({length, before_port, name.size() - 1}));
}

}  // namespace

struct LlvmTables::State {
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> assembly;
  std::unique_ptr<llvm::MCInstrInfo> instructions;
  std::unique_ptr<llvm::MCSubtargetInfo> any_cpu;  // Decodes instructions that this CPU lacks too.
  std::unique_ptr<llvm::MCSubtargetInfo> cpu;
  std::unique_ptr<llvm::MCContext> context;
  std::unique_ptr<llvm::MCDisassembler> disassembler;
  std::string model_name;
  std::set<std::string_view> features;
  std::vector<std::string> port_names;
  std::vector<PortSet> resource_ports;  // By LLVM's resource: a unit, several equal units, or a group.
  llvm::DenseMap<llvm::StringRef, unsigned> opcodes;

  const llvm::MCSchedModel& model() const { return cpu->getSchedModel(); }
  void name_model();
  void number_ports();
  TableRow row_of(const llvm::MCInst& instruction) const;
  std::vector<PortUse> uses_of(const llvm::MCSchedClassDesc& row) const;
};

void LlvmTables::State::name_model() {
  const auto* found = std::ranges::find_if(model_names, [&](const char* name) {
    return cpu->isCPUStringValid(name) && &cpu->getSchedModelForCPU(name) == &model();
  });
  model_name = found == model_names.end() ? cpu->getCPU().str() : *found;
}

void LlvmTables::State::number_ports() {
  resource_ports.resize(model().getNumProcResourceKinds());
  for (unsigned id = 1; id < resource_ports.size(); ++id) {
    const llvm::MCProcResourceDesc& resource = *model().getProcResource(id);
    if (resource.SubUnitsIdxBegin != nullptr) continue;
    for (unsigned unit = 0; unit < resource.NumUnits && port_names.size() < most_ports; ++unit) {
      resource_ports[id] |= PortSet{1} << port_names.size();
      port_names.push_back(resource.NumUnits == 1 ? resource.Name
                                                  : fmt::format("{}.{}", resource.Name, unit));
    }
  }
  for (unsigned id = 1; id < resource_ports.size(); ++id) {
    const llvm::MCProcResourceDesc& group = *model().getProcResource(id);
    if (group.SubUnitsIdxBegin == nullptr) continue;
    for (const unsigned member : std::span(group.SubUnitsIdxBegin, group.NumUnits))
      resource_ports[id] |= resource_ports[member];
  }
  drop_common_prefix(port_names);
}

TableRow LlvmTables::State::row_of(const llvm::MCInst& instruction) const {
  TableRow row{instruction.getOpcode(), instructions->get(instruction.getOpcode()).getSchedClass()};
  while (row.scheduling_class != 0 && model().getSchedClassDesc(row.scheduling_class)->isVariant()) {
    row.depends_on_operands = true;
    row.scheduling_class = cpu->resolveVariantSchedClass(row.scheduling_class, &instruction,
                                                         instructions.get(), model().getProcessorID());
  }
  return row;
}

/// LLVM also charges a port's cycles to every group that holds the port. This takes them out again.
std::vector<PortUse> LlvmTables::State::uses_of(const llvm::MCSchedClassDesc& row) const {
  std::vector<PortUse> charged;
  for (const auto& entry : std::span(cpu->getWriteProcResBegin(&row), row.NumWriteProcResEntries))
    charged.push_back(
        {resource_ports[entry.ProcResourceIdx], 1.0 * (entry.ReleaseAtCycle - entry.AcquireAtCycle)});
  std::ranges::stable_sort(charged, {}, [](const PortUse& use) { return std::popcount(use.ports); });
  std::vector<PortUse> uses;
  for (PortUse use : charged) {
    for (const PortUse& inner : uses)
      if ((inner.ports & ~use.ports) == 0) use.cycles -= inner.cycles;
    if (use.cycles > 0 && use.ports != 0) uses.push_back(use);
  }
  return uses;
}

LlvmTables::LlvmTables(Architecture architecture, std::string_view cpu) : state_(std::make_unique<State>()) {
  const bool is_x86 = architecture == Architecture::x86_64;
  const llvm::Triple triple(is_x86 ? "x86_64-linux-gnu" : "aarch64-linux-gnu");
  isa::register_llvm_targets();
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr) fail("LLVM cannot model {}: {}.", name_of(architecture), problem);

  State& state = *state_;
  const char* plain_cpu = is_x86 ? "x86-64" : "cortex-a57";
  state.any_cpu.reset(target->createMCSubtargetInfo(triple, plain_cpu, is_x86 ? "" : "+all"));
  if (!state.any_cpu->isCPUStringValid(cpu)) reject_name(architecture, cpu, *state.any_cpu);
  state.cpu.reset(target->createMCSubtargetInfo(triple, cpu, ""));
  for (const auto& feature : state.cpu->getEnabledProcessorFeatures()) state.features.insert(feature.Key);
  if (!state.model().hasInstrSchedModel())
    state.cpu.reset(target->createMCSubtargetInfo(triple, plain_cpu, ""));

  state.registers.reset(target->createMCRegInfo(triple));
  state.assembly.reset(target->createMCAsmInfo(*state.registers, triple, llvm::MCTargetOptions{}));
  state.instructions.reset(target->createMCInstrInfo());
  state.context = std::make_unique<llvm::MCContext>(triple, state.assembly.get(), state.registers.get(),
                                                    state.any_cpu.get());
  state.disassembler.reset(target->createMCDisassembler(*state.any_cpu, *state.context));
  state.opcodes.reserve(state.instructions->getNumOpcodes());
  for (unsigned opcode = 0; opcode < state.instructions->getNumOpcodes(); ++opcode)
    state.opcodes.try_emplace(state.instructions->getName(opcode), opcode);
  state.name_model();
  state.number_ports();
}

LlvmTables::~LlvmTables() = default;

const std::string& LlvmTables::model_name() const { return state_->model_name; }
bool LlvmTables::has_feature(std::string_view feature) const { return state_->features.contains(feature); }
unsigned LlvmTables::issue_width() const { return state_->model().IssueWidth; }
const std::vector<std::string>& LlvmTables::port_names() const { return state_->port_names; }

std::optional<TableRow> LlvmTables::row_of_bytes(Bytes bytes) const {
  // LLVM returns a lock prefix as an instruction of its own: the last one in the bytes is the real one.
  for (std::uint64_t size = 0; !bytes.empty(); bytes = bytes.subspan(size)) {
    llvm::MCInst instruction;
    const auto status = state_->disassembler->getInstruction(instruction, size, {bytes.data(), bytes.size()},
                                                             0, llvm::nulls());
    if (status == llvm::MCDisassembler::Fail || size == 0) break;
    if (size >= bytes.size()) return state_->row_of(instruction);
  }
  return std::nullopt;
}

std::optional<TableRow> LlvmTables::row_of_opcode(std::string_view opcode) const {
  const auto found = state_->opcodes.find(opcode);
  if (found == state_->opcodes.end()) return std::nullopt;
  llvm::MCInst instruction;
  instruction.setOpcode(found->second);
  // Distinct registers, so that it is not taken for a zeroing idiom.
  for (const llvm::MCOperandInfo& operand : state_->instructions->get(found->second).operands())
    instruction.addOperand(operand.RegClass < 0
                               ? llvm::MCOperand::createImm(0)
                               : llvm::MCOperand::createReg(instruction.getNumOperands() + 1));
  return state_->row_of(instruction);
}

TableCost LlvmTables::cost(TableRow row) const {
  // LLVM keeps these names in one table, each with its terminator.
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  TableCost cost{.opcode = state_->instructions->getName(row.opcode).data()};
  const llvm::MCSchedClassDesc& entry = *state_->model().getSchedClassDesc(row.scheduling_class);
  if (row.scheduling_class == 0 || !entry.isValid()) return cost;
  cost.micro_ops = entry.NumMicroOps;
  cost.latency = std::max(0, llvm::MCSchedModel::computeInstrLatency(*state_->cpu, entry));
  for (const auto& advance : state_->cpu->getReadAdvanceEntries(entry))
    cost.read_advance = std::max(cost.read_advance, 1.0 * advance.Cycles);
  cost.uses = state_->uses_of(entry);
  return cost;
}

}  // namespace loopglass::machine
