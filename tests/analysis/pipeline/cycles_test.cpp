#include "analysis/pipeline/cycles.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <bit>

#include "analysis/dataflow/dependences.h"
#include "analysis/pipeline/longest_chain.h"
#include "analysis/pipeline/port_load.h"
#include "harness/scratch.h"
#include "support/files.h"

// Expected figures are worked out from the makers' manuals. Skylake issues 4 micro-ops a cycle, loads 2 and
// stores 1; its FP add, multiply and multiply-add take 4 cycles, and it forwards a store in 5.
namespace loopglass::pipeline {
namespace {

/// The body of a loop, closed by a compare and a branch.
class TimedLoop {
 public:
  explicit TimedLoop(const std::string& body, const char* cpu = "skylake-avx512",
                     Architecture architecture = Architecture::x86_64)
      : cpu_(architecture, cpu), decoder_(isa::make_decoder(architecture, cpu_.vector_bits())) {
    const bool is_x86 = architecture == Architecture::x86_64;
    const testing::Scratch scratch;
    scratch.write(
        "loop.s",
        "1:\n" + body + (is_x86 ? "\ninc %rax\ncmp %rcx,%rax\njne 1b\n" : "\nsubs x3,x3,#1\nb.ne 1b\n"));
    const std::string tools = is_x86 ? "x86_64-linux-gnu-" : "aarch64-linux-gnu-";
    scratch.shell(tools + "as loop.s -o loop.o && " + tools + "objcopy -O binary -j .text loop.o loop.bin");
    code_ = read_file(scratch / "loop.bin");
    for (std::size_t offset = 0; offset < code_.size(); offset += instructions_.back().bytes.size())
      instructions_.push_back(decoder_->decode(bytes_of(code_).subspan(offset), {offset}).value());
    for (const isa::Instruction& instruction : instructions_) path_.push_back(&instruction);
  }

  CycleEstimate estimate(bool repeats = true) const {
    return estimate_cycles(path_, repeats, cpu_, decoder_->convention());
  }
  dataflow::ChainKind chain_kind() const {
    const isa::Convention& convention = decoder_->convention();
    return dataflow::kind_of_chain(
        estimate().critical_dependency,
        dataflow::find_dependences({path_}, flow::trace_accesses({path_}, convention), convention));
  }
  CycleBounds bounds() const { return estimate().bounds; }
  double gain(const LoopChange& change) const {
    return bounds().cycles() / cycles_if(change, path_, true, cpu_, decoder_->convention()).cycles();
  }
  LinkAddress address(std::size_t position) const { return path_[position]->address; }

