#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <map>
#include <sstream>

#include "collect/sample/unwind/unwinder.h"
#include "harness/scratch.h"
#include "support/files.h"

namespace loopglass::sample {
namespace {

using std::uint64_t;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr uint64_t stack_top = 0x7000'0000;
constexpr unsigned rbx = 3, rbp = 6, rsp = 7;

// A label that starts with in_ marks a return address, and one with at_ a place to be sampled.
constexpr std::string_view x86_program = R"(
  .globl _start
_start: .cfi_startproc; .cfi_undefined rip
  call outer
in_start: hlt; .cfi_endproc

outer: .cfi_startproc
  push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16
  mov %rsp, %rbp; .cfi_def_cfa_register rbp
  call middle
in_outer: leave; ret; .cfi_endproc

middle: .cfi_startproc
  push %rbx; .cfi_def_cfa_offset 16
  call leaf
in_middle: call *%rax
in_middle_by_pointer: call kernel
in_middle_to_kernel: pop %rbx; ret; .cfi_endproc

leaf: .cfi_startproc
  push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16
at_leaf: call *%rax
in_leaf: pop %rbp; .cfi_def_cfa_offset 8
at_return: ret; .cfi_endproc

# As gcc describes a frame that it aligns for AVX: the CFA is saved at -8(%rbp), and %rbp at (%rbp).
aligned: .cfi_startproc; .cfi_escape 0x0f, 3, 0x76, 0x78, 0x06; .cfi_escape 0x10, 6, 2, 0x76, 0
at_aligned: ret; .cfi_endproc

kernel: nop
at_kernel: ret
)";

constexpr std::string_view aarch64_program = R"(
  .globl _start
_start: .cfi_startproc; .cfi_undefined x30
  bl outer
in_start: nop; .cfi_endproc

outer: .cfi_startproc
  hint 25; .cfi_negate_ra_state
  stp x29, x30, [sp, -32]!; .cfi_def_cfa_offset 32; .cfi_offset x29, -32; .cfi_offset x30, -24
  bl leaf
in_outer: blr x1
in_outer_by_pointer: ret; .cfi_endproc

leaf: .cfi_startproc
at_leaf: ret; .cfi_endproc

// As gcc describes a frame with one SVE register: the CFA is sp + 8 * VG.
scalable: .cfi_startproc; .cfi_escape 0x0f, 8, 0x8f, 0, 0x92, 46, 0, 0x38, 0x1e, 0x22
at_scalable: ret; .cfi_endproc

at_kernel: ret
)";

/// A linked program, and a stack made by hand.
class Fixture {
 public:
  Fixture(Architecture architecture, std::string_view source,
          const std::string& link_flags = "-Wl,--eh-frame-hdr")
      : architecture_(architecture) {
    const std::string target = architecture == Architecture::x86_64 ? "x86_64" : "aarch64";
    const auto binary = scratch_.build(
        "clang-22 --target=" + target + "-linux-gnu -fuse-ld=lld -nostdlib -static " + link_flags, "p.s",
        source);
    content = read_file(binary);
    std::istringstream lines(scratch_.shell("llvm-nm-22 " + binary.string()));
    std::string kind;
    std::string name;
    for (uint64_t address = 0; lines >> std::hex >> address >> kind >> name;) labels_[name] = address;
  }

  uint64_t operator[](const std::string& label) const { return labels_.at(label); }

  Unwound unwind_at(const std::string& label, const std::map<unsigned, uint64_t>& registers,
                    const std::vector<uint64_t>& stack) const {
    const ElfImage image(bytes_of(content));
    ModuleCode code(ElfImage(bytes_of(content)), architecture_);
    Frame frame{.address = {labels_.at(label)}, .vector_granules = 4};
    frame.registers[architecture_ == Architecture::x86_64 ? rsp : 31] = stack_top;
    for (const auto& [number, value] : registers) frame.registers[number] = value;
    const Bytes bytes(reinterpret_cast<const std::uint8_t*>(stack.data()), 8 * stack.size());
    return unwind(architecture_, frame, bytes, [&](RuntimeAddress address) {
      const auto offset = image.offset_of({address.value});
      return offset ? CodePlace{&code, *offset} : CodePlace{};
    });
  }

  /// The labels of the return addresses, and "complete" if the path is.
  std::vector<std::string> names(const Unwound& path) const {
    std::vector<std::string> found;
    for (const RuntimeAddress caller : path.callers) {
      for (const auto& [name, address] : labels_) {
        if (address == caller.value + 1) found.push_back(name);
      }
    }
    if (path.complete) found.emplace_back("complete");
    return found;
  }

  std::string content;

 private:
  testing::Scratch scratch_;
  Architecture architecture_;
  std::map<std::string, uint64_t> labels_;
};

const Fixture& x86() {
  static const Fixture fixture(Architecture::x86_64, x86_program);
  return fixture;
}

/// `words`, then the frames of middle and outer.
std::vector<uint64_t> under_middle(std::vector<uint64_t> words) {
  words.insert(words.end(), {0, x86()["in_outer"], 0, x86()["in_start"]});
  return words;
}

/// The value of %rbp in outer, under so many words.
uint64_t outers_frame(uint64_t words) { return stack_top + 8 * (words + 2); }

