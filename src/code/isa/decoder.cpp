#include "code/isa/decoder.h"

#include "code/isa/aarch64/decoder.h"
#include "code/isa/x86/decoder.h"

namespace loopglass::isa {

std::unique_ptr<Decoder> make_decoder(Architecture architecture, unsigned vector_bits) {
  return architecture == Architecture::x86_64 ? x86::make_decoder() : aarch64::make_decoder(vector_bits);
}

}  // namespace loopglass::isa
