#include "advice/toolchain/toolchain.h"

#include <gtest/gtest.h>

namespace loopglass::advice {
namespace {

bool is_native(const std::string& flags, const char* cpu_name,
               Architecture architecture = Architecture::x86_64) {
  const machine::Cpu cpu(architecture, cpu_name);
  const auto unit =
      std::make_shared<binary::CompileUnit>(binary::describe_producer("GNU C17 12.2.0 -O3 " + flags));
  return Toolchain(unit, {}, cpu).is_on(Switch::native_cpu);
}

TEST(Toolchain, ATargetIsNativeOnlyIfItHasTheCpusNewestVectors) {
  EXPECT_FALSE(is_native("-march=x86-64", "znver3"));
  EXPECT_FALSE(is_native("-march=nehalem", "znver3"));
  EXPECT_FALSE(is_native("-march=sandybridge", "znver3"));
  EXPECT_TRUE(is_native("-march=haswell", "znver3"));
  EXPECT_FALSE(is_native("-march=skylake", "icelake-server"));
  EXPECT_FALSE(is_native("-march=znver2", "znver4"));
  EXPECT_TRUE(is_native("-march=x86-64-v4", "znver4"));
  EXPECT_TRUE(is_native("-march=znver3 -mavx512f", "znver4"));
  EXPECT_TRUE(is_native("-march=native", "znver4"));
  EXPECT_TRUE(is_native("-march=x86-64", "nehalem"));
}

TEST(Toolchain, AnArmTargetIsNativeOnlyWithSve) {
  EXPECT_FALSE(is_native("-march=armv8.2-a", "neoverse-v1", Architecture::aarch64));
  EXPECT_FALSE(is_native("-mcpu=neoverse-n1", "neoverse-v1", Architecture::aarch64));
  EXPECT_TRUE(is_native("-march=armv8.2-a+crc+sve", "neoverse-v1", Architecture::aarch64));
  EXPECT_TRUE(is_native("-march=armv9-a", "neoverse-v2", Architecture::aarch64));
  EXPECT_TRUE(is_native("-march=armv8-a", "neoverse-n1", Architecture::aarch64));
}

}  // namespace
}  // namespace loopglass::advice
