#pragma once

#include <map>
#include <string>
#include <string_view>

#include "machine/calibration.h"

// The routines of libm that glibc's libmvec also has for whole vectors.
namespace loopglass::machine {

/// Whether some release of glibc has a SIMD variant of the routine, such as "exp" or "expf".
bool may_have_simd_variant(std::string_view routine);

/// Times the routines whose variants this host has, and keeps the least times so far in `costs`.
void measure_vector_math(std::map<std::string, RoutineCost>& costs);

}  // namespace loopglass::machine
