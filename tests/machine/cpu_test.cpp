#include "machine/cpu.h"

#include <gmock/gmock.h>

#include "support/error.h"

namespace loopglass::machine {
namespace {

constexpr Architecture x86 = Architecture::x86_64;
constexpr Architecture arm = Architecture::aarch64;

double cycles_between(const Cpu& cpu, CostClass of) {
  const Cost& cost = *cpu.cost(of);
  return std::max(throughput_cycles(cost.work), throughput_cycles(cost.memory));
}

TEST(Cpu, AnUnknownNameListsTheKnownOnes) {
  using ::testing::HasSubstr;
  EXPECT_THAT([] { Cpu(x86, "zen9"); }, ::testing::ThrowsMessage<Error>(HasSubstr("znver3")));
  EXPECT_THAT([] { Cpu(arm, "znver3"); }, ::testing::ThrowsMessage<Error>(HasSubstr("neoverse-v2")));
}

TEST(Cpu, NamesTheModelThatItReallyUses) {
  EXPECT_EQ(Cpu(x86, "znver5").model_name(), "znver4");
  EXPECT_EQ(Cpu(x86, "cascadelake").model_name(), "skylake-avx512");
  EXPECT_EQ(Cpu(x86, "nocona").model_name(), "sandybridge");
  EXPECT_EQ(Cpu(arm, "grace").model_name(), "neoverse-v2");
}

TEST(Cpu, AModelOfAnotherCoreIsApproximate) {
  for (const char* name : {"sierraforest", "znver5", "arrowlake", "x86-64"})
    EXPECT_TRUE(Cpu(x86, name).model_is_approximate()) << name;
  for (const char* name : {"znver4", "cascadelake", "emeraldrapids"})
    EXPECT_FALSE(Cpu(x86, name).model_is_approximate()) << name;
  EXPECT_FALSE(Cpu(arm, "grace").model_is_approximate());
}

TEST(Cpu, KnowsItsVectors) {
  EXPECT_EQ(Cpu(x86, "nehalem").vector_bits(), 128);
  EXPECT_EQ(Cpu(x86, "znver3").vector_bits(), 256);
  EXPECT_EQ(Cpu(x86, "znver4").vector_bits(), 512);
  EXPECT_EQ(Cpu(arm, "neoverse-v1").vector_bits(), 256);
  EXPECT_EQ(Cpu(arm, "a64fx").vector_bits(), 512);
  EXPECT_EQ(Cpu(arm, "a64fx", {.vector_bits = 256}).vector_bits(), 256);
  EXPECT_EQ(Cpu(arm, "neoverse-n1", {.vector_bits = 256}).vector_bits(), 128);
  EXPECT_FALSE(Cpu(x86, "znver3").has(isa::Extension::avx512));
  EXPECT_TRUE(Cpu(arm, "neoverse-n2").has(isa::Extension::sve2));
}

TEST(Cpu, ReachesThePeakThatItsMakerPublishes) {
  const std::vector<std::tuple<Architecture, const char*, double>> flops_per_cycle{
      {x86, "haswell", 16},        {x86, "skylake-avx512", 32}, {x86, "icelake-server", 32},
      {x86, "sapphirerapids", 32}, {x86, "znver2", 16},         {x86, "znver3", 16},
      {x86, "znver4", 16},         {x86, "znver5", 32},         {arm, "neoverse-n1", 8},
      {arm, "neoverse-n2", 8},     {arm, "neoverse-v1", 16},    {arm, "neoverse-v2", 16},
      {arm, "a64fx", 32},          {x86, "sierraforest", 8},    {x86, "clearwaterforest", 16},
      {x86, "lunarlake", 16}};
  for (const auto& [architecture, name, peak] : flops_per_cycle) {
    const Cpu cpu(architecture, name);
    EXPECT_DOUBLE_EQ(2 * cpu.vector_bits() / 64.0 / cycles_between(cpu, {Kind::fp_fused, cpu.vector_bits()}),
                     peak)
        << name;
  }
}

TEST(Cpu, MeasuredCostsReplaceThoseOfTheTablesOnTheSameCpuOnly) {
  const Calibration calibration{.cpu = "znver4", .instruction_costs = {{"divide_f64.256", {9, 2}}}};
  const Cpu same(x86, "znver4", {.calibration = &calibration});
  EXPECT_EQ(same.cost({Kind::divide_f64, 256})->latency, 9);
  EXPECT_EQ(cycles_between(same, {Kind::divide_f64, 256}), 2);
  EXPECT_EQ(cycles_between(Cpu(x86, "skylake", {.calibration = &calibration}), {Kind::divide_f64, 256}), 8);
}

TEST(Cpu, ABusyHyperthreadDoesNotSlowTheModel) {
  const Calibration calibration{.cpu = "znver3", .instruction_costs = {{"fp_fused.256", {4.1, 1}}}};
  const Cpu cpu(x86, "znver3", {.calibration = &calibration});
  EXPECT_EQ(cpu.cost({Kind::fp_fused, 256})->latency, 4);
  EXPECT_EQ(cycles_between(cpu, {Kind::fp_fused, 256}), 0.5);
}

TEST(CpuName, TheHostHasAModel) { EXPECT_GE(Cpu(host_architecture, host_cpu_name()).vector_bits(), 128); }

TEST(CpuName, AnUnknownCpuGetsTheClosestByItsFeatures) {
  const auto amd = [](const std::string& family, const std::string& flags) {
    return cpu_name_from_cpuinfo(
        x86, "vendor_id\t: AuthenticAMD\ncpu family\t: " + family + "\nflags\t\t: " + flags);
  };
  EXPECT_EQ(amd("25", "avx avx2"), "znver3");
  EXPECT_EQ(amd("25", "avx2 avx512f"), "znver4");
  EXPECT_EQ(amd("31", "avx2 avx512f"), "znver5");
  EXPECT_EQ(cpu_name_from_cpuinfo(x86, "flags : avx2 avx512vl amx_tile\n"), "sapphirerapids");
  EXPECT_EQ(cpu_name_from_cpuinfo(x86, ""), "x86-64");
  EXPECT_EQ(cpu_name_from_cpuinfo(arm, "CPU implementer\t: 0x41\nCPU part\t: 0xd40\n"), "neoverse-v1");
  EXPECT_EQ(cpu_name_from_cpuinfo(arm, "Features\t: fp asimd sve sve2\nCPU implementer\t: 0x7f\n"),
            "neoverse-v2");
}

}  // namespace
}  // namespace loopglass::machine
