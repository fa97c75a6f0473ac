#include <gtest/gtest.h>

#include "code/isa/listing.h"

namespace loopglass::isa {
namespace {

constexpr Architecture arm = Architecture::aarch64;

TEST(Aarch64, ArithmeticCountsAFlopALaneAndTwoIfFused) {
  expect_each(arm, &Listing::vectorization,
              {
                  {"fmadd d0,d1,d2,d3", "scalar 64, 2 flop"},
                  {"fnmul s0,s1,s2", "scalar 32, 1 flop"},
                  {"fmla d0,d1,v2.d[1]", "scalar 64, 2 flop"},
                  {"fmla v0.4s,v1.4s,v2.s[1]", "packed 128, 8 flop"},
                  {"fadd v0.2s,v1.2s,v2.2s", "packed 64, 2 flop"},
                  {"faddp d0,v1.2d", "scalar 64, 1 flop"},
                  {"fabd d0,d1,d2", "scalar 64, 1 flop"},
                  {"fmaxnm v0.2d,v1.2d,v2.2d", "packed 128, 0 flop"},
                  {"mla v0.4s,v1.4s,v2.4s", "packed 128, 0 flop"},
                  {"madd x0,x1,x2,x3", "scalar 64, 0 flop"},
              });
}

TEST(Aarch64, SveFollowsTheVectorLength) {
  expect_each(arm, &Listing::vectorization,
              {
                  {"fmad z0.d,p0/m,z1.d,z2.d", "packed 512, 16 flop"},
                  {"fdivr z0.s,p0/m,z0.s,z1.s", "packed 512, 16 flop"},
                  {"fadda d0,p0,d0,z1.d", "packed 512, 8 flop"},
                  {"faddv d0,p0,z1.d", "packed 512, 7 flop"},
                  {"fcmgt p1.d,p0/z,z0.d,z1.d", "packed 512, 0 flop"},
                  {"ld1sw z0.d,p0/z,[x0]", "packed 256, 0 flop"},
                  {"whilelo p0.d,x0,x1", "no"},
                  {"ptrue p0.b", "no"},
              },
              512);
  expect_each(arm, &Listing::assignments,
              {
                  {"incd x4", "x4 = x4 + 8"},
                  {"decw x4,all,mul #2", "x4 = x4 + -32"},
                  {"cntb x0", "x0 = 64"},
                  {"addvl x0,x1,#-2", "x0 = x1 + -128"},
                  {"incd x4,vl3", ""},
              },
              512);
}

TEST(Aarch64, MovesAndConversionsAreAsWideAsWhatTheyMove) {
  expect_each(arm, &Listing::vectorization,
              {
                  {"ldr q0,[x0]", "packed 128, 0 flop"},
                  {"ldur q0,[x0,#-8]", "packed 128, 0 flop"},
                  {"ldp d0,d1,[x0]", "scalar 64, 0 flop"},
                  {"ld1r {v0.4s},[x0]", "scalar 32, 0 flop"},
                  {"ld1 {v0.d}[1],[x0]", "scalar 64, 0 flop"},
                  {"dup v0.2d,v1.d[0]", "scalar 64, 0 flop"},
                  {"movi v0.2d,#0", "packed 128, 0 flop"},
                  {"fcvtl2 v0.2d,v1.4s", "packed 64, 0 flop"},
                  {"fcvtn v0.2s,v1.2d", "packed 128, 0 flop"},
                  {"scvtf d0,w0", "scalar 32, 0 flop"},
                  {"prfm pldl1keep,[x0]", "no"},
                  {"bti c", "no"},
                  {"paciasp", "no"},
              });
}

TEST(Aarch64, AccessesAreInBytes) {
  expect_each(arm, &Listing::access,
              {
                  {"ldr d0,.+8", "load 8 at " + std::to_string(Listing::origin.value + 8)},
                  {"ldr q0,[x1,#32]", "load 16 at x1 + 32"},
                  {"stur d0,[x1,#-8]", "store 8 at x1 + -8"},
                  {"ldr s0,[x1,w2,sxtw #2]", "load 4 at x1 + 4*s32(x2)"},
                  {"ldrh w0,[x1,x2]", "load 2 at x1 + x2"},
                  {"ldpsw x0,x1,[x2,#8]", "load 8 at x2 + 8"},
                  {"stp q0,q1,[x2,#-64]!", "store 32 at x2 + -64"},
                  {"ldr d0,[x1],#24", "load 8 at x1"},
                  {"ld3 {v0.2d-v2.2d},[x0]", "load 48 at x0"},
                  {"ld2r {v0.4s,v1.4s},[x0]", "load 8 at x0"},
                  {"ld1d z0.d,p0/z,[x1,x4,lsl #3]", "load 32 at x1 + 8*x4"},
                  {"st1w z0.d,p0,[x1,#2,mul vl]", "store 16 at x1 + 32"},
                  {"ld2d {z0.d,z1.d},p0/z,[x0,#4,mul vl]", "load 64 at x0 + 128"},
                  {"ld1rd z0.d,p0/z,[x0,#16]", "load 8 at x0 + 16"},
                  {"ld1w z0.s,p0/z,[x0,z1.s,sxtw #2]", "load 32 at x0 + 4*s32(v1)"},
                  {"st1d z0.d,p0,[z1.d,#16]", "store 32 at v1 + 16"},
                  {"ldaddal w0,w1,[x2]", "update 4 at x2"},
                  {"stlxr w3,x0,[x2]", "store 8 at x2"},
              },
              256);
}

TEST(Aarch64, IndexedAddressesStepTheirBase) {
  expect_each(arm, &Listing::assignments,
              {
                  {"ldr d0,[x1],#24", "x1 = x1 + 24"},
                  {"stp x29,x30,[sp,#-32]!", "sp = sp + -32"},
                  {"ldrsw x5,[x2],#4", "x5 = s32(memory); x2 = x2 + 4"},
                  {"strb w5,[x2,#1]!", "memory = u8(x5); x2 = x2 + 1"},
                  {"ld1 {v0.2d,v1.2d},[x0],#32", "x0 = x0 + 32"},
                  {"st2 {v0.4s,v1.4s},[x0],x2", "x0 = x0 + x2"},
              });
}

TEST(Aarch64, SimpleIntegerInstructionsSayWhatTheyCompute) {
  expect_each(arm, &Listing::assignments,
              {
                  {"adrp x0,8192", "x0 = " + std::to_string(Listing::origin.value + 8192)},
                  {"add x0,x1,#1,lsl #12", "x0 = x1 + 4096"},
                  {"sub w0,w1,w2,lsl #3", "x0 = u32(x1 + -8*x2)"},
                  {"add x0,x1,w2,sxtb #2", "x0 = x1 + 4*s8(x2)"},
                  {"neg x0,x1", "x0 = -1*x1"},
                  {"mov x0,x1", "x0 = x1"},
                  {"mov x0,#-2", "x0 = -2"},
                  {"mov x0,#0x00ff00ff00ff00ff", "x0 = " + std::to_string(0x00ff00ff00ff00ff)},
                  {"and w0,w1,#0xff", "x0 = u32(x1 & 255)"},
                  {"and x0,x1,#-16", "x0 = x1 & -16"},
                  {"lsl x0,x1,#3", "x0 = 8*x1"},
                  {"sxtw x0,w1", "x0 = s32(x1)"},
                  {"sbfiz x0,x1,#3,#32", "x0 = 8*s32(x1)"},
                  {"smull x0,w1,w2", "x0 = s32(x1) * s32(x2)"},
                  {"lsr x0,x1,#3", ""},
                  {"add x0,x1,x2,asr #1", ""},
                  {"cmp x0,x1", ""},
              });
}

TEST(Aarch64, ComparisonsIncludeThoseOfBranchesAndPredicates) {
  expect_each(arm, &Listing::comparison,
              {
                  {"cmp x0,x1", "x0 vs x1"},
                  {"cmn w0,#1", "x0 vs -1"},
                  {"subs x3,x3,#8", "x3 vs 8"},
                  {"cbnz x2,.", "x2 vs 0"},
                  {"whilelo p0.d,x4,x3", "x4 vs x3"},
                  {"sub x3,x3,#8", ""},
                  {"ccmp x0,x1,#0,ne", ""},
              });
}

TEST(Aarch64, AnInstructionReadsTheRegistersThatItMustWaitFor) {
  expect_each(arm, &Listing::registers,
              {
                  {"fmla v0.2d,v1.2d,v2.2d", "v0 <- v0 v1 v2"},
                  {"fneg z0.d,p1/m,z1.d", "v0 <- v0 v1 p1"},
                  {"ld1d z0.d,p1/z,[x0]", "v0 <- x0 p1"},
                  {"ld2 {v0.2d,v1.2d},[x0],#32", "x0 v0 v1 <- x0"},
                  {"fmov v0.d[1],x0", "v0 <- x0 v0"},
                  {"csel x0,x1,xzr,lt", "x0 <- x1 flags"},
                  {"eor v0.16b,v1.16b,v1.16b", "v0 <-"},
              });
}

TEST(Aarch64, OperandsMakeAliases) {
  const Listing code(arm,
                     "mul x0,x1,x2; madd x0,x1,x2,x3; cmp x0,#1; subs x0,x0,#1; mov v0.16b,v1.16b;"
                     "orr v0.16b,v1.16b,v2.16b; movi v0.4s,#0; movi v0.4s,#1; ldur d0,[x0,#-8]; fmopa "
                     "za0.s,p0/m,p1/m,z0.s,z1.s");
  using enum Operation;
  std::vector<Operation> operations;
  for (const Instruction& instruction : code.all()) operations.push_back(instruction.operation);
  EXPECT_EQ(operations, (std::vector{multiply, fused_multiply_add, compare, add, move, logic, zeroing, move,
                                     move, unknown}));
  for (std::size_t index = 0; index < 8; index += 2)
    EXPECT_NE(code[index].form, code[index + 1].form) << index;
}

TEST(Aarch64, ControlFlowIncludesAuthenticatedBranches) {
  const Listing code(
      arm, "top: b.ls top; tbz x0,#3,top; bl top; braa x1,x2; blraaz x3; retaa; brk #1; brka p0.b,p1/z,p2.b");
  using enum Control;
  std::vector<Control> controls;
  for (const Instruction& instruction : code.all()) controls.push_back(instruction.control);
  EXPECT_EQ(controls, (std::vector{branch, branch, call, indirect_jump, indirect_call, ret, trap, next}));
  for (std::size_t index = 0; index < 3; ++index) EXPECT_EQ(code[index].target, Listing::origin);
  EXPECT_EQ(code[0].condition, Condition::below_equal);
  EXPECT_EQ(code[3].target_register, 1);
  EXPECT_EQ(code.text(2), "bl 0x10000");
}

}  // namespace
}  // namespace loopglass::isa
