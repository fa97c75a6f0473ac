// Counts are exact over threads, processes, signals and libraries, or else absent with the reason.
#include <gmock/gmock.h>

#include <algorithm>

#include "code/binary/module.h"
#include "collect/count/load_layout.h"
#include "counted_run.h"
#include "support/architecture.h"
#include "support/files.h"

namespace loopglass::testing {
namespace {

using ::testing::HasSubstr;

// work(n) runs its loop n times, through a counter that a race would lose updates of.
constexpr std::string_view prelude = R"source(
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>
__attribute__((noipa)) void work(int n) { for (volatile int i = 0; ++i < n;) continue; }
)source";

class Agent : public ::testing::Test {
 protected:
  void SetUp() override {
    if (host_architecture != Architecture::x86_64) GTEST_SKIP();
  }

  std::filesystem::path build(std::string_view source, const std::string& flags = "") const {
    return scratch.build("gcc -O1 -pthread " + flags, "program.c", std::string(prelude).append(source));
  }

  CountedRun run(std::string_view source, const std::string& flags = "") const {
    const auto program = build(source, flags);
    return run_counted(scratch, program, program);
  }

  Scratch scratch;
};

TEST_F(Agent, CountsThreadsHoweverTheyStart) {
  const CountedRun counted = run(R"source(
    void* posix(void* unused) { work(3000000); return unused; }
    int c11(void* unused) { work(3000000); return unused != 0; }
    int main(void) {
      pthread_attr_t small;
      pthread_attr_init(&small);
      pthread_attr_setstacksize(&small, 32768);
      pthread_t one;
      thrd_t other;
      work(1);
      pthread_create(&one, &small, posix, 0);
      thrd_create(&other, c11, 0);
      work(3000000);
      return pthread_join(one, 0) | thrd_join(other, 0);
    })source");
  EXPECT_EQ(counted.most_executions("work"), 9'000'001);
  EXPECT_EQ(counted.functions.at("work").calls, 4);
}

TEST_F(Agent, ReusesTheCountersOfEndedThreads) {
  const CountedRun counted = run(R"source(
    void* brief(void* unused) { work(10); return unused; }
    int main(void) {
      for (int i = 0; i < 17000; ++i) {  // More than there are slabs.
        pthread_t thread;
        pthread_create(&thread, 0, brief, 0);
        pthread_join(thread, 0);
      }
    })source");
  EXPECT_EQ(counted.most_executions("work"), 170'000);
}

TEST_F(Agent, CountsChildrenThatForkInsideCountedCodeAndNeverExitProperly) {
  const CountedRun counted = run(R"source(
    int main(int argc, char** argv) {
      if (argc > 1) return work(500), 0;
      const long child = syscall(SYS_fork);
      for (volatile int i = 0; ++i < 4000000;) continue;
      if (child == 0) work(7), raise(SIGKILL);
      if (vfork() == 0) execl(argv[0], argv[0], "again", (char*)0);
      while (wait(0) > 0) continue;
    })source");
  EXPECT_EQ(counted.most_executions("main"), 8'000'000);
  EXPECT_EQ(counted.most_executions("work"), 507);
}

TEST_F(Agent, StaysExactWhenSignalHandlersRunTheSameJumpTable) {
  const CountedRun counted = run(R"source(
    volatile long handled;
    __attribute__((noipa)) long interpret(long x, long n) {
      for (long i = 0; i < n; ++i) switch (i & 7) {
        case 0: x += 1; break;  case 1: x ^= 2; break;  case 2: x -= 3; break;  case 3: x ^= 2; break;
        case 4: x += 5; break;  case 5: x = ~x; break;  case 6: x = -x; break;  case 7: x -= 4; break;
      }
      return x;
    }
    void on_alarm(int signal) { interpret(signal, 3); ++handled; }
    int main(void) {
      signal(SIGALRM, on_alarm);
      setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, 0);
      long steps = 0, wrong = 0;
      const long expected = interpret(64, 8000);
      for (steps = 8000; handled < 1000; steps += 8000) wrong += interpret(64, 8000) != expected;
      signal(SIGALRM, SIG_IGN);
      printf("%ld %ld", wrong, steps + 3 * handled);
    })source",
                                 "-O2");
  EXPECT_EQ(counted.output, "0 " + std::to_string(counted.most_executions("interpret")));
}

TEST_F(Agent, CountsALibraryThatIsLoadedLaterFromItsConstructorOn) {
  const auto library = build("__attribute__((constructor)) void start(void) { work(100); }", "-shared -fPIC");
  scratch.shell("mkdir plugins && cp " + library.string() + " plugins/libplugin.so");
  const auto program =
      scratch.build("gcc -Wl,--enable-new-dtags,-rpath,'$ORIGIN/plugins'", "host.c", R"source(
    #include <dlfcn.h>
    int main(void) {
      for (int i = 0; i < 3; ++i) {
        void* library = dlopen("libplugin.so", RTLD_NOW);
        ((void (*)(int))dlsym(library, "work"))(1000);
        dlclose(library);
      }
    })source");
  EXPECT_EQ(run_counted(scratch, library, program).most_executions("work"), 3300);
}

