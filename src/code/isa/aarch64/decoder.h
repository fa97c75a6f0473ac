#pragma once

#include "code/isa/decoder.h"

namespace loopglass::isa::aarch64 {

std::unique_ptr<Decoder> make_decoder(unsigned vector_bits);

}  // namespace loopglass::isa::aarch64
