#include "analysis/model/contraction.h"

#include <array>
#include <optional>
#include <utility>

namespace loopglass::model {

using isa::Instruction;
using isa::Operation;

ContractedPath contract(std::span<const Instruction* const> path) {
  std::vector<bool> dropped(path.size());
  std::array<std::optional<std::size_t>, isa::register_count> product_in{};
  ContractedPath result;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const Instruction& instruction = *path[i];
    const bool is_floating =
        instruction.domain == isa::Domain::floating && instruction.extension != isa::Extension::x87;
    std::optional<std::size_t> product;
    instruction.reads.for_each([&](isa::Register reg) {
      if (product_in[reg] && !product) product = std::exchange(product_in[reg], std::nullopt);
    });
    const bool is_copy = instruction.domain != isa::Domain::general &&
                         instruction.operation == Operation::move && !instruction.access;
    dropped[i] = is_copy && instruction.extension < isa::Extension::avx;
    if (is_floating && instruction.operation == Operation::add && product &&
        !(instruction.access && path[*product]->access)) {
      dropped[instruction.access ? *product : i] = true;
      result.fusions.push_back({path[*product], &instruction});
    }
    const std::optional<std::size_t> made = is_floating && instruction.operation == Operation::multiply ? i
                                            : is_copy ? product
                                                      : std::nullopt;
    instruction.writes.for_each(
        [&](isa::Register reg) { product_in[reg] = isa::is_vector(reg) ? made : std::nullopt; });
  }
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (!dropped[i]) result.path.push_back(path[i]);
  }
  return result;
}

}  // namespace loopglass::model
