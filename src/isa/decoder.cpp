#include "isa/decoder.h"

#include "isa/x86/decoder.h"
#include "support/error.h"

namespace loopglass::isa {

std::unique_ptr<Decoder> make_decoder(Architecture architecture, unsigned /*vector_bits*/) {
  if (architecture != Architecture::x86_64) fail("{} code cannot be decoded.", name_of(architecture));
  return x86::make_decoder();
}

}  // namespace loopglass::isa
