#include "analysis/profile/callees.h"

namespace loopglass::profile {

std::string_view symbol_called(const binary::Module& elf, const isa::Instruction& call) {
  if (call.control == isa::Control::call) return elf.callee_symbol(call.target);
  const bool through_slot =
      call.access && call.access->base == isa::no_register && call.access->index == isa::no_register;
  return through_slot ? elf.callee_symbol({static_cast<std::uint64_t>(call.access->displacement)})
                      : std::string_view();
}

}  // namespace loopglass::profile
