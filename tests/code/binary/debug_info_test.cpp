#include "code/binary/debug_info.h"

#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "code/binary/isolation.h"
#include "fixtures.h"
#include "support/error.h"

namespace loopglass::binary {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using testing::Scratch;
using ::testing::ThrowsMessage;
using namespace std::chrono_literals;

constexpr std::string_view program = R"(namespace space {
struct Grid {
  static inline long cube(long x) { return x * x * x; }
};
}
extern "C" __attribute__((noinline, used)) long work(long n) {
  return space::Grid::cube(n) ^ 5;
}
extern "C" long unused(long n) { return n / 7; }
int main(int count, char**) { return work(count); })";
constexpr std::string_view inlined_chain = "space::Grid::cube p.cpp:3, work p.cpp:7, ";

/// The inline chain at each byte of `work`.
std::vector<std::string> chains_of(const Module& module, const DebugInfo& debug) {
  std::vector<std::string> chains;
  const AddressRange range = function_named(module, "work").ranges.front();
  for (LinkAddress address = range.begin; address < range.end; address = address + 1) {
    std::string& chain = chains.emplace_back();
    for (const Frame& frame : debug.frames_at(address))
      chain += fmt::format("{} {}:{}, ", frame.function,
                           std::filesystem::path(frame.file).filename().string(), frame.line);
  }
  return chains;
}

class Formats : public ::testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(
    Builds, Formats,
    ::testing::Values(
        "g++ $F -gdwarf-4", "g++ $F -gdwarf64", "g++ $F -flto", "g++ $F -c",
        "g++ $F -c -gz -ffunction-sections", "g++ $F -gz=zlib-gnu",
        "g++ $F -ffunction-sections -Wl,--gc-sections -fuse-ld=gold",
        "g++ $F && llvm-objcopy-22 --compress-debug-sections=zstd p", "g++ $F -gsplit-dwarf",
        "g++ $F -gsplit-dwarf -gdwarf-4", "g++ $F -gsplit-dwarf -gdwarf-4 && dwp -e p && rm *.dwo",
        "g++ $F && objcopy --only-keep-debug p p.dbg && objcopy -S --add-gnu-debuglink=p.dbg p",
        "g++ $F -Wl,--build-id=none && mkdir .debug && objcopy --only-keep-debug p .debug/p.dbg && "
        "objcopy -S --add-gnu-debuglink=.debug/p.dbg p",
        "g++ $F -Wl,--build-id=0xabcdef12 && mkdir -p kept/.build-id/ab && "
        "objcopy --only-keep-debug p kept/.build-id/ab/cdef12.debug && strip p",
        "g++ $F && cp p q && dwz -m shared p q", "g++ $F && cp p q && dwz --dwarf-5 -m shared p q",
        "clang++-22 $F -fuse-ld=lld", "clang++-22 $F -c", "clang++-22 $F -gsplit-dwarf",
        "clang++-22 $F -gsplit-dwarf && llvm-dwp-22 -e p -o p.dwp && rm *.dwo", "aarch64-linux-gnu-g++ $F",
        "aarch64-linux-gnu-g++ $F -c"));

TEST_P(Formats, GiveInlineChainsAndTheUnit) {
  const Scratch scratch;
  scratch.write("p.cpp", program);
  scratch.shell(fmt::format("F='-O2 -g p.cpp -o p'; {}", GetParam()));
  const Module module(scratch / "p", {.debug_folder = scratch / "kept"});
  const DebugInfo debug(module, all_functions(module));
  EXPECT_EQ(debug.problem(), "");
  EXPECT_THAT(chains_of(module, debug), Contains(inlined_chain));
  const CompileUnit* unit = debug.unit_of(function_named(module, "work"));
  ASSERT_NE(unit, nullptr);
  EXPECT_EQ(unit->language, Language::cpp);
  EXPECT_EQ(unit->compiler,
            std::string_view(GetParam()).starts_with("clang") ? Compiler::clang : Compiler::gcc);
}

TEST(DebugInfo, HoldsOnlyTheFunctionsAskedFor) {
  const Scratch scratch;
  const Module module(scratch.build("g++ -O2 -g", "p.cpp", program));
  const std::array wanted = {&function_named(module, "work")};
  const DebugInfo debug(module, wanted);
  EXPECT_FALSE(debug.frames_at(wanted[0]->entry).empty());
  EXPECT_TRUE(debug.frames_at(function_named(module, "unused").entry).empty());
}

