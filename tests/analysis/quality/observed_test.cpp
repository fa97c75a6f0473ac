#include <gmock/gmock.h>

#include "kernel.h"

namespace loopglass::quality {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr std::uint64_t array = 0x7f00'0000'0000;

constexpr std::string_view walk = R"(
    xor %eax,%eax
  top: addsd (%rdi),%xmm0
  step: add %rsi,%rdi
    inc %rax
  test: cmp %rdx,%rax
  close: jne top
    ret)";

TEST(ObservedStride, ComesFromTheRegisterThatHoldsIt) {
  Kernel kernel(walk);
  kernel.snapshot("step", {{"rdi", array}, {"rsi", 104}, {"rdx", 50}});
  EXPECT_THAT(kernel.observed().strides_bytes, ElementsAre(104));
  EXPECT_EQ(kernel.observed().cache_line_use_pct, 12.5);
  EXPECT_EQ(kernel.quality().strides.n, 1);
  EXPECT_TRUE(kernel.quality().streams[0].step_is_observed);
}

TEST(ObservedStride, OfOneElementIsAUnitStride) {
  Kernel kernel(walk);
  kernel.snapshot("top", {{"rdi", array}, {"rsi", 8}, {"rdx", 50}});
  EXPECT_EQ(kernel.quality().array_access_efficiency_pct, 100);
  EXPECT_EQ(kernel.observed().cache_line_use_pct, 100);
}

TEST(ObservedStride, MayBeAProductOfASlotAndARegisterThatIsReused) {
  Kernel kernel(
      "nop; top: mov 8(%rsp),%rcx; imul %rax,%rcx; imul %rbx,%rcx; addsd (%rdi,%rcx,8),%xmm0;"
      "mov %rdi,%rcx; here: inc %rax; cmp %rdx,%rax; jne top; ret");
  kernel.snapshot("here", {{"rdi", array}, {"rcx", array}, {"rax", 3}, {"rbx", 5}, {"rdx", 50}}, {0, 7});
  EXPECT_THAT(kernel.observed().strides_bytes, ElementsAre(7 * 5 * 8));
}

TEST(ObservedStride, IsUnknownIfItsSlotWasNotRecorded) {
  Kernel kernel("nop; top: addsd (%rdi),%xmm0; add 64(%rsp),%rdi; dec %rax; jne top; ret");
  kernel.snapshot("top", {{"rdi", array}, {"rax", 3}}, {0, 7});
  EXPECT_THAT(kernel.observed().strides_bytes, IsEmpty());
  EXPECT_EQ(kernel.quality().strides.unknown, 1);
}

TEST(ObservedStride, IsUnknownIfItGrows) {
  Kernel kernel("nop; top: addsd (%rdi),%xmm0; add %rsi,%rdi; add $8,%rsi; dec %rax; jne top; ret");
  kernel.snapshot("top", {{"rdi", array}, {"rsi", 8}, {"rax", 30}});
  EXPECT_EQ(kernel.quality().strides.unknown, 1);
}

TEST(ObservedAlignment, IsThatOfTheFirstAddressAndOfTheLowestUnrolledCopy) {
  const auto alignments_in = [](const std::string& body, std::uint64_t start) {
    Kernel kernel("xor %eax,%eax; top: " + body + "; test: cmp %rdx,%rax; jne top; ret");
    kernel.snapshot("test", {{"rdi", start}, {"rax", 6}, {"rdx", 50}});
    std::vector<unsigned> alignments;
    for (const auto& [address, bytes] : kernel.observed().alignments_bytes) alignments.push_back(bytes);
    return alignments;
  };
  const std::string pair = "addsd (%rdi,%rax,8),%xmm0; addsd 8(%rdi,%rax,8),%xmm1; ";
  EXPECT_THAT(alignments_in(pair + "inc %rax", array), ElementsAre(64, 8));
  EXPECT_THAT(alignments_in(pair + "add $2,%rax", array + 16), ElementsAre(16, 16));
}

