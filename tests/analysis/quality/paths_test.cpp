#include <gtest/gtest.h>

#include <cmath>

#include "kernel.h"

namespace loopglass::quality {
namespace {

constexpr std::string_view vector_or_scalar = R"(
    nop
  top: je scalar
  vector: .rept 8; vaddpd %ymm1,%ymm0,%ymm0; .endr; jmp join
  scalar: .rept 8; addsd %xmm1,%xmm0; .endr
  join: inc %rcx; cmp %rdx,%rcx; jne top
    ret)";

TEST(Paths, WeighTheSameWithoutARun) {
  // One path skips both additions, one makes the first, and one makes both.
  const Quality quality = quality_of("js 1f; addsd %xmm1,%xmm0; jc 1f; vaddpd %ymm1,%ymm2,%ymm2; 1: nop");
  EXPECT_EQ(quality.paths, 3);
  EXPECT_NEAR(quality.flops, (0 + 1 + 5) / 3.0, 1e-9);
  EXPECT_NEAR(*quality.vectorization_ratio_pct, (0 + 50) / 2.0, 1e-9);
}

TEST(Paths, ThatTheSamplesShowToBeDeadAreLeftOut) {
  Kernel kernel(vector_or_scalar);
  kernel.sample("scalar", 500);
  const Quality quality = kernel.quality();
  EXPECT_EQ(quality.weighting, Weighting::samples);
  EXPECT_EQ(quality.paths, 1);
  EXPECT_EQ(quality.vectorization_ratio_pct, 0);
  EXPECT_EQ(quality.flops, 8);
}

TEST(Paths, AreKeptWhenTheSamplesAreTooFewToTell) {
  Kernel kernel(vector_or_scalar);
  kernel.sample("scalar", 3);
  EXPECT_EQ(kernel.quality().paths, 2);
}

TEST(Paths, AreWeighedByTheirCounts) {
  Kernel kernel(vector_or_scalar);
  for (const auto& [label, runs] : {std::pair{"top", 100}, {"vector", 25}, {"scalar", 75}, {"join", 100}})
    kernel.count(label, runs);
  const Quality quality = kernel.quality();
  EXPECT_EQ(quality.flops, 0.25 * 32 + 0.75 * 8);
  EXPECT_EQ(quality.vectorization_ratio_pct, 25);
}

TEST(Paths, BeyondCountingStillGiveExactSums) {
  const Quality quality = quality_of(".rept 40; js 1f; addsd (%rsi),%xmm0; 1: nop; .endr");
  EXPECT_EQ(quality.paths, std::ldexp(1, 40));
  EXPECT_NEAR(quality.flops, 20, 1e-9);
  EXPECT_NEAR(quality.bytes_loaded, 160, 1e-9);
  EXPECT_NEAR(quality.cycles, 20 * 4, 4);  // Each addition waits 4 cycles for the last.
}

constexpr std::string_view nest = R"(
    mulsd %xmm1,%xmm1
  top: movsd (%rdi),%xmm0; add $8,%rdi; addsd (%rsi),%xmm0; test %r8,%r8; je rest
  before: .rept 4; vxorpd %ymm2,%ymm2,%ymm2; .endr
  inner: vaddpd (%rsi),%ymm2,%ymm2; add $32,%rsi; dec %rax; jne inner
  after: vaddpd %ymm2,%ymm0,%ymm0
  rest: dec %rcx; jne top
    test %rdx,%rdx; js stop
    ret
  stop: mulsd %xmm1,%xmm1; ud2)";

TEST(OuterLoops, CountOnlyTheirOwnBlocks) {
  const Quality quality = Kernel(nest).quality();
  EXPECT_EQ(quality.flops, (1 + 5) / 2.0);
  EXPECT_EQ(quality.bytes_loaded, 16);
  EXPECT_EQ(quality.strides.unknown, 0.5);  // rsi, where the inner loop moves it.
}

TEST(OuterLoops, LoseTheBlocksAroundADeadInnerLoop) {
  Kernel kernel(nest);
  kernel.sample("top", 400);
  EXPECT_EQ(kernel.quality().vectorization_ratio_pct, 0);
}

TEST(CodeOutsideLoops, IsTheWaysFromEntryToReturn) {
  const Quality quality = assess_outside_loops(Kernel(nest).subject());
  EXPECT_EQ(quality.paths, 1);
  EXPECT_EQ(quality.flops, 1);
  EXPECT_EQ(quality.instructions, 4);
}

TEST(CodeOutsideLoops, HasFiguresInAFunctionThatNeverReturns) {
  EXPECT_EQ(assess_outside_loops(Kernel("addsd %xmm1,%xmm0; top: jmp top").subject()).flops, 1);
}

}  // namespace
}  // namespace loopglass::quality