 private:
  machine::Cpu cpu_;
  std::unique_ptr<isa::Decoder> decoder_;
  std::string code_;
  std::vector<isa::Instruction> instructions_;
  std::vector<const isa::Instruction*> path_;
};

TimedLoop arm_loop(const std::string& body) { return TimedLoop(body, "neoverse-v2", Architecture::aarch64); }

const std::string triad =
    "movsd (%rsi,%rax,8),%xmm1; mulsd %xmm0,%xmm1; addsd (%rdx,%rax,8),%xmm1; movsd %xmm1,(%rdi,%rax,8)";
const std::string sum = "addsd (%rsi,%rax,8),%xmm0";
const std::string horner = "vfmadd213sd (%rsi,%rax,8),%xmm1,%xmm0";
const std::string quotient =
    "vmovupd (%rsi),%ymm1; vdivpd %ymm0,%ymm1,%ymm1; vmovupd %ymm1,(%rdi); add $32,%rsi; add $32,%rdi";

std::string stepping(const std::string& load, const std::string& store) {
  return "movsd " + load + "(%rdi,%rax,8),%xmm1; addsd %xmm0,%xmm1; movsd %xmm1," + store + "(%rdi,%rax,8)";
}

TEST(Cycles, TheFrontEndCountsFusedPairsOnce) {
  const CycleBounds bounds = TimedLoop(triad).bounds();
  EXPECT_DOUBLE_EQ(bounds.cycles(), 6 / 4.0);
  EXPECT_EQ(bounds.bottleneck(), Bottleneck::front_end);
}

TEST(Cycles, ShufflesQueueForTheirOnePort) {
  const CycleEstimate estimate = TimedLoop(".rept 3; vunpcklpd %ymm0,%ymm1,%ymm2; .endr").estimate();
  EXPECT_EQ(estimate.bounds.bottleneck(), Bottleneck::ports);
  const auto busiest = std::ranges::max(estimate.port_pressure, {}, &PortPressure::cycles);
  EXPECT_EQ(busiest.port, "Port5");
  EXPECT_DOUBLE_EQ(busiest.cycles, 3);
}

TEST(Cycles, TheDividerIsFoundOnCoresWhoseTablesLackOne) {
  for (const char* cpu : {"skylake-avx512", "sapphirerapids"}) {
    const CycleBounds bounds = TimedLoop(quotient, cpu).bounds();
    EXPECT_DOUBLE_EQ(bounds.cycles(), 8);
    EXPECT_EQ(bounds.bottleneck(), Bottleneck::divider);
  }
}

TEST(Cycles, ASumWaitsForTheAddAndNotForTheLoad) {
  const TimedLoop loop(sum);
  EXPECT_DOUBLE_EQ(loop.bounds().cycles(), 4);
  EXPECT_EQ(loop.bounds().bottleneck(), Bottleneck::dependency);
  EXPECT_THAT(loop.estimate().critical_dependency, ::testing::ElementsAre(loop.address(0)));
  EXPECT_EQ(loop.estimate(/*repeats=*/false).bounds.dependency, 0);
}

TEST(Cycles, ZeroingBreaksAChainAndARenamedMoveAddsNothing) {
  EXPECT_DOUBLE_EQ(TimedLoop("xorpd %xmm0,%xmm0;" + sum).bounds().dependency, 1);
  EXPECT_DOUBLE_EQ(TimedLoop("movapd %xmm0,%xmm1; addsd %xmm2,%xmm1; movapd %xmm1,%xmm0").bounds().dependency,
                   4);
}

TEST(Cycles, AChainMayTakeSeveralIterationsToComeRound) {
  EXPECT_DOUBLE_EQ(
      TimedLoop("vaddsd %xmm3,%xmm0,%xmm2; vmovaps %xmm1,%xmm0; vmovaps %xmm2,%xmm1").bounds().dependency,
      4 / 2.0);
}

TEST(Cycles, APointerChaseWaitsForEachLoad) {
  EXPECT_DOUBLE_EQ(TimedLoop("mov (%rsi),%rsi").bounds().cycles(), 5);
}

TEST(Cycles, ALoadWaitsForTheStoreOfAnEarlierIteration) {
  const CycleEstimate estimate = TimedLoop(stepping("0", "8")).estimate();
  EXPECT_DOUBLE_EQ(estimate.bounds.cycles(), 4 + 5);
  EXPECT_TRUE(estimate.dependency_through_memory);
  EXPECT_EQ(estimate.critical_dependency.size(), 3);
  EXPECT_DOUBLE_EQ(TimedLoop(stepping("0", "24")).bounds().dependency, (4 + 5) / 3.0);
}

TEST(Cycles, ALoadDoesNotWaitForAStoreThatComesLater) {
  EXPECT_DOUBLE_EQ(TimedLoop(stepping("0", "0")).bounds().dependency, 1);
  EXPECT_DOUBLE_EQ(TimedLoop(stepping("8", "0")).bounds().dependency, 1);
}

TEST(Cycles, AStoreIsFollowedDownwardsAndByAStepThatOnlyARunKnows) {
  EXPECT_DOUBLE_EQ(TimedLoop("movsd (%rdi),%xmm1; addsd %xmm0,%xmm1; movsd %xmm1,-8(%rdi); sub $8,%rdi")
                       .bounds()
                       .dependency,
                   9);
  EXPECT_DOUBLE_EQ(TimedLoop("movsd (%rdi),%xmm1; addsd %xmm0,%xmm1; add %rdx,%rdi; movsd %xmm1,(%rdi)")
                       .bounds()
                       .dependency,
                   9);
}

TEST(Cycles, ZenRenamesAnIntegerInAStackSlot) {
  EXPECT_DOUBLE_EQ(TimedLoop("addq $1,8(%rsp)", "haswell").bounds().dependency, 5 + 1);
  EXPECT_DOUBLE_EQ(TimedLoop("addq $1,8(%rsp)", "znver3").bounds().dependency, 1);
}

TEST(Cycles, Zen3MovesOneValueACycleBetweenTheHalvesOfAVector) {
  const std::string crossing =
      "vcvtps2pd %xmm1,%ymm2; vextractf128 $1,%ymm1,%xmm4; vinsertf128 $1,%xmm1,%ymm3,%ymm5";
  EXPECT_DOUBLE_EQ(TimedLoop(crossing, "znver3").bounds().ports, 3);
}

TEST(Cycles, ALoadOfTwoRecentStoresStalls) {
  EXPECT_GT(TimedLoop("movsd %xmm0,(%rsp); movsd %xmm0,8(%rsp); movups (%rsp),%xmm1").bounds().cycles(), 10);
}

TEST(Cycles, AnX87ChainIsFollowedThroughPushesPopsAndExchanges) {
  EXPECT_DOUBLE_EQ(TimedLoop("fldl (%rsi,%rax,8); faddp").bounds().dependency, 3);
  EXPECT_DOUBLE_EQ(TimedLoop("faddl (%rsi); fxch; faddl (%rdi); fxch").bounds().dependency, 3);
}

TEST(Cycles, NeoverseTakesAnAddendLateAndStepsAPointerAtOnce) {
  EXPECT_DOUBLE_EQ(arm_loop("ldr d1,[x1],#8; fmadd d0,d1,d2,d0").bounds().cycles(), 2);
  EXPECT_DOUBLE_EQ(arm_loop("ldr d1,[x1],#8; fmadd d0,d0,d2,d1").bounds().cycles(), 4);
}

TEST(Cycles, NeoverseDispatchesWholeInstructionsAtTheWidthOfArmsGuides) {
  // With the loop's own two, 32 instructions. Each store is two micro-ops.
  const std::string body = ".rept 15; add x3,x4,x5; str x3,[x1]; .endr";
  for (const auto& [name, width] : {std::pair{"neoverse-n1", 4}, {"neoverse-v1", 8}, {"grace", 8}})
    EXPECT_DOUBLE_EQ(TimedLoop(body, name, Architecture::aarch64).bounds().front_end, 32.0 / width) << name;
}

// The expected cycles are InstLatx64's measurements.
TEST(Cycles, OneInstructionTakesWhatWasMeasuredOnEachCore) {
  const std::vector<std::tuple<const char*, std::string, double>> measured{
      {"sierraforest", "vaddpd %xmm1,%xmm2,%xmm0", 0.5},
      {"sierraforest", "vaddpd %ymm1,%ymm2,%ymm0", 1},
      {"sierraforest", "vpaddd %ymm1,%ymm2,%ymm0", 0.67},
      {"sierraforest", "vdivpd %ymm1,%ymm2,%ymm0", 32},
      {"sierraforest", "vgatherdpd %ymm1,(%rdi,%xmm2,8),%ymm0", 16},
      {"clearwaterforest", "vmulpd %ymm1,%ymm2,%ymm0", 0.5},
      {"arrowlake", "vdivpd %ymm1,%ymm2,%ymm0", 3.5},
      {"sapphirerapids", "vgatherdpd (%rdi,%ymm2,8),%zmm0{%k1}", 3},
      {"znver5", "vmaxpd %zmm1,%zmm2,%zmm0", 0.5},
      {"znver5", "vcvtdq2ps %zmm1,%zmm0", 0.5},
      {"znver5", "vpsllvd %zmm1,%zmm2,%zmm0", 0.5},
      {"znver5", "vunpcklpd %zmm1,%zmm2,%zmm0", 0.25},
      {"znver5", "lock addq %rsi,(%rdi)", 20}};
  for (const auto& [name, instruction, cycles] : measured) {
    const CycleBounds bounds = TimedLoop(".rept 12;" + instruction + "; .endr", name).bounds();
    EXPECT_NEAR(std::max(bounds.ports, bounds.divider) / 12, cycles, 0.1 * cycles)
        << name << " " << instruction;
  }
}

TEST(Cycles, TellsAReductionFromARecurrence) {
  const auto kind = [](const std::string& body) { return TimedLoop(body).chain_kind(); };
  EXPECT_EQ(kind(triad), dataflow::ChainKind::counter);
  EXPECT_EQ(kind(sum), dataflow::ChainKind::reduction);
  EXPECT_EQ(kind("vfmadd231sd (%rsi,%rax,8),%xmm1,%xmm0"), dataflow::ChainKind::reduction);
  EXPECT_EQ(kind("movsd (%rdi),%xmm0;" + sum + "; movsd %xmm0,(%rdi)"), dataflow::ChainKind::reduction);
  EXPECT_EQ(kind("fldl (%rsi,%rax,8); fmull (%rdi,%rax,8); faddp"), dataflow::ChainKind::reduction);
  EXPECT_EQ(kind("fmul %st(1),%st; faddl (%rsi,%rax,8)"), dataflow::ChainKind::recurrence);
  // It waits for the lanes that it keeps, but needs no value of an earlier iteration.
  EXPECT_EQ(kind("sqrtsd (%rsi,%rax,8),%xmm0; movsd %xmm0,(%rdi,%rax,8)"), dataflow::ChainKind::none);
  EXPECT_EQ(kind(horner), dataflow::ChainKind::recurrence);
  EXPECT_EQ(kind(sum + "; movsd %xmm0,(%rdi,%rax,8)"), dataflow::ChainKind::recurrence);
  EXPECT_EQ(kind(stepping("0", "8")), dataflow::ChainKind::recurrence);
}

TEST(Cycles, Zen3WidensTwoVectorsACycleFromMemoryAndOneFromARegister) {
  EXPECT_DOUBLE_EQ(TimedLoop(".rept 8; vcvtps2pd (%rdi),%ymm0; .endr", "znver3").estimate().bounds.ports, 4);
  EXPECT_DOUBLE_EQ(TimedLoop(".rept 8; vcvtps2pd %xmm1,%ymm0; .endr", "znver3").estimate().bounds.ports, 8);
}

TEST(WhatIf, AScalarTriadGainsAllLanesOnlyIfItsAccessesAreVectorizedToo) {
  const CycleEstimate estimate = TimedLoop(triad).estimate();
  EXPECT_DOUBLE_EQ(estimate.cycles_if_fully_vectorized, estimate.bounds.cycles() / 8);
  EXPECT_GE(estimate.cycles_if_fp_vectorized, 1);  // One store a cycle.
}

TEST(WhatIf, WiderVectorsDoNotSpeedUpASaturatedDivider) {
  EXPECT_DOUBLE_EQ(TimedLoop(quotient).estimate().cycles_if_fully_vectorized, 8);
}

TEST(WhatIf, RemovingScalarIntegersKeepsTheClosingPairAndSparesIntegerLoops) {
  const std::string integers = ".rept 4; imul %r8,%r9; .endr;";
  EXPECT_DOUBLE_EQ(TimedLoop(integers + triad).estimate().cycles_if_no_scalar_integer, 5 / 4.0);
  EXPECT_DOUBLE_EQ(TimedLoop(integers).estimate().cycles_if_no_scalar_integer, 4 * 3);
}

TEST(WhatIf, ACompilerVectorizesAReductionButNotARecurrence) {
  const LoopChange vectorized{.vectorize = Vectorize::like_a_compiler, .vector_bits = 256};
  EXPECT_DOUBLE_EQ(TimedLoop(sum).gain(vectorized), 4);
  EXPECT_DOUBLE_EQ(TimedLoop(horner).gain(vectorized), 1);
}

TEST(WhatIf, ACompilerStillStoresStridedElementsOneByOne) {
  const TimedLoop strided("movsd (%rsi,%rax,8),%xmm1; mulsd %xmm0,%xmm1; movsd %xmm1,(%rdi); add $64,%rdi");
  EXPECT_LE(strided.gain({.vectorize = Vectorize::like_a_compiler}), 1.5);
  EXPECT_DOUBLE_EQ(strided.gain({.vectorize = Vectorize::like_a_compiler, .unit_strides = true}), 8);
}

TEST(WhatIf, SplittingAReductionHelpsUntilAnotherBoundHolds) {
  EXPECT_DOUBLE_EQ(TimedLoop(sum).gain({.reduction_chains = 2}), 2);
  EXPECT_DOUBLE_EQ(TimedLoop(sum).gain({.reduction_chains = 16}), 4);
  EXPECT_DOUBLE_EQ(TimedLoop(horner).gain({.reduction_chains = 4}), 1);
}

TEST(WhatIf, DivisionsSpillsAndConversionsCanBeTakenOut) {
  constexpr std::array after_the_load = {LinkAddress{4}};
  EXPECT_DOUBLE_EQ(TimedLoop(quotient).gain({.multiply_for_divide = after_the_load}), 8 / (7 / 4.0));
  EXPECT_DOUBLE_EQ(
      TimedLoop(quotient + "; vdivpd %ymm1,%ymm0,%ymm2").gain({.multiply_for_divide = after_the_load}), 2);
  EXPECT_DOUBLE_EQ(
      TimedLoop("movsd 8(%rsp),%xmm0;" + sum + "; movsd %xmm0,8(%rsp)").gain({.without_spills = true}),
      9 / 4.0);
  EXPECT_DOUBLE_EQ(
      TimedLoop("cvtss2sd %xmm0,%xmm0;" + sum + "; cvtsd2ss %xmm0,%xmm0").gain({.without_conversions = true}),
      14 / 4.0);
}

RC_GTEST_PROP(PortLoad, EqualsTheDensestOfAllSetsOfPorts, ()) {
  constexpr unsigned all_sets = 1U << 6;
  std::vector<machine::PortUse> uses(*rc::gen::inRange(1, 10));
  for (machine::PortUse& use : uses) use = {*rc::gen::inRange(1U, all_sets), 1.0 * *rc::gen::inRange(1, 9)};
  PortLoad load;
  load.add(uses, 1);
  double densest = 0;
  for (machine::PortSet set = 1; set < all_sets; ++set) {
    double cycles = 0;
    for (const machine::PortUse& use : uses) cycles += (use.ports & ~set) == 0 ? use.cycles : 0;
    densest = std::max(densest, cycles / std::popcount(set));
  }
  RC_ASSERT(load.busiest(~machine::PortSet{0}) == densest);
  double unspread = 0;
  for (const machine::PortUse& use : uses) unspread += use.cycles;
  for (const double cycles : load.by_port()) unspread -= cycles;
  RC_ASSERT(std::abs(unspread) < 1e-9);
}

RC_GTEST_PROP(LongestChain, EqualsThePaceOfALongSimulation, ()) {
  constexpr std::uint32_t results = 7;
  constexpr int iterations = 600;
  const auto below = [](std::uint32_t end) { return *rc::gen::resize(100, rc::gen::inRange(0U, end)); };
  std::vector<dataflow::Edge> links;
  std::vector<double> latencies;
  for (std::uint32_t to = 0; to < results; ++to) {
    for (std::uint32_t count = below(3); count > 0; --count) {
      const std::uint32_t from = below(results);
      links.push_back({from, to, static_cast<std::uint16_t>(from < to ? below(2) : 1 + below(3))});
      latencies.push_back(below(9));
    }
  }
  std::vector<std::array<double, results>> ready(3 + iterations);
  double last = 0;
  for (std::size_t now = 3; now < ready.size(); ++now) {
    for (std::size_t id = 0; id < links.size(); ++id) {
      double& time = ready[now][links[id].to];
      time = std::max(time, ready[now - links[id].iterations][links[id].from] + latencies[id]);
      last = std::max(last, time);
    }
  }
  RC_ASSERT(std::abs(longest_chain(links, latencies).cycles - last / iterations) < 0.1);
}

}  // namespace
}  // namespace loopglass::pipeline
