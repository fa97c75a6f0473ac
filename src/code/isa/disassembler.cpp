#include "code/isa/disassembler.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "support/error.h"

namespace loopglass::isa {
namespace {

const llvm::Target& find_target(const llvm::Triple& triple) {
  register_llvm_targets();
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr) fail("LLVM cannot decode {}: {}.", triple.str(), problem);
  return *target;
}

/// LLVM's disassembler and printer keep state, so each thread has its own.
struct Toolkit {
  Toolkit(const char* triple_name, const char* features)
      : triple(triple_name),
        target(find_target(triple)),
        registers(target.createMCRegInfo(triple)),
        syntax(target.createMCAsmInfo(*registers, triple, llvm::MCTargetOptions())),
        subtarget(target.createMCSubtargetInfo(triple, "", features)),
        opcodes(target.createMCInstrInfo()),
        analysis(target.createMCInstrAnalysis(opcodes.get())),
        context(triple, syntax.get(), registers.get(), subtarget.get()),
        disassembler(target.createMCDisassembler(*subtarget, context)),
        printer(new_printer()),
        literal_printer(new_printer()) {
    literal_printer->applyTargetSpecificCLOption("no-aliases");
  }

  std::unique_ptr<llvm::MCInstPrinter> new_printer() const {
    std::unique_ptr<llvm::MCInstPrinter> made(
        target.createMCInstPrinter(triple, 0, *syntax, *opcodes, *registers));
    made->setPrintImmHex(true);
    made->setPrintBranchImmAsAddress(true);
    return made;
  }

  /// Returns the length, or 0 if there is no instruction.
  std::size_t read(Bytes bytes, llvm::MCInst& instruction) const {
    if (bytes.empty()) return 0;
    std::uint64_t size = 0;
    const auto status =
        disassembler->getInstruction(instruction, size, {bytes.data(), bytes.size()}, 0, llvm::nulls());
    return status == llvm::MCDisassembler::Fail || size > bytes.size() ? 0 : size;
  }

  llvm::Triple triple;
  const llvm::Target& target;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCInstrInfo> opcodes;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCDisassembler> disassembler;
  std::unique_ptr<llvm::MCInstPrinter> printer;
  std::unique_ptr<llvm::MCInstPrinter> literal_printer;
};

const Toolkit& toolkit(Architecture architecture) {
  if (architecture == Architecture::x86_64) {
    thread_local const Toolkit x86("x86_64-linux-gnu", "");
    return x86;
  }
  thread_local const Toolkit aarch64("aarch64-linux-gnu", "+all");
  return aarch64;
}

Control control_of(const llvm::MCInstrDesc& opcode, bool has_target) {
  if (opcode.isReturn()) return Control::ret;
  if (opcode.isCall()) return has_target ? Control::call : Control::indirect_call;
  if (!opcode.isBranch()) return Control::next;
  if (!has_target) return Control::indirect_jump;
  return opcode.isBarrier() ? Control::jump : Control::branch;
}

/// Drops LLVM's comment, and leaves single spaces between the words.
std::string tidied(std::string_view printed) {
  std::string text;
  for (const char letter : printed.substr(0, std::min(printed.find("# "), printed.find("//")))) {
    if (letter != ' ' && letter != '\t' && letter != '\n')
      text += letter;
    else if (!text.empty() && text.back() != ' ')
      text += ' ';
  }
  if (text.ends_with(' ')) text.pop_back();
  return text;
}

}  // namespace

void register_llvm_targets() {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
  });
}

std::optional<RawInstruction> disassemble(Architecture architecture, Bytes bytes) {
  llvm::MCInst instruction;
  RawInstruction raw;
  raw.size_bytes = toolkit(architecture).read(bytes, instruction);
  if (raw.size_bytes == 0) return std::nullopt;
  raw.opcode = instruction.getOpcode();
  raw.operand_count = std::min<std::size_t>(instruction.size(), raw.operands.size());
  for (unsigned i = 0; i < raw.operand_count; ++i) {
    const llvm::MCOperand& operand = instruction.getOperand(i);
    if (operand.isReg()) raw.operands[i] = {operand.getReg().id(), true};
    if (operand.isImm()) raw.operands[i] = {operand.getImm(), false};
  }
  return raw;
}

std::optional<Instruction> decode_outline(Architecture architecture, Bytes bytes, LinkAddress address) {
  const Toolkit& tools = toolkit(architecture);
  llvm::MCInst decoded;
  const std::size_t size = tools.read(bytes, decoded);
  if (size == 0) return std::nullopt;
  const llvm::MCInstrDesc& opcode = tools.opcodes->get(decoded.getOpcode());
  if (tools.opcodes->getName(decoded.getOpcode()).ends_with("_PREFIX")) return std::nullopt;
  Instruction instruction{.address = address, .bytes = bytes.first(size), .form = decoded.getOpcode()};
  const bool has_target =
      (opcode.isBranch() || opcode.isCall()) &&
      tools.analysis->evaluateBranch(decoded, address.value, size, instruction.target.value);
  instruction.control = control_of(opcode, has_target);
  return instruction;
}

std::string assembly_text(Architecture architecture, Bytes bytes, LinkAddress address, bool aliases) {
  const Toolkit& tools = toolkit(architecture);
  std::string text;
  // LLVM gives a prefix such as `lock` as an instruction of its own.
  while (!bytes.empty()) {
    llvm::MCInst decoded;
    const std::size_t size = tools.read(bytes, decoded);
    if (size == 0) return "";
    // Branches count from the next instruction on x86, and from their own on AArch64.
    const LinkAddress origin = architecture == Architecture::x86_64 ? address + size : address;
    llvm::raw_string_ostream stream(text);
    (aliases ? tools.printer : tools.literal_printer)
        ->printInst(&decoded, origin.value, "", *tools.subtarget, stream);
    bytes = bytes.subspan(size);
    address = address + size;
  }
  return tidied(text);
}

unsigned opcode_count(Architecture architecture) { return toolkit(architecture).opcodes->getNumOpcodes(); }

OpcodeFacts opcode_facts(Architecture architecture, unsigned opcode) {
  const llvm::MCInstrInfo& opcodes = *toolkit(architecture).opcodes;
  const llvm::MCInstrDesc& description = opcodes.get(opcode);
  OpcodeFacts facts{.name = opcodes.getName(opcode), .defined_operands = description.getNumDefs()};
  for (const unsigned reg : description.implicit_uses()) facts.implicit_reads.push_back(reg);
  for (const unsigned reg : description.implicit_defs()) facts.implicit_writes.push_back(reg);
  return facts;
}

std::vector<std::string_view> raw_register_names(Architecture architecture) {
  const llvm::MCRegisterInfo& registers = *toolkit(architecture).registers;
  std::vector<std::string_view> names(registers.getNumRegs());
  for (unsigned reg = 0; reg < names.size(); ++reg) names[reg] = registers.getName(reg);
  return names;
}

}  // namespace loopglass::isa
