#pragma once

#include <span>
#include <vector>

#include "code/isa/instruction.h"

namespace loopglass::model {

struct Fusion {
  const isa::Instruction* multiply;
  const isa::Instruction* add;
};

struct ContractedPath {
  std::vector<const isa::Instruction*> path;
  std::vector<Fusion> fusions;
};

/// The path without what AVX and FMA make needless: copies between registers, and one of each multiply and
/// add that follow from each other.
ContractedPath contract(std::span<const isa::Instruction* const> path);

}  // namespace loopglass::model