constexpr std::string_view columns = R"(
    xor %ecx,%ecx
  outer: lea (%rdi,%rcx,8),%rax; lea (,%rbx,8),%rsi; mov %rbx,%rdx
  top: addsd (%rax),%xmm0; add %rsi,%rax; dec %rdx; jne top
  next: xor %esi,%esi; inc %rcx; cmp %rbx,%rcx; jne outer
    ret)";

TEST(ObservedStride, CanComeFromTheEnclosingLoop) {
  Kernel kernel(columns);
  kernel.snapshot("next", {{"rdi", array}, {"rbx", 100}, {"rsi", 1}});
  EXPECT_THAT(kernel.observed().strides_bytes, ElementsAre(800));
  EXPECT_FALSE(kernel.observed().trip_count);
}

TEST(Footprint, NeighbouringColumnsAreNotOneColumnSeenAgain) {
  constexpr std::uint64_t side = 1500;
  Kernel kernel(
      "xor %eax,%eax; top: addsd (%rdi),%xmm0; add %rsi,%rdi; inc %rax; cmp %rdx,%rax; jne top; ret");
  for (std::uint64_t pair = 0; pair < side; pair += 30) {
    for (const std::uint64_t column : {pair, pair + 8})
      kernel.snapshot("top", {{"rdi", array + 8 * column}, {"rsi", 8 * side}, {"rax", 0}, {"rdx", side}});
  }
  EXPECT_NEAR(kernel.observed().footprint_bytes.value_or(0), 8 * side * side, 0.05 * 8 * side * side);
}

TEST(TripCount, IsExactFromOneSnapshotAnywhereInAnyIteration) {
  for (const auto& [label, counter] : {std::pair{"top", 0}, {"step", 776}, {"test", 1}, {"close", 777}}) {
    Kernel kernel(walk);
    kernel.snapshot(label, {{"rdi", array}, {"rsi", 8}, {"rax", counter}, {"rdx", 777}});
    EXPECT_EQ(kernel.observed().trip_count, 777) << label;
    EXPECT_FALSE(kernel.observed().trip_count_is_exact);  // The other entries may differ.
    for (int i = 0; i < 2; ++i)
      kernel.snapshot(label, {{"rdi", array}, {"rsi", 8}, {"rax", counter}, {"rdx", 777}});
    EXPECT_TRUE(kernel.observed().trip_count_is_exact);
  }
}

TEST(TripCount, ComesFromAnEndPointerAndTheLengthThatMadeIt) {
  Kernel kernel("lea (%rdi,%rsi,8),%rdx; top: addpd (%rdi),%xmm0; add $16,%rdi; cmp %rdi,%rdx; ja top; ret");
  for (const int offset : {160, 4000})
    kernel.snapshot("top", {{"rdi", array + offset}, {"rsi", 1000}, {"rdx", array + 8000}});
  EXPECT_EQ(kernel.observed().trip_count, 500);
  EXPECT_EQ(kernel.observed().footprint_bytes, 8000);
}

