#pragma once

#include <memory>

#include "collect/count/instrumenter.h"

namespace loopglass::count::x86 {

std::unique_ptr<Instrumenter> make_instrumenter();

}  // namespace loopglass::count::x86
