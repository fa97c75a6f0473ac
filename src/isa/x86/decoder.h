#pragma once

#include "isa/decoder.h"

namespace loopglass::isa::x86 {

std::unique_ptr<Decoder> make_decoder();

}  // namespace loopglass::isa::x86
