// Loads and stores: their size, their address, and what they do to their base register.
#include <algorithm>

#include "code/isa/aarch64/recipe.h"
#include "code/isa/patterns.h"
#include "code/isa/semantics.h"

namespace loopglass::isa::aarch64 {
namespace {

constexpr std::string_view pair_mnemonics = "ldp* stp ldnp stnp ld*xp st*xp casp* swpp* ldiapp stilp";
constexpr std::string_view atomic_mnemonics = "cas* swp* ldadd* ldclr* ldeor* ldset* ld?max* ld?min* ldfadd*";

constexpr Row<Addressing> addressings[] = {
    {"LDR?l LDRSWl", Addressing::literal},
    {"*roW *roX", Addressing::extended_index},
    {"*pre *writeback", Addressing::pre_index},
    {"*post *_POST", Addressing::post_index},
};

constexpr Row<unsigned> narrow_bits[] = {{"ldrab", 0}, {"*b", 8}, {"*h", 16}, {"*sw", 32}};
constexpr Row<unsigned> replicated_bits[] = {{"ld1rq?", 128}, {"ld1ro?", 256}};

/// The register that holds the data: a store-exclusive names its status first, and SVE its predicate last.
const Shape& data_shape(const Syntax& syntax) {
  return syntax.registers.front().bank == Bank::general ? syntax.registers.back() : syntax.registers.front();
}

unsigned bits_per_register(const Sample& sample, Operation operation) {
  const Shape& data = data_shape(sample.syntax);
  const std::string& mnemonic = sample.syntax.mnemonic;
  if (data.bank == Bank::general) {
    const unsigned narrow = look_up(narrow_bits, mnemonic, 0U);
    return narrow != 0 ? narrow : data.bits;
  }
  if (data.bank != Bank::sve || data.element_bits == 0)
    return operation == Operation::broadcast ? data.element_bits : data.bits;
  const unsigned element_bits = bits_of_size_letter(mnemonic.back());
  if (operation == Operation::broadcast) return look_up(replicated_bits, mnemonic, element_bits);
  return data.bits / data.element_bits * element_bits;
}

unsigned register_count_of(const Sample& sample) {
  if (fits(sample.syntax.mnemonic, pair_mnemonics)) return 2;
  for (unsigned index = 0; index < sample.operands.count(); ++index)
    if (is_vector(sample.operands.reg(index))) return sample.operands.info(index).count;
  return 1;
}

void plan_address(const Sample& sample, Recipe& recipe) {
  const unsigned last = sample.operands.count() - 1;
  const std::string& address = sample.syntax.address;
  const Addressing plain = !sample.operands.is_register(last) ? Addressing::offset
                           : fits(address, "\\[*,*]")         ? Addressing::fixed_index
                                                              : Addressing::base;
  recipe.addressing = look_up(addressings, sample.facts.name, plain);
  // A few ordered accesses step by their own size, and have no operand for it.
  if (plain == Addressing::base && !sample.facts.name.ends_with("_POST"))
    recipe.base_operand = last;
  else
    recipe.base_operand = last - (recipe.addressing == Addressing::extended_index ? 3 : 1);

  Access& access = *recipe.prototype.access;
  if (fits(sample.facts.name, "*roW") || fits(address, "\\[z*.s*") ||
      (plain == Addressing::fixed_index && fits(address, "*xtw*")))
    access.index_bits = 32;
  if (recipe.addressing != Addressing::fixed_index) return;
  access.index_sign_extends = fits(address, "*sxtw*");
  if (fits(address, "*#?]")) access.scale = 1 << (address[address.size() - 2] - '0');
}

unsigned offset_unit_bytes(const Sample& sample, const Instruction& instruction) {
  const unsigned size_bytes = instruction.access->size_bytes;
  const std::string& mnemonic = sample.syntax.mnemonic;
  if (instruction.operation == Operation::gather || instruction.operation == Operation::scatter)
    return bits_of_size_letter(mnemonic.back()) / 8;
  if (fits(mnemonic, pair_mnemonics)) return size_bytes / 2;
  return fits(sample.facts.name, "*ui *_IMM *XI *_ZRI LDRA?indexed LDRA?writeback") ? size_bytes : 1;
}

void plan_general_data(const Sample& sample, Recipe& recipe, unsigned bits) {
  Instruction& instruction = recipe.prototype;
  const std::string& mnemonic = sample.syntax.mnemonic;
  // As on x86, where such a store names an 8- or 16-bit register.
  if (instruction.access->stores && bits < 32) instruction.candidacy = Candidacy::never;
  if (fits(mnemonic, "ld*x? ld*xr? st*x? st*xr?")) instruction.operation = Operation::atomic;
  if (instruction.operation != Operation::move ||
      (instruction.access->stores && fits(mnemonic, pair_mnemonics)))
    return;
  const bool writes_back =
      recipe.addressing == Addressing::pre_index || recipe.addressing == Addressing::post_index;
  recipe.data_operand = writes_back ? 1 : 0;
  recipe.data_bits = bits;
  recipe.data_sign_extends = fits(mnemonic, "*sb *sh *sw");
}

void apply_write_back(const Recipe& recipe, const Operands& operands, Instruction& instruction) {
  Access& access = *instruction.access;
  const unsigned step = recipe.base_operand + 1;
  const bool is_before = recipe.addressing == Addressing::pre_index;
  Assignment moved{.left = term(access.base), .right = term(operands.reg(step)), .destination = access.base};
  if (step < operands.count() && !operands.is_register(step))
    moved.constant = operands.immediate(step) * recipe.offset_unit_bytes;
  else if (operands.reg(step) == no_register)
    moved.constant = is_before ? -access.size_bytes : access.size_bytes;
  if (is_before) access.displacement = moved.constant;
  instruction.add_assignment(moved);
}

void apply_data(const Recipe& recipe, Register data, Instruction& instruction) {
  if (instruction.access->stores)
    instruction.add_assignment({.left = term(data), .bits = recipe.data_bits});
  else if (data != no_register)
    instruction.add_assignment({.left = {.factor = 1, .from_memory = true},
                                .destination = data,
                                .bits = recipe.data_bits,
                                .sign_extends = recipe.data_sign_extends});
}

}  // namespace

bool accesses_memory(const Sample& sample) {
  return fits(sample.syntax.mnemonic, "ld* st* cas* swp*") && !sample.syntax.registers.empty() &&
         !fits(sample.syntax.mnemonic, "ldg* stg* stz* st2g *64b*");
}

void plan_access(const Sample& sample, Recipe& recipe) {
  Instruction& instruction = recipe.prototype;
  const std::string& mnemonic = sample.syntax.mnemonic;
  const bool is_atomic = fits(mnemonic, atomic_mnemonics);
  const unsigned bits = bits_per_register(sample, instruction.operation);
  const bool loads = mnemonic.starts_with("ld");
  instruction.access = {.size_bytes = static_cast<std::uint16_t>(bits / 8 * register_count_of(sample)),
                        .loads = loads || is_atomic,
                        .stores = !loads || is_atomic};
  if (is_atomic) instruction.operation = Operation::atomic;
  if (fits(sample.syntax.address, "*z?.* *z??.*"))
    instruction.operation = loads ? Operation::gather : Operation::scatter;
  else if (instruction.packed && loads)
    instruction.width_bits = bits;  // A load that widens counts the bits that it reads.
  plan_address(sample, recipe);
  recipe.offset_unit_bytes = offset_unit_bytes(sample, instruction);
  if (recipe.addressing == Addressing::extended_index) recipe.cost_operand = recipe.base_operand + 3;
  if (instruction.domain == Domain::general) plan_general_data(sample, recipe, bits);
}

void apply_access(const Recipe& recipe, const Operands& operands, Instruction& instruction) {
  Access& access = *instruction.access;
  const unsigned base = recipe.base_operand;
  access.base = operands.reg(base);
  if (recipe.data_operand >= 0) apply_data(recipe, operands.reg(recipe.data_operand), instruction);
  switch (recipe.addressing) {
    case Addressing::literal:
      access.base = no_register;
      access.displacement =
          static_cast<std::int64_t>((instruction.address + operands.immediate(base + 1) * 4).value);
      break;
    case Addressing::offset:
      access.displacement = operands.immediate(base + 1) * recipe.offset_unit_bytes;
      break;
    case Addressing::pre_index:
    case Addressing::post_index: apply_write_back(recipe, operands, instruction); break;
    case Addressing::extended_index:
      access.index_sign_extends = access.index_bits == 32 && operands.immediate(base + 2) != 0;
      if (operands.immediate(base + 3) != 0) access.scale = access.size_bytes;
      [[fallthrough]];
    case Addressing::fixed_index: access.index = operands.reg(base + 1); break;
    case Addressing::base:
    case Addressing::none: break;
  }
  // A vector of addresses is an index from a base of zero.
  if (is_vector(access.base)) std::swap(access.base, access.index);
}

}  // namespace loopglass::isa::aarch64