TEST_F(Agent, LeavesAnotherBuildOfTheProgramAlone) {
  const auto build_printing = [&](const std::string& number) {
    return build("int main(void) { work(9); printf(\"%d\", " + number + "); }", "-Wl,--build-id=none");
  };
  std::filesystem::rename(build_printing("1"), scratch / "planned");
  const CountedRun counted = run_counted(scratch, scratch / "planned", build_printing("2"));
  EXPECT_EQ(counted.output, "2");
  EXPECT_EQ(counted.most_executions("work"), 0);
}

TEST_F(Agent, RefusesALoopInWhichAThreadStopped) {
  const CountedRun counted = run(R"source(
    volatile long progress;
    void* long_loop(void* end) { for (char* i = 0; i != end; ++i) progress = (long)i; return end; }
    int main(void) {
      pthread_t thread;
      pthread_create(&thread, 0, long_loop, (void*)(1L << 60));
      while (progress < 1000) work(10);
    })source");
  EXPECT_THAT(counted.functions.at("long_loop").refusal, HasSubstr("A thread stopped inside it"));
  EXPECT_EQ(counted.functions.at("work").refusal, "");
}

TEST_F(Agent, DetectsAWayInThatNoScanCanFind) {
  const CountedRun counted = run(R"source(
    asm(".text\n .p2align 4\n .type triangle, @function\n"
        "triangle: mov $10, %edi\n nop\n"
        "  xor %eax, %eax\n 1: add %edi, %eax\n dec %edi\n jnz 1b\n ret\n"
        ".size triangle, . - triangle\n .p2align 4\n .skip 16, 0xCC");
    int triangle(void);
    volatile long hidden_offset = 6;
    int main(void) { printf("%d %d", triangle(), ((int (*)(int))((char*)triangle + hidden_offset))(100)); })source");
  EXPECT_EQ(counted.output, "55 5050");
  EXPECT_THAT(counted.functions.at("triangle").refusal, HasSubstr("a way that the plan had not found"));
}

TEST_F(Agent, RefusesAFunctionThatHoldsData) {
  const CountedRun counted = run(R"source(
    asm(".text\n .type constant, @function\n"
        "constant: mov 1f(%rip), %eax\n ret\n 1: .long 0x90909090\n .size constant, . - constant");
    int constant(void);
    int main(void) { printf("%x", constant()); })source");
  EXPECT_EQ(counted.output, "90909090");
  EXPECT_THAT(counted.functions.at("constant").refusal, HasSubstr("used as data"));
}

TEST_F(Agent, RefusesAFunctionThatSplitsItsStack) {
  const CountedRun counted = run("int main(void) { work(5); }", "-fsplit-stack");
  EXPECT_THAT(counted.functions.at("work").refusal, HasSubstr("-fsplit-stack"));
}

TEST_F(Agent, RefusesAFunctionThatCatchesWhatASignalHandlerThrows) {
  const auto program = scratch.build("g++ -O2 -fnon-call-exceptions", "program.cpp", R"source(
    #include <csignal>
    extern "C" __attribute__((noipa)) int peek(int* at) { try { return *at; } catch (int value) { return value; } }
    int main() { std::signal(SIGSEGV, [](int) { throw 0; }); return peek(nullptr); })source");
  EXPECT_THAT(run_counted(scratch, program, program).functions.at("peek").refusal,
              HasSubstr("signals raise"));
}

TEST_F(Agent, RefusesAProgramThatSetsGs) {
  const CountedRun counted = run("int main(void) { syscall(SYS_arch_prctl, 0x1001, 0); work(5); }");
  EXPECT_THAT(counted.functions.at("work").refusal, HasSubstr("%gs"));
}

TEST_F(Agent, StartsBeforeALibraryThatIsInitializedFirstStartsAThread) {
  const auto library = build(R"source(
    pthread_t pool;
    void* serve(void* unused) { work(700); return unused; }
    __attribute__((constructor)) void start(void) { pthread_create(&pool, 0, serve, 0); })source",
                             "-shared -fPIC -Wl,-z,initfirst");
  const auto program = scratch.build("gcc -pthread", "host.c", R"source(
    #include <pthread.h>
    extern pthread_t pool;
    int main(void) { return pthread_join(pool, 0); })source",
                                     library.string());
  EXPECT_EQ(run_counted(scratch, library, program).most_executions("work"), 700);
}

