// Recipes for branches and general-purpose instructions. These go by LLVM's names for opcodes, where ? stands
// for W or X, since the mnemonic that it prints for them changes with the operands.
#include "code/isa/aarch64/recipe.h"
#include "code/isa/patterns.h"

namespace loopglass::isa::aarch64 {
namespace {

using enum Operation;

constexpr Row<Control> controls[] = {
    {"B", Control::jump},
    {"Bcc BCcc CB* TBZ? TBNZ?", Control::branch},
    {"BL", Control::call},
    {"BR BRAA* BRAB*", Control::indirect_jump},
    {"BLR*", Control::indirect_call},
    {"RET* ERET*", Control::ret},
    {"BRK HLT UDF", Control::trap},
};

constexpr Row<Condition> conditions[] = {
    {"CBZ?", Condition::equal}, {"CBNZ?", Condition::not_equal}, {"CB* TBZ? TBNZ?", Condition::other}};

constexpr Row<Operation> operations[] = {
    {"NOP", nop},
    {"PRF*", prefetch},
    {"ADR ADRP", address},
    {"MOV* CNT?_XPiI RDVLI_XI", move},
    {"ADD* SUB* ADC* SBC* INC* DEC* ?QINC* ?QDEC* ABS*", add},
    {"MADD* MSUB* ?MADDL* ?MSUBL*", fused_multiply_add},
    {"?MULH*", multiply},
    {"?DIV?r", divide},
    {"SMAX* SMIN* UMAX* UMIN*", min_max},
    {"CCM*", compare},
    {"CSEL* CSINC* CSINV* CSNEG*", select},
    {"AND* ORR* ORN* EOR* EON* BIC* BFM* CLZ* CLS* CTZ* RBIT* REV* CRC*", logic},
    {"?BFM* LSL* LSR* ASR* ROR* EXTR*", shift},
};

constexpr Row<Effect> effects[] = {
    {"ADD?ri ADDS?ri SUB?ri SUBS?ri", Effect::add_immediate},
    {"ADD?rs ADDS?rs SUB?rs SUBS?rs", Effect::add_shifted},
    {"ADD?rx* ADDS?rx* SUB?rx* SUBS?rx*", Effect::add_extended},
    {"*INC?_XPiI *DEC?_XPiI UQINC?_WPiI UQDEC?_WPiI", Effect::add_lanes},
    {"ADDVL_XXI ADDPL_XXI", Effect::add_vectors},
    {"CNT?_XPiI", Effect::count_lanes},
    {"RDVLI_XI", Effect::count_vectors},
    {"MOVZ?i", Effect::move_wide},
    {"MOVN?i", Effect::move_inverted},
    {"ORR?ri", Effect::or_immediate},
    {"ORR?rs", Effect::or_shifted},
    {"AND?ri ANDS?ri", Effect::and_immediate},
    {"ANDS?rs", Effect::and_shifted},
    {"UBFM?ri", Effect::unsigned_field},
    {"SBFM?ri", Effect::signed_field},
    {"MADD?rrr MSUB?rrr", Effect::multiply_add},
    {"SMADDLrrr SMSUBLrrr", Effect::signed_long_multiply_add},
    {"UMADDLrrr UMSUBLrrr", Effect::unsigned_long_multiply_add},
    {"ADR", Effect::address},
    {"ADRP", Effect::page_address},
    {"CBZ? CBNZ?", Effect::compare_with_zero},
    {"HINT", Effect::hint},
};

/// The bits of each thing that an SVE instruction counts in a vector.
constexpr Row<unsigned> counted_bits[] = {
    {"*B_?PiI ADDVL_XXI RDVLI_XI", 8}, {"*H_?PiI", 16}, {"*W_?PiI", 32}, {"*D_?PiI ADDPL_XXI", 64}};

bool is_candidate(const Sample& sample, Operation operation) {
  return operation != control && operation != address && operation != prefetch && operation != other &&
         operation != nop && !sample.syntax.registers.empty();
}

}  // namespace

void plan_general(const Sample& sample, Recipe& recipe) {
  const std::string_view name = sample.facts.name;
  Instruction& instruction = recipe.prototype;
  instruction.control = look_up(controls, name, Control::next);
  instruction.condition = look_up(conditions, name, Condition::none);
  instruction.operation = instruction.control != Control::next ? control
                          : accesses_memory(sample)            ? move
                                                               : look_up(operations, name, other);
  if (is_candidate(sample, instruction.operation)) instruction.candidacy = Candidacy::unless_bookkeeping;
  if (!sample.syntax.registers.empty()) recipe.register_bits = sample.syntax.registers.front().element_bits;
  instruction.element_bits = recipe.register_bits;
  instruction.width_bits = recipe.register_bits;

  recipe.effect = look_up(effects, name, Effect::none);
  if (const unsigned bits = look_up(counted_bits, name, 0U)) {
    recipe.step = sample.vector_bits / bits;
    instruction.extension = Extension::sve;
  }
  if (fits(name, "*SUB* *DEC*")) recipe.step = -recipe.step;
  if (instruction.operation == divide) recipe.key_operand = 2;
  if (instruction.operation == fused_multiply_add) recipe.key_operand = 3;
  if (fits(name, "*rs *rx *rx64 ?BFM?ri")) recipe.cost_operand = 3;
  if (fits(name, "*_?PiI")) recipe.cost_operand = sample.operands.count() - 1;
  if (fits(name, "Bcc BCcc")) recipe.condition_operand = 0;
  if (instruction.operation == select) recipe.condition_operand = 3;
}

}  // namespace loopglass::isa::aarch64
