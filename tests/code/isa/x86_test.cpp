#include <gtest/gtest.h>

#include <set>

#include "code/isa/listing.h"

namespace loopglass::isa {
namespace {

constexpr Architecture x86 = Architecture::x86_64;

TEST(X86, ArithmeticCountsAFlopALaneAndTwoIfFused) {
  expect_each(x86, &Listing::vectorization,
              {
                  {"addsd %xmm1,%xmm0", "scalar 64, 1 flop"},
                  {"mulps %xmm1,%xmm0", "packed 128, 4 flop"},
                  {"vfmadd231sd %xmm1,%xmm2,%xmm0", "scalar 64, 2 flop"},
                  {"vfnmsub213pd (%rax),%ymm2,%ymm0", "packed 256, 8 flop"},
                  {"vaddps (%rax){1to16},%zmm2,%zmm0{%k1}", "packed 512, 16 flop"},
                  {"vaddph %ymm1,%ymm2,%ymm0", "packed 256, 16 flop"},
                  {"vsqrtpd %ymm1,%ymm0", "packed 256, 4 flop"},
                  {"rsqrtss %xmm1,%xmm0", "scalar 32, 1 flop"},
                  {"vmaxpd %ymm1,%ymm2,%ymm0", "packed 256, 0 flop"},
                  {"vpmulld %ymm1,%ymm2,%ymm0", "packed 256, 0 flop"},
                  {"pminsd %xmm1,%xmm0", "packed 128, 0 flop"},
                  {"fmulp", "scalar 80, 1 flop"},
                  {"faddl (%rax)", "scalar 64, 1 flop"},
              });
}

TEST(X86, MovesAndShufflesAreAsWideAsWhatTheyMove) {
  expect_each(x86, &Listing::vectorization,
              {
                  {"movapd %xmm1,%xmm0", "packed 128, 0 flop"},
                  {"movupd (%rax),%xmm0", "packed 128, 0 flop"},
                  {"vxorpd %xmm0,%xmm0,%xmm0", "packed 128, 0 flop"},
                  {"vzeroupper", "packed 256, 0 flop"},
                  {"movq $1,(%rax)", "scalar 32, 0 flop"},
                  {"movhpd (%rax),%xmm0", "scalar 64, 0 flop"},
                  {"movhps (%rax),%xmm0", "packed 64, 0 flop"},
                  {"vbroadcastss (%rax),%ymm0", "scalar 32, 0 flop"},
                  {"movddup %xmm1,%xmm0", "scalar 64, 0 flop"},
                  {"vmovddup %ymm1,%ymm0", "packed 256, 0 flop"},
                  {"unpcklps %xmm1,%xmm0", "packed 64, 0 flop"},
                  {"movd %eax,%xmm0", "scalar 32, 0 flop"},
                  {"vextractf128 $1,%ymm1,%xmm0", "packed 128, 0 flop"},
                  {"vinsertf64x4 $1,%ymm1,%zmm2,%zmm0", "packed 256, 0 flop"},
                  {"vcvtps2pd %xmm1,%ymm0", "packed 128, 0 flop"},
                  {"vpmovzxbd (%rax),%ymm0", "packed 64, 0 flop"},
                  {"vcvtpd2ps %ymm1,%xmm0", "packed 256, 0 flop"},
                  {"cvttsd2si (%rax),%ecx", "scalar 64, 0 flop"},
                  {"vgatherdpd %ymm2,(%rax,%xmm1,8),%ymm0", "packed 256, 0 flop"},
                  {"vgatherqps %xmm2,(%rax,%ymm1,4),%xmm0", "packed 128, 0 flop"},
              });
}

TEST(X86, OnlyGeneralInstructionsThatCouldBeVectorizedAreCandidates) {
  expect_each(x86, &Listing::vectorization,
              {
                  {"imul %rax,%rcx", "scalar 64, 0 flop"},
                  {"movzbl (%rax),%ecx", "scalar 32, 0 flop"},
                  {"movzbl %al,%ecx", "no"},
                  {"lea 8(%rax),%rcx", "no"},
                  {"cltq", "scalar 64, 0 flop"},
                  {"cqto", "no"},
                  {"push %rax", "no"},
                  {"xchg %rax,%rcx", "no"},
                  {"nopw (%rax)", "no"},
                  {"prefetcht0 (%rax)", "no"},
                  {"kandw %k1,%k2,%k3", "no"},
                  {"ret", "no"},
              });
}

TEST(X86, AccessesAreTheExplicitMemoryOperands) {
  expect_each(x86, &Listing::access,
              {
                  {"movsd 9(%rip),%xmm0", "load 8 at " + std::to_string(Listing::origin.value + 8 + 9)},
                  {"vmovupd %ymm0,-32(%rdi,%rax,8)", "store 32 at %rdi + 8*%rax + -32"},
                  {"addl $1,(%rdi)", "update 4 at %rdi"},
                  {"vmulpd (%rsi){1to8},%zmm1,%zmm0", "load 8 at %rsi"},
                  {"vgatherdpd %ymm2,(%rax,%xmm1,8),%ymm0", "load 32 at %rax + 8*s32(%xmm1)"},
                  {"vgatherqps (%rax,%zmm1,4),%ymm0{%k1}", "load 32 at %rax + 4*%xmm1"},
                  {"vpscatterdd %zmm0,(%rax,%zmm1,4){%k1}", "store 64 at %rax + 4*s32(%xmm1)"},
                  {"fstpt (%rax)", "store 10 at %rax"},
                  {"lea (%rax),%rcx", ""},
                  {"nopl (%rax)", ""},
                  {"prefetchw (%rax)", ""},
                  {"push %rax", ""},
                  {"rep movsb", ""},
              });
}

TEST(X86, AnInstructionReadsTheRegistersThatItMustWaitFor) {
  expect_each(x86, &Listing::registers,
              {
                  {"sqrtsd %xmm1,%xmm0", "%xmm0 <- %xmm0 %xmm1"},
                  {"cvtsi2sd %eax,%xmm0", "%xmm0 <- %rax %xmm0"},
                  {"movsd %xmm1,%xmm0", "%xmm0 <- %xmm0 %xmm1"},
                  {"movsd (%rax),%xmm0", "%xmm0 <- %rax"},
                  {"movapd %xmm1,%xmm0", "%xmm0 <- %xmm1"},
                  {"vaddpd %zmm1,%zmm2,%zmm0", "%xmm0 <- %xmm1 %xmm2"},
                  {"vaddpd %zmm1,%zmm2,%zmm0{%k1}", "%xmm0 <- %xmm0 %xmm1 %xmm2 %k1"},
                  {"vaddpd %zmm1,%zmm2,%zmm0{%k1}{z}", "%xmm0 <- %xmm1 %xmm2 %k1"},
                  {"mov %cl,%al", "%rax <- %rax %rcx"},
                  {"cmovl %rcx,%rax", "%rax <- %rax %rcx flags"},
                  {"inc %rax", "%rax flags <- %rax"},
                  {"adc %rcx,%rax", "%rax flags carry <- %rax %rcx carry"},
                  {"xor %eax,%eax", "%rax flags carry <-"},
                  {"vxorps %xmm1,%xmm1,%xmm0", "%xmm0 <-"},
                  {"pcmpeqd %xmm0,%xmm0", "%xmm0 <-"},
                  {"vpternlogd $255,%zmm0,%zmm0,%zmm0", "%xmm0 <-"},
                  {"subpd %xmm0,%xmm0", "%xmm0 <- %xmm0"},
                  {"call *%rax", "<- %rax %rsp"},
              });
}

TEST(X86, SimpleIntegerInstructionsSayWhatTheyCompute) {
  expect_each(x86, &Listing::assignments,
              {
                  {"mov $5,%eax", "%rax = u32(5)"},
                  {"mov (%rsi),%rax", "%rax = memory"},
                  {"movslq %ecx,%rax", "%rax = s32(%rcx)"},
                  {"cltq", "%rax = s32(%rax)"},
                  {"movzwl (%rsi),%eax", "%rax = u16(memory)"},
                  {"sub %rcx,%rax", "%rax = %rax + -1*%rcx"},
                  {"sub $-128,%rax", "%rax = %rax + 128"},
                  {"addl $4,8(%rsp)", "memory = u32(memory + 4)"},
                  {"lea 3(%rsi,%rcx,8),%rax", "%rax = %rsi + 8*%rcx + 3"},
                  {"dec %rax", "%rax = %rax + -1"},
                  {"neg %rax", "%rax = -1*%rax"},
                  {"not %rax", "%rax = -1*%rax + -1"},
                  {"shl $4,%rax", "%rax = 16*%rax"},
                  {"imul $24,%rcx,%rax", "%rax = 24*%rcx"},
                  {"imul %rcx,%rax", "%rax = %rax * %rcx"},
                  {"and $-8,%rax", "%rax = %rax & -8"},
                  {"xor %eax,%eax", "%rax = u32(0)"},
                  {"push %rbx", "%rsp = %rsp + -8"},
                  {"pop %rbx", "%rsp = %rsp + 8"},
                  {"mov %cl,%al", ""},
                  {"movzbl %ah,%ecx", ""},
                  {"shr $1,%rax", ""},
                  {"shl %cl,%rax", ""},
              });
}

TEST(X86, InstructionsThatSetFlagsSayWhatTheyCompare) {
  expect_each(x86, &Listing::comparison,
              {
                  {"cmp %rcx,%rax", "%rax vs %rcx"},
                  {"cmpb $11,(%rdi)", "memory vs 11"},
                  {"test %eax,%eax", "%rax vs 0"},
                  {"dec %rcx", "%rcx vs 1"},
                  {"add $8,%rax", "%rax vs -8"},
                  {"sub %rcx,%rax", "%rax vs %rcx"},
                  {"test $1,%al", ""},
              });
}

TEST(X86, ControlFlowHasItsKindConditionAndTarget) {
  const Listing code(x86, "top: ja top; call top; notrack jmp *%rdx; jmp *8(%rax); ud2; xend; rep ret");
  EXPECT_EQ(code[0].control, Control::branch);
  EXPECT_EQ(code[0].condition, Condition::above);
  EXPECT_EQ(code[0].target, Listing::origin);
  EXPECT_EQ(code.text(0), "ja 0x10000");
  EXPECT_EQ(code[1].control, Control::call);
  EXPECT_EQ(code[1].target, Listing::origin);
  EXPECT_EQ(code[2].control, Control::indirect_jump);
  EXPECT_EQ(code[2].target_register, 1);
  EXPECT_EQ(code.access(3), "load 8 at %rax + 8");
  EXPECT_EQ(code[4].control, Control::trap);
  EXPECT_EQ(code[5].control, Control::next);
  EXPECT_EQ(code[6].control, Control::ret);
}

TEST(X86, TheAddendOfAFusedMultiplyAddFollowsItsDigits) {
  const Listing code(
      x86,
      "vfmadd132pd %ymm2,%ymm1,%ymm0; vfmadd213pd %ymm2,%ymm1,%ymm0; vfmadd231pd %ymm2,%ymm1,%ymm0{%k1}");
  EXPECT_EQ(code[0].key_source, first_vector_register + 1);
  EXPECT_EQ(code[1].key_source, first_vector_register + 2);
  EXPECT_EQ(code[2].key_source, first_vector_register + 0);
}

TEST(X86, TheX87StackMovesWithLoadsAndPops) {
  const Listing code(x86, "fldl (%rax); fmul %st(2),%st; faddp %st,%st(1); fucompp");
  EXPECT_EQ(code[0].x87_push, 1);
  EXPECT_EQ(code[1].x87_push, 0);
  EXPECT_EQ(code[2].x87_push, -1);
  EXPECT_EQ(code.registers(2), "%st(1) <- %st(0) %st(1)");
  EXPECT_EQ(code[3].x87_push, -2);
}

TEST(X86, EachInstructionNamesTheExtensionThatItNeeds) {
  const Listing code(
      x86,
      "addpd %xmm0,%xmm1; pmulld %xmm0,%xmm1; vaddpd %ymm0,%ymm1,%ymm2; vfmadd231pd %ymm0,%ymm1,%ymm2;"
      "vpaddd %ymm0,%ymm1,%ymm2; vaddpd %ymm16,%ymm1,%ymm2; kmovw %eax,%k1");
  using enum Extension;
  std::vector<Extension> extensions;
  for (const Instruction& instruction : code.all()) extensions.push_back(instruction.extension);
  EXPECT_EQ(extensions, (std::vector{base, sse4, avx, fma, avx2, avx512, avx512}));
}

TEST(X86, FormsDifferWithCostButNotWithRegisters) {
  const Listing same(x86, "vaddpd 8(%rax),%ymm1,%ymm2; vaddpd 800(%rsi),%ymm9,%ymm3");
  EXPECT_EQ(same[0].form, same[1].form);
  const Listing different(
      x86,
      "vaddpd %xmm0,%xmm1,%xmm2; vaddpd %ymm0,%ymm1,%ymm2; vaddpd (%rax),%ymm1,%ymm2;"
      "xor %eax,%eax; xor %eax,%ecx; xor %rax,%rcx; lea 1(%rax),%rcx; lea 1(%rax,%rdx),%rcx;"
      "incl (%rax); lock incl (%rax); movsb; rep movsb");
  std::set<std::uint32_t> forms;
  for (const Instruction& instruction : different.all()) forms.insert(instruction.form);
  EXPECT_EQ(forms.size(), different.all().size());
}

TEST(X86, AnInstructionNewerThanZydisKeepsItsLengthAndControlFlow) {
  const Listing code(x86, "add %r16,%r17; jmp *%r16; lock incl (%rax)");
  EXPECT_EQ(code[0].operation, Operation::unknown);
  EXPECT_EQ(code[0].extension, Extension::apx);
  EXPECT_EQ(code.text(0), "addq %r16, %r17");
  EXPECT_EQ(code[1].control, Control::indirect_jump);
  EXPECT_EQ(code.text(2), "lock incl (%rax)");
}

}  // namespace
}  // namespace loopglass::isa