TEST(TripCount, ComesFromA32BitCounterOnTheStack) {
  Kernel kernel("movl $-5,(%rsp); top: addl $1,(%rsp); mov (%rsp),%eax; cmp 8(%rsp),%eax; jle top; ret");
  kernel.snapshot("top", {}, {0xffff'fffe, 10});
  EXPECT_EQ(kernel.observed().trip_count, 16);
}

TEST(TripCount, OfAnOuterLoopComesFromSnapshotsInTheInnerOne) {
  Kernel kernel(columns);
  kernel.snapshot("top", {{"rbx", 100}, {"rcx", 40}, {"rdx", 7}, {"rsi", 800}, {"rax", array}});
  EXPECT_EQ(kernel.observed("outer").trip_count, 100);
  EXPECT_EQ(kernel.observed("top").trip_count, 100);
}

TEST(TripCount, IsAMeanOverEntriesAndNotOverTime) {
  Kernel kernel(walk);
  for (int i = 0; i < 10; ++i) kernel.snapshot("top", {{"rdx", i == 0 ? 10 : 90}});
  EXPECT_NEAR(*kernel.observed().trip_count, (10 + 90) / 2.0, 1e-9);
}

TEST(TripCount, IsEstimatedFromManySnapshotsIfTheStartIsLost) {
  Kernel kernel("mov (%rdi),%rcx; top: dec %rcx; jne top; ret");
  kernel.snapshot("top", {{"rcx", 500}});
  EXPECT_FALSE(kernel.observed().trip_count);
  for (int i = 1; i < 60; ++i) kernel.snapshot("top", {{"rcx", i * 617 % 1000 + 1}});
  EXPECT_NEAR(*kernel.observed().trip_count, 1000, 30);
  EXPECT_FALSE(kernel.observed().trip_count_is_exact);
}

TEST(TripCount, UsesABoundOnTheStackInSnapshotsWithNoStackOnlyIfItNeverChanged) {
  for (const std::uint64_t change : {0, 1}) {
    Kernel kernel("mov (%rdi),%rax; top: inc %rax; cmp 8(%rsp),%rax; jne top; ret");
    for (std::uint64_t i = 0; i < 4; ++i) kernel.snapshot("top", {{"rax", 10 * i}}, {i, 40 + change * i});
    for (int i = 0; i < 80; ++i) kernel.snapshot("top", {{"rax", i % 40}});
    EXPECT_EQ(kernel.observed().trip_count, change == 0 ? std::optional(40.0) : std::nullopt);
  }
}

TEST(TripCount, OfASearchIsNotItsBound) {
  Kernel kernel(
      "xor %eax,%eax; top: cmp (%rdi,%rax,8),%rsi; je 1f; inc %rax; cmp %rdx,%rax; jne top; 1: ret");
  for (int i = 0; i < 40; ++i) kernel.snapshot("top", {{"rdi", array}, {"rax", i % 20}, {"rdx", 1'000'000}});
  EXPECT_EQ(kernel.observed().trip_count, 20);
  EXPECT_EQ(kernel.observed().footprint_bytes, 192);
}

TEST(TripCount, IsExactWhenEachPathHasItsOwnCopyOfTheExitTest) {
  Kernel kernel(
      "xor %eax,%eax; top: js 1f; inc %rax; cmp %rdx,%rax; jne top; ret; 1: inc %rax; cmp %rax,%rdx; jne "
      "top; ret");
  kernel.snapshot("top", {{"rax", 3}, {"rdx", 40}});
  EXPECT_EQ(kernel.observed().trip_count, 40);
}

TEST(TripCount, IsUnknownIfOnlySomePathsStepTheCounter) {
  Kernel kernel("xor %eax,%eax; top: call *%rbx; js 1f; inc %r12; 1: cmp %r13,%r12; jne top; ret");
  for (int i = 0; i < 40; ++i) kernel.snapshot("top", {{"r12", i}, {"r13", 40}});
  EXPECT_FALSE(kernel.observed().trip_count);
}

TEST(Footprint, CountsOnlyTheLinesThatAStrideTouches) {
  Kernel kernel(walk);
  for (int i = 0; i < 8; ++i)
    kernel.snapshot("top", {{"rdi", array + 4096 * i}, {"rsi", 4096}, {"rax", i}, {"rdx", 100}});
  EXPECT_NEAR(*kernel.observed().footprint_bytes, 100 * 64, 64);
}

TEST(Footprint, CountsEachLineOfAnUnrolledStride) {
  Kernel kernel(
      "xor %eax,%eax; top: addsd (%rdi),%xmm0; addsd 128(%rdi),%xmm0; lea 256(%rdi),%rsi;"
      "addsd (%rsi),%xmm0; addsd 128(%rsi),%xmm0; add $512,%rdi; inc %rax; cmp %rdx,%rax; jne top; ret");
  for (int i = 0; i < 2; ++i) kernel.snapshot("top", {{"rdi", array}, {"rdx", 100}});
  EXPECT_NEAR(*kernel.observed().footprint_bytes, 100 * 4 * 64, 64);
  EXPECT_EQ(kernel.observed().cache_line_use_pct, 12.5);
}

TEST(Footprint, LeavesOutTheSpaceBetweenArraysAndOtherThreads) {
  Kernel kernel(walk);
  for (std::uint64_t i = 0; i < 12; ++i)
    kernel.snapshot("top", {{"rdi", array + (i % 3 << 30)}, {"rsi", 8}, {"rdx", 1000}}, {},
                    i % 3 == 2 ? 1 : 0);
  EXPECT_EQ(kernel.observed().footprint_bytes, 2 * 8000);
}

TEST(Footprint, IsTheWholeMatrixWhenEachEntryWalksAnotherColumn) {
  constexpr std::uint64_t side = 4000;
  Kernel kernel(columns);
  for (std::uint64_t i = 0; i < 50; ++i)
    kernel.snapshot(
        "top", {{"rax", array + 8 * (i * 2473 % side)}, {"rsi", 8 * side}, {"rbx", side}, {"rdx", side}});
  EXPECT_NEAR(*kernel.observed().footprint_bytes, 8 * side * side, 0.1 * 8 * side * side);
}

TEST(Footprint, IsTheWholeMatrixWhenTheWalkDownAColumnIsUnrolled) {
  constexpr std::uint64_t side = 4000;
  Kernel kernel(
      "xor %eax,%eax; top: addsd (%rdi),%xmm0; addsd (%rdi,%rsi),%xmm0; lea (%rdi,%rsi,2),%rdi;"
      "inc %rax; cmp %rdx,%rax; jne top; ret");
  for (std::uint64_t i = 0; i < 50; ++i)
    kernel.snapshot("top", {{"rdi", array + 8 * (i * 2473 % side)}, {"rsi", 8 * side}, {"rdx", side / 2}});
  EXPECT_NEAR(*kernel.observed().footprint_bytes, 8 * side * side, 0.1 * 8 * side * side);
}

TEST(Footprint, IsTheWholeMatrixWhenEachEntryWalksAnotherRow) {
  constexpr std::uint64_t side = 4000;
  Kernel kernel(walk);
  for (std::uint64_t i = 0; i < 50; ++i)
    kernel.snapshot("top", {{"rdi", array + 8 * side * (i * 2473 % side)}, {"rsi", 8}, {"rdx", side}});
  EXPECT_NEAR(*kernel.observed().footprint_bytes, 8 * side * side, 0.1 * 8 * side * side);
}

TEST(Footprint, IncludesIndirectAccessesOnlyIfTheyWereSeen) {
  constexpr std::uint64_t table_bytes = 1 << 24;
  Kernel kernel(
      "xor %eax,%eax; top: mov (%rsi,%rax,8),%rcx; addsd (%rdi,%rcx),%xmm0;"
      "after: inc %rax; cmp %rdx,%rax; jne top; ret");
  for (const int counter : {1, 5})
    kernel.snapshot("top", {{"rsi", array}, {"rdi", array + (1 << 30)}, {"rax", counter}, {"rdx", 8}});
  EXPECT_EQ(kernel.observed().footprint_bytes, 64);
  EXPECT_TRUE(kernel.observed().footprint_is_partial);
  for (std::uint64_t i = 0; i < 50; ++i)
    kernel.snapshot(
        "after",
        {{"rsi", array}, {"rdi", array + (1 << 30)}, {"rcx", i * 10'368'889 % table_bytes}, {"rdx", 8}});
  EXPECT_NEAR(*kernel.observed().footprint_bytes, table_bytes, 0.1 * table_bytes);
  EXPECT_FALSE(kernel.observed().footprint_is_partial);
}

}  // namespace
}  // namespace loopglass::quality
