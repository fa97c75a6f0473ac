#pragma once

#include "experiment/recording.h"
#include "support/bytes.h"

// The first chunk of a recording.
namespace loopglass::experiment {

void encode_header(const Header& header, ByteWriter& out);
Header decode_header(ByteReader in);

}  // namespace loopglass::experiment