TEST_F(Agent, StartsInAProgramThatCopiesTheLoadersVariables) {
  const CountedRun counted =
      run("extern void* __libc_stack_end; int main(void) { work(5); return !__libc_stack_end; }");
  EXPECT_EQ(counted.most_executions("work"), 5);
}

TEST_F(Agent, WatchesALoaderWhoseHookEndsInRepRet) {
  const auto library = build("", "-shared -fPIC");
  const auto program = scratch.build("gcc", "host.c", R"source(
    #include <dlfcn.h>
    int main(int, char** argv) { ((void (*)(int))dlsym(dlopen(argv[1], RTLD_NOW), "work"))(1000); })source");
  const std::filesystem::path system_loader = "/lib64/ld-linux-x86-64.so.2";
  const binary::Module module(system_loader);
  const auto hook = std::ranges::find(module.functions(), "_dl_debug_state", &binary::Function::symbol);
  ASSERT_NE(hook, module.functions().end());
  std::string bytes = read_file(system_loader);
  bytes.replace(count::read_load_layout(binary::ElfFile(system_loader)).offset_of_code(hook->entry).value, 6,
                "\xF3\xC3\x90\x90\x90\x90");
  const auto loader = scratch.write("ld.so", bytes);
  permissions(loader, std::filesystem::perms::owner_all);
  const std::string command = loader.string() + " " + program.string() + " " + library.string();
  EXPECT_EQ(run_counted(scratch, library, command).most_executions("work"), 1000);
}

TEST_F(Agent, CountsWhereLoopglassCannotBeSeenInProc) {
  const auto program = build("int main(void) { work(5); }");
  EXPECT_EQ(run_counted(scratch, program, "LOOPGLASS_COUNTERS=/proc/0/fd/3 " + program.string())
                .most_executions("work"),
            5);
}

TEST_F(Agent, LeavesTheProgramTheDescriptorsOfAPlainRun) {
  const auto program = build("int main(void) { return system(\"ls /proc/self/fd\"); }");
  const std::string plain = scratch.shell(program);
  EXPECT_EQ(run_counted(scratch, program, program).output, plain);
}

TEST_F(Agent, LeavesRoomForTheHeapOfAProgramAtAFixedAddress) {
  const CountedRun counted = run(R"source(
    int main(void) {
      int steps = 0;
      while (steps < 30 && sbrk(100 << 20) != (void*)-1) ++steps;
      work(5);
      printf("%d", steps);
    })source",
                                 "-no-pie");
  EXPECT_EQ(counted.output, "30");
  EXPECT_EQ(counted.most_executions("work"), 5);
}

TEST_F(Agent, CountsAProgramWithGigabytesOfStaticData) {
  const CountedRun counted =
      run("char huge[2200000000]; int main(void) { work(5 + huge[9]); }", "-mcmodel=medium -fno-pie -no-pie");
  EXPECT_EQ(counted.most_executions("work"), 5);
}

TEST_F(Agent, RefusesAProgramThatCanInstallASeccompFilter) {
  for (const std::string request :
       {"prctl(22, 1)", "syscall(SYS_prctl, 22, 1)", "syscall(SYS_seccomp, 0, 0, 0)"}) {
    const CountedRun counted =
        run("#include <sys/prctl.h>\nint main(int n, char** v) { if (n > 1) " + request + "; work(5); }");
    EXPECT_THAT(counted.functions.at("work").refusal, HasSubstr("seccomp")) << request;
  }
}

TEST_F(Agent, MakesNoSystemCallInASandboxThatThePlanCouldNotSee) {
  const auto library = build("", "-shared -fPIC");
  const auto program = scratch.build("gcc -Wl,-z,now", "host.c", R"source(
    #include <sys/syscall.h>
    #include <unistd.h>
    void work(int);
    int main(void) { syscall(SYS_prctl, 22, 1); work(5); syscall(SYS_exit, 0); })source",
                                     library.string());
  EXPECT_EQ(run_counted(scratch, library, program).most_executions("work"), 5);
}

TEST_F(Agent, RefusesAModuleWithGosRuntime) {
  const CountedRun counted = run(R"source(
    __attribute__((used, section(".go.buildinfo"))) char mark[] = "Go";
    int main(void) { work(5); })source");
  EXPECT_THAT(counted.functions.at("work").refusal, HasSubstr("Go code"));
}

TEST_F(Agent, RefusesAStaticProgram) {
  const CountedRun counted = run("int main(void) { work(5); }", "-static");
  EXPECT_THAT(counted.functions.at("work").refusal, HasSubstr("linked statically"));
}

TEST_F(Agent, SaysThatItWasNotLoaded) {
  const auto program = build("int main(void) { work(5); }");
  const CountedRun counted = run_counted(scratch, program, "LD_PRELOAD= " + program.string());
  EXPECT_THAT(counted.functions.at("work").refusal, HasSubstr("was not loaded"));
}

}  // namespace
}  // namespace loopglass::testing
