#pragma once

#include <span>

#include "machine/cpu.h"

namespace loopglass::quality {

struct CandidateCount {
  double all = 0;
  double packed = 0;
};

/// The instructions of a path that count in the vectorization figures.
struct Candidates {
  CandidateCount floating;
  CandidateCount integer;
  double full_vectors = 0;  // The sum of their widths, in the CPU's widest vectors.
};

/// `is_loop` leaves out the instructions that count its iterations.
Candidates count_candidates(std::span<const isa::Instruction* const> path, bool is_loop,
                            const machine::Cpu& cpu);

}  // namespace loopglass::quality