TEST(Unwinder, RestoresTheRegisterThatAnOuterFrameDependsOn) {
  const Unwound path =
      x86().unwind_at("at_leaf", {{rbp, 1}}, under_middle({outers_frame(2), x86()["in_middle"]}));
  EXPECT_THAT(x86().names(path), ElementsAre("in_middle", "in_outer", "in_start", "complete"));
  EXPECT_EQ(path.frame_bytes, 16);
}

TEST(Unwinder, TrustsARegisterThatTheEpilogueHasPopped) {
  const Unwound path =
      x86().unwind_at("at_return", {{rbp, outers_frame(1)}}, under_middle({x86()["in_middle"]}));
  EXPECT_TRUE(path.complete);
}

TEST(Unwinder, FollowsTheExpressionsOfAnAlignedFrame) {
  const auto stack = under_middle({stack_top + 8 * 4, outers_frame(4), 0, x86()["in_middle_by_pointer"]});
  EXPECT_THAT(x86().names(x86().unwind_at("at_aligned", {{rbp, stack_top + 8}}, stack)),
              ElementsAre("in_middle_by_pointer", "in_outer", "in_start", "complete"));
}

TEST(Unwinder, CutsThePathWhereTheCopyEndsOrNoCallPrecedesAnAddress) {
  EXPECT_THAT(x86().names(x86().unwind_at("at_leaf", {}, {0, x86()["in_middle"], 0})),
              ElementsAre("in_middle"));
  EXPECT_THAT(x86().unwind_at("at_leaf", {}, {0, x86()["at_leaf"]}).callers, IsEmpty());
}

TEST(Unwinder, ReadsTheTableOfAStaticProgramThatHasNoIndex) {
  const Fixture bare(Architecture::x86_64, x86_program, "-Wl,--no-eh-frame-hdr");
  ASSERT_FALSE(ElfImage(bytes_of(bare.content)).eh_frame_hdr());
  EXPECT_THAT(bare.names(bare.unwind_at("at_return", {}, {bare["in_start"]})),
              ElementsAre("in_start", "complete"));
}

TEST(Unwinder, FindsTheCallerOfAKernelThatKeepsTheOldStackPointerInARegister) {
  std::vector<uint64_t> words(1000, 0);
  words.push_back(x86()["in_middle_to_kernel"]);
  const Unwound path = x86().unwind_at("at_kernel", {{rbx, stack_top + 8 * 990}, {rbp, outers_frame(1001)}},
                                       under_middle(words));
  EXPECT_THAT(x86().names(path), ElementsAre("in_middle_to_kernel", "in_outer", "in_start", "complete"));
}

TEST(Unwinder, PassesOverAReturnAddressThatAnEarlierCallLeft) {
  const auto stack = under_middle({x86()["in_leaf"], outers_frame(3), x86()["in_middle_to_kernel"]});
  EXPECT_THAT(x86().names(x86().unwind_at("at_kernel", {{rbp, outers_frame(3)}}, stack)),
              ElementsAre("in_middle_to_kernel", "in_outer", "in_start", "complete"));
}

TEST(Unwinder, NamesNoCallerOfAKernelWhenNoCallCouldHaveEnteredIt) {
  const Unwound path =
      x86().unwind_at("at_kernel", {{rbp, outers_frame(1)}}, under_middle({x86()["in_middle"]}));
  EXPECT_THAT(x86().names(path), IsEmpty());
}

TEST(Unwinder, UsesTheLinkRegisterAndStripsSignaturesOnAArch64) {
  const Fixture arm(Architecture::aarch64, aarch64_program);
  const std::vector<uint64_t> stack = {0, arm["in_start"] | uint64_t{0x2a} << 48, 0, 0};
  EXPECT_THAT(arm.names(arm.unwind_at("at_leaf", {{30, arm["in_outer"]}}, stack)),
              ElementsAre("in_outer", "in_start", "complete"));
  EXPECT_THAT(arm.names(arm.unwind_at("at_kernel", {{30, arm["in_outer_by_pointer"]}}, stack)),
              ElementsAre("in_outer_by_pointer"));
  EXPECT_THAT(arm.names(arm.unwind_at("at_kernel", {{30, arm["in_outer"]}}, stack)), IsEmpty());
}

TEST(Unwinder, SizesAFrameOfSveRegistersByTheVectorLength) {
  const Fixture arm(Architecture::aarch64, aarch64_program);
  const std::vector<uint64_t> stack = {0, 0, 0, 0, 0, arm["in_start"], 0, 0};
  EXPECT_THAT(arm.names(arm.unwind_at("at_scalable", {{30, arm["in_outer"]}}, stack)),
              ElementsAre("in_outer", "in_start", "complete"));
}

TEST(Unwinder, EndsOnADamagedFile) {
  Fixture damaged(Architecture::x86_64, x86_program);
  const std::string whole = damaged.content;
  const auto stack = under_middle({outers_frame(2), x86()["in_middle"]});
  EXPECT_TRUE(rc::check([&](const std::vector<std::pair<std::uint16_t, char>>& changes) {
    damaged.content = whole;
    for (const auto& [at, byte] : changes) damaged.content[at % whole.size()] = byte;
    for (const char* label : {"at_leaf", "at_aligned", "at_kernel"})
      RC_ASSERT(damaged.unwind_at(label, {}, stack).callers.size() <= 256U);
  }));
}

}  // namespace
}  // namespace loopglass::sample
