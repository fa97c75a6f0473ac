#pragma once

#include "code/isa/decoder.h"

namespace loopglass::isa::x86 {

std::unique_ptr<Decoder> make_decoder();

}  // namespace loopglass::isa::x86
