#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "code/flow/function_flow.h"
#include "harness/scratch.h"

namespace loopglass::flow {
namespace {

using ::testing::HasSubstr;

/// A shared library built from text, and the flow of its functions.
class Library {
 public:
  Library(const std::string& compiler, std::string_view file_name, const std::string& source)
      : module_(scratch_.build(compiler, file_name, source)),
        decoder_(isa::make_decoder(module_.architecture())) {}

  FunctionFlow flow_of(std::string_view symbol) const {
    const auto found = std::ranges::find(module_.functions(), symbol, &binary::Function::symbol);
    if (found == module_.functions().end()) throw std::out_of_range(std::string(symbol));
    return recover_flow(module_, *found, *decoder_);
  }

 private:
  testing::Scratch scratch_;
  binary::Module module_;
  std::unique_ptr<isa::Decoder> decoder_;
};

const std::string x86 = "x86_64-linux-gnu-gcc -shared -nostdlib";
const std::string arm = "aarch64-linux-gnu-gcc -shared -nostdlib";

std::string function(const std::string& name, const std::string& body) {
  return ".text; .globl " + name + "; .type " + name + ",%function\n" + name + ": " + body +
         "\n.text; .size " + name + ",.-" + name + "\n";
}

std::size_t most_successors(const Graph& graph) {
  std::size_t most = 0;
  for (const Block& block : graph.blocks) most = std::max(most, block.successors.size());
  return most;
}

constexpr std::size_t case_count = 16;
const std::string dispatchers = R"(
#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define WORK(n) out[n] = x; x = x * (n + 2) + out[n + 20];
#define CASE(n) case n + 3: WORK(n) break;
long checked(const signed char *code, volatile long *out, long x) {
  for (;; code++) switch (*code) { EACH(CASE) default: return x; }
}
long unchecked(const int *code, volatile long *out, long x) {
  for (;;) switch (*code++) { EACH(CASE) default: __builtin_unreachable(); }
}
#define LABEL(n) &&handler##n,
#define HANDLER(n) handler##n: WORK(n) if (n == 15) return x; goto *handlers[*code++];
long threaded(const unsigned char *code, volatile long *out, long x) {
  static const void *const handlers[] = {EACH(LABEL)};
  goto *handlers[*code++];
  EACH(HANDLER)
}
int main(void) { return 0; }
)";

class JumpTables : public ::testing::TestWithParam<std::string> {};

TEST_P(JumpTables, LeadToEveryCaseAndMakeOneLoop) {
  const Library library(GetParam() + " -nostdlib -Wl,-emain", "dispatchers.c", dispatchers);
  for (const char* name : {"checked", "unchecked", "threaded"}) {
    SCOPED_TRACE(name);
    const FunctionFlow flow = library.flow_of(name);
    EXPECT_EQ(most_successors(flow.graph), case_count);
    EXPECT_FALSE(flow.graph.has_unresolved_jump);
    EXPECT_EQ(flow.graph.problem, "");
    EXPECT_GE(flow.forest.loops.at(0).blocks.size(), case_count - 1);  // One case may return.
  }
  // Not `unchecked`: gcc sends its impossible default to one of the cases, which makes further real cycles.
  for (const char* name : {"checked", "threaded"})
    EXPECT_EQ(library.flow_of(name).forest.loops.size(), 1) << name;
}

INSTANTIATE_TEST_SUITE_P(
    Compilers, JumpTables,
    ::testing::Values("gcc -O0", "gcc -O2", "gcc -O2 -fno-pie -no-pie -fcf-protection", "clang-22 -O0",
                      "clang-22 -O2", "aarch64-linux-gnu-gcc -O0",
                      "aarch64-linux-gnu-gcc -O2 -mbranch-protection=standard",
                      "clang-22 --target=aarch64-linux-gnu -O2 -mbranch-protection=standard"));

TEST(Flow, FindsATableWhoseAddressWasSpilled) {
  const Library library(x86, "f.s", function("f", R"(
      lea table(%rip),%rax; mov %rax,8(%rsp)
   1: and $3,%edi; mov 8(%rsp),%rdx; movslq (%rdx,%rdi,4),%rax; add %rdx,%rax; jmp *%rax
   2: inc %edi; jmp 1b
   3: dec %edi; jmp 1b
   4: ret
      .section .rodata; table: .long 2b-table, 3b-table, 4b-table, 4b-table)"));
  const FunctionFlow flow = library.flow_of("f");
  EXPECT_EQ(most_successors(flow.graph), 3);
  EXPECT_EQ(flow.forest.loops.size(), 1);
}

TEST(Flow, TellsAnUnresolvedJumpFromATailCall) {
  const Library library(x86, "f.s",
                        function("tail", "mov (%rdi),%rax; jmp *16(%rax)") +
                            function("lost", "jmp *%rdi; 1: dec %esi; jne 1b; ret"));
  EXPECT_FALSE(library.flow_of("tail").graph.has_unresolved_jump);
  const FunctionFlow lost = library.flow_of("lost");
  EXPECT_TRUE(lost.graph.has_unresolved_jump);
  EXPECT_EQ(lost.graph.roots.size(), 2);
  EXPECT_EQ(lost.forest.loops.size(), 1);
}

/// It has a loop only if `call` returns.
std::string caller(const std::string& name, const std::string& call) {
  return function(
      name, "test %edi,%edi; js 2f; 1: test %esi,%esi; js 3f; ret; 3: " + call + "; 2: neg %edi; jmp 1b");
}

TEST(Flow, ACallThatNeverReturnsMakesNoLoop) {
  const Library library(
      x86, "f.s",
      function("stop", "push %rax; call exit@PLT") + function("via_jump", "jmp stop@PLT") +
          function("resume", "ret") + ".hidden hidden\n" +
          function("hidden", "test %edi,%edi; jne 1f; ud2; 1: call abort@PLT") +
          caller("by_name", "call abort@PLT") + caller("by_slot", "call *abort@GOTPCREL(%rip)") +
          caller("local", "call hidden") + caller("exported", "call stop@PLT") +
          caller("by_tail_call", "call via_jump@PLT") + caller("returning", "call resume@PLT") +
          caller("unknown", "call elsewhere@PLT") +
          function("seen_last",
                   "js 2f; jp 4f; 1: js 3f; ret; 3: call elsewhere@PLT; 2: jmp 1b; 4: call elsewhere@PLT"));
  for (const char* name : {"by_name", "by_slot", "local", "exported", "by_tail_call", "seen_last"})
    EXPECT_EQ(library.flow_of(name).forest.loops.size(), 0) << name;
  for (const char* name : {"returning", "unknown"})
    EXPECT_EQ(library.flow_of(name).forest.loops.size(), 1) << name;
}

TEST(Flow, FollowsAnAarch64StubToAFunctionThatNeverReturns) {
  const Library library(
      arm, "f.s",
      function("stop", "bl abort") + function("f", "cbz x0,2f; 1: cbz x1,3f; ret; 3: bl stop; 2: b 1b"));
  EXPECT_EQ(library.flow_of("f").forest.loops.size(), 0);
}

TEST(Flow, ALoopHoldsItsColdPartAndALandingPadIsARoot) {
  const Library library("g++ -O2 -shared -fPIC", "f.cpp", R"(
      [[gnu::cold]] void rare() noexcept;
      void step();
      extern "C" void cold(const int* x, int n) { do if (*x++ < 0) rare(); while (--n); }
      extern "C" void catches(int n) { do try { step(); } catch (...) {} while (--n); })");
  const FunctionFlow cold = library.flow_of("cold");
  ASSERT_EQ(cold.forest.loops.size(), 1);
  EXPECT_TRUE(std::ranges::any_of(cold.forest.loops[0].blocks, [&](BlockId block) {
    return std::ranges::any_of(cold.graph.instructions_of(block), &isa::Instruction::is_call);
  }));
  const FunctionFlow catches = library.flow_of("catches");
  EXPECT_EQ(catches.graph.roots.size(), 2);
  EXPECT_EQ(catches.forest.loops.size(), 1);
}

TEST(Flow, LeavesOutPaddingAndData) {
  // The data decodes as a loop, and then as an instruction that swallows the real loop.
  const Library library(x86, "f.s",
                        function("f",
                                 "mov 2f(%rip),%eax; jmp 1f; nop; 2: .byte 0xeb,0xfe,0x48,0xb8; 1: dec %eax; "
                                 "dec %rcx; dec %rdx; jne 1b; ret; int3"));
  const FunctionFlow flow = library.flow_of("f");
  EXPECT_EQ(flow.graph.instructions.size(), 7);
  EXPECT_EQ(flow.graph.problem, "");
  ASSERT_EQ(flow.forest.loops.size(), 1);
  EXPECT_EQ(flow.graph.blocks[flow.forest.loops[0].header].count, 4);
  EXPECT_FALSE(flow.graph.block_at(flow.graph.instructions[1].end()));
}

TEST(Flow, LeavesOutAnAarch64LiteralPool) {
  const Library library(arm, "f.s", function("f", "ldr w0,1f; ret; 1: .word 0x14000000"));
  EXPECT_EQ(library.flow_of("f").graph.instructions.size(), 2);
}

TEST(Flow, SaysWhereItCannotDecodeAndKeepsTheRest) {
  const Library library(x86, "f.s",
                        function("invalid", "1: dec %eax; jne 1b; .byte 0x06; ret") +
                            function("overlap", "je 1f; lock; 1: incl (%rdi); ret"));
  const FunctionFlow invalid = library.flow_of("invalid");
  EXPECT_THAT(invalid.graph.problem, HasSubstr("not a known instruction"));
  EXPECT_EQ(invalid.forest.loops.size(), 1);
  EXPECT_THAT(library.flow_of("overlap").graph.problem, HasSubstr("inside an instruction"));
}

TEST(Flow, SeparatesLoopsThatShareAHeaderOnlyIfTheCountRestarts) {
  const std::string inner = "1: addsd (%rdi,%rax,8),%xmm0; inc %rax; cmp %rax,%rsi; jne 1b; ";
  const Library library(x86, "f.s",
                        function("nest", inner + "xor %eax,%eax; dec %rdx; jne 1b; ret") +
                            function("branches", inner + "add $8,%rsi; dec %rdx; jne 1b; ret"));
  const LoopForest nest = library.flow_of("nest").forest;
  ASSERT_EQ(nest.loops.size(), 2);
  EXPECT_THAT(nest.loops[0].own_blocks, ::testing::ElementsAre(nest.loops[0].header));
  EXPECT_THAT(nest.loops[1].blocks, ::testing::ElementsAre(0));
  EXPECT_EQ(library.flow_of("branches").forest.loops.size(), 1);
}

TEST(Flow, AStepInARegisterIsKnownOnlyIfItIsAlwaysTheSame) {
  const auto loop = [](const std::string& name, const std::string& before, const std::string& inside) {
    return function(
        name, ".arch armv9-a; cntd x5; " + before + "; 1: add x0,x0,x5; " + inside + "; cbnz x1,1b; ret");
  };
  const Library library(arm, "f.s",
                        loop("hoisted", "lsl x5,x5,#3", "") + loop("either", "cbz x2,1f; mov x5,#1", "") +
                            loop("growing", "", "add x5,x5,#1") + loop("clobbered", "", "bl other"));
  const auto step_of = [&](const char* name) -> std::optional<std::int64_t> {
    const FunctionFlow flow = library.flow_of(name);
    const isa::Assignment step =
        flow.graph.instructions_of(flow.forest.loops.at(0).header)[0].assignments()[0];
    return step.right.factor == 0 ? std::optional(step.constant) : std::nullopt;
  };
  EXPECT_EQ(step_of("hoisted"), 2 * 8);
  for (const char* name : {"either", "growing", "clobbered"}) EXPECT_EQ(step_of(name), std::nullopt) << name;
}

void expect_well_formed(const Graph& graph) {
  std::uint32_t next = 0;
  for (BlockId id = 0; id < graph.blocks.size(); ++id) {
    ASSERT_EQ(graph.blocks[id].first, next);
    ASSERT_GT(graph.blocks[id].count, 0);
    next += graph.blocks[id].count;
    for (const BlockId successor : graph.blocks[id].successors)
      ASSERT_EQ(std::ranges::count(graph.blocks.at(successor).predecessors, id), 1);
  }
  ASSERT_EQ(next, graph.instructions.size());
  for (std::size_t index = 1; index < next; ++index)
    ASSERT_LE(graph.instructions[index - 1].end(), graph.instructions[index].address);
}

TEST(Flow, RandomBytesGiveAWellFormedGraph) {
  constexpr int functions = 100;
  std::mt19937 random(1);
  std::string source;
  for (int index = 0; index < functions; ++index) {
    std::string words = ".long 0x90909090";
    for (int word = 0; word < 200; ++word) words += "," + std::to_string(random());
    source += function("f" + std::to_string(index), words);
  }
  for (const std::string& compiler : {x86, arm}) {
    const Library library(compiler, "f.s", source);
    for (int index = 0; index < functions; ++index)
      expect_well_formed(library.flow_of("f" + std::to_string(index)).graph);
  }
}

}  // namespace
}  // namespace loopglass::flow