TEST(DebugInfo, IgnoresTheDebugFileOfAnotherBuild) {
  const Scratch scratch;
  scratch.build("g++ -O2 -g", "p.cpp", program);
  scratch.shell(
      "objcopy --only-keep-debug p p.dbg && objcopy -S --add-gnu-debuglink=p.dbg p && "
      "g++ -O1 -g p.cpp -o p.dbg");
  EXPECT_FALSE(Module(scratch / "p").has_debug_info());
}

TEST(DebugInfo, TakesAKeptSplitFileAfterARebuildAndKeepsLinesWithoutOne) {
  const Scratch scratch;
  scratch.build("g++ -O2 -g -gsplit-dwarf", "p.cpp", program);
  scratch.shell("mkdir -p kept/1 && cp *.dwo kept/1 && cp p old && g++ -O0 -g -gsplit-dwarf p.cpp -o p");
  const Module kept(scratch / "old", {.debug_folder = scratch / "kept"});
  EXPECT_THAT(chains_of(kept, DebugInfo(kept, all_functions(kept))), Contains(inlined_chain));

  const Module alone(scratch / "old");
  const DebugInfo debug(alone, all_functions(alone));
  EXPECT_THAT(debug.problem(), HasSubstr(".dwo is missing or from another build"));
  EXPECT_THAT(chains_of(alone, debug), Contains("work p.cpp:3, "));
}

TEST(DebugInfo, SaysWhenItIsDamaged) {
  const Scratch scratch;
  scratch.build("g++ -O2 -g", "p.cpp", program);
  scratch.write("junk", std::string(300, '\x81'));
  for (const std::string_view section : {"info", "abbrev", "line"}) {
    scratch.shell(fmt::format("llvm-objcopy-22 --update-section .debug_{}=junk p damaged", section));
    const Module module(scratch / "damaged");
    EXPECT_THAT(DebugInfo(module, all_functions(module)).problem(), HasSubstr("it is damaged")) << section;
  }
}

TEST(Isolation, ReturnsTheOutputEvenIfChildrenAreNotWaitedFor) {
  const auto previous = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(run_isolated([](ByteWriter& writer) { writer.uleb128(7); }, 5s), Buffer{7});
  std::signal(SIGCHLD, previous);
}

TEST(Isolation, TurnsErrorsCrashesAndSpinsIntoErrors) {
  EXPECT_THAT([] { run_isolated([](ByteWriter&) { fail("no luck"); }, 5s); },
              ThrowsMessage<Error>(HasSubstr("no luck")));
  EXPECT_THROW(run_isolated([](ByteWriter&) { std::abort(); }, 5s), Error);
  EXPECT_THROW(run_isolated(
                   [](ByteWriter&) {
                     while (true) std::this_thread::yield();
                   },
                   1s),
               Error);
}

TEST(Producer, TellsCompilersApart) {
  const std::vector<std::pair<std::string_view, Compiler>> cases = {
      {"GNU Fortran2008 12.2.0 -O2", Compiler::gcc},
      {"AMD clang version 16.0.3 (CLANG: AOCC_4.1.0)", Compiler::clang},
      {"clang based Intel(R) oneAPI DPC++/C++ Compiler 2024.0.0 (2024.0.0.20231017)", Compiler::intel_llvm},
      {"Intel(R) Fortran 24.0-1238", Compiler::intel_llvm},
      {"Intel(R) Fortran Intel(R) 64 Compiler Classic for applications running on Intel(R) 64, Version "
       "2021.6",
       Compiler::intel_classic},
      {"nvc++ 23.1", Compiler::unknown}};
  for (const auto& [producer, compiler] : cases)
    EXPECT_EQ(describe_producer(producer).compiler, compiler) << producer;
}

TEST(Producer, ShowsOnlyTheOptionsThatTheUserChose) {
  const CompileUnit gcc = describe_producer(
      "GNU C17 12.2.0 -march=znver3 -mmmx -mavx2 -mno-avx512f --param=l1-cache-size=32 -mtune=znver3 "
      "-mno-fma -O3");
  EXPECT_EQ(gcc.options, "GNU C17 12.2.0 -march=znver3 -mtune=znver3 -mno-fma -O3");
  EXPECT_THAT(gcc.flags, Contains("-mavx2"));
  EXPECT_EQ(
      describe_producer("clang version 22.1.8 (abc) /usr/bin/clang -O2 -I /x -DN=1 -c a.c -o a.o").options,
      "clang version 22.1.8 -O2");
}

}  // namespace
}  // namespace loopglass::binary
