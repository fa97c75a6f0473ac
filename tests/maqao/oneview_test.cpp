#include "maqao/oneview.h"

#include <gmock/gmock.h>

#include "harness/scratch.h"
#include "support/error.h"

namespace loopglass::maqao {
namespace {
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

std::string refusal_of(const std::vector<std::string>& arguments) {
  try {
    parse_oneview(arguments);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(Oneview, ReadsAJobScriptsCommandLine) {
  const OneviewJob job =
      parse_oneview({"--create-report=one", "-xp=a b", "--replace", "--number-processes=4",
                     "--mpi-command=mpirun -n <number_processes>", "--envv_MY-NAME=a=b",
                     "--output-format=all", "--force-static-analysis", "--", "./app", "--replace"});
  EXPECT_THAT(job.runs.at(0).program, ElementsAre("./app", "--replace"));
  EXPECT_THAT(job.runs.at(0).launcher, ElementsAre("mpirun", "-n", "4"));
  EXPECT_THAT(job.runs.at(0).environment, ElementsAre(Pair("MY-NAME", "a=b")));
  EXPECT_THAT(job.formats, ElementsAre("html", "xlsx", "text"));
  EXPECT_EQ(job.folder, "a b");
  EXPECT_TRUE(job.replace);
}

TEST(Oneview, NamesEveryOptionThatItDoesNotSupport) {
  EXPECT_THAT(refusal_of({"-R1", "--with-POP", "lprof_params=--odd", "--", "app"}),
              AllOf(HasSubstr("--with-POP"), HasSubstr("--odd")));
  EXPECT_THAT(refusal_of({"-R2", "--", "app"}), HasSubstr("-R2"));
  EXPECT_THAT(refusal_of({"--create-report=two", "--", "app"}), HasSubstr("--create-report=two"));
  EXPECT_THAT(refusal_of({"--output-format=pdf", "--", "app"}), HasSubstr("'pdf'"));
}

TEST(Oneview, LetsNoSettingGoWithoutEffectInSilence) {
  EXPECT_THAT(parse_oneview({"--number-processes=4", "--", "app"}).warnings,
              ElementsAre(HasSubstr("no MPI command")));
  EXPECT_THAT(refusal_of({"--mpi-command=srun -c <OMP_NUM_THREADS>", "--", "app"}), HasSubstr("is not set"));
  EXPECT_THAT(refusal_of({"--inputs=a,b", "--", "app"}), HasSubstr("--compare-reports"));
  EXPECT_THAT(refusal_of({"-xp", "--", "app"}), HasSubstr("-xp needs a value"));
  EXPECT_THAT(refusal_of({"-xp=old", "--replace"}), HasSubstr("No program"));
  EXPECT_THAT(parse_oneview({"--number-processes=4", "--mpi-command=srun", "--", "app"}).warnings,
              ElementsAre(HasSubstr("number_processes has no effect")));
}

TEST(Oneview, TakesOldAndShortSpellings) {
  const OneviewJob job =
      parse_oneview({"-create-report=one", "xp=d", "of=text", "binary=app", "run_command=<binary> 1 2",
                     "pinning_command=taskset -c 0", "mpi_command=mpirun -n <number_processes>", "-dbg=1",
                     "lprof_params=--include-kernel", "--with-FLOPS", "-uarch=ZEN_V3"});
  EXPECT_THAT(job.runs.at(0).program, ElementsAre("app", "1", "2"));
  EXPECT_THAT(job.runs.at(0).launcher, ElementsAre("taskset", "-c", "0", "mpirun", "-n", "1"));
  EXPECT_THAT(job.formats, ElementsAre("text"));
  EXPECT_THAT(job.notes, ElementsAre(HasSubstr("no effect here: debug, include_kernel.")));
  EXPECT_EQ(job.cpu, "znver3");
  EXPECT_TRUE(job.count_flop);
}

TEST(Oneview, MakesFurtherRunsOnlyOnRequest) {
  const std::string further =
      "--multiruns-params={{number_processes=2, unset_envv='A'}, {name='b', envv_A=5}}";
  const OneviewJob job = parse_oneview({"--with-scalability=weak", further, "envv_A=1",
                                        "mpi_command=srun -n <number_processes>", "--", "app"});
  ASSERT_EQ(job.runs.size(), 3U);
  EXPECT_THAT(job.runs[1].launcher, ElementsAre("srun", "-n", "2"));
  EXPECT_THAT(job.runs[1].environment, ElementsAre(Pair("A", std::nullopt)));
  EXPECT_THAT(job.runs[2].environment, ElementsAre(Pair("A", "5")));
  EXPECT_EQ(job.runs[2].name, "b");
  EXPECT_TRUE(job.weak_scaling);
  EXPECT_THAT(parse_oneview({further, "--", "app"}).notes, ElementsAre(HasSubstr("without -WS")));
  EXPECT_EQ(parse_oneview({"-S1", "--", "app"}).repetitions, 31U);
  EXPECT_EQ(parse_oneview({"repetitions=5", "--", "app"}).repetitions, 1U);
}

class OneviewConfig : public ::testing::Test {
 protected:
  std::string option_for(std::string_view text) const {
    return "-c=" + scratch_.write("ov.json", text).string();
  }
  std::string script(std::string_view text) const { return "c=" + scratch_.write("settings", text).string(); }
  testing::Scratch scratch_;
};

TEST_F(OneviewConfig, MayBeSavedAsPeopleSaveFilesAndYieldsToTheCommandLine) {
  const OneviewJob job = parse_oneview(
      {"--envv_A=typed",
       option_for("\xef\xbb\xbf// Settings\r\n{\r\n \"executable\": \"./app\", /* built today */\r\n"
                  " \"run_command\": \"<executable> http://x\", \"envv_A\": 1, \"envv_B\": 2.0,\r\n"
                  " \"environment_variables\": [{\"name\": \"C\", \"value\": 3}],\r\n"
                  " \"object_coverage_threshold\": 0.5\r\n}\r\n")});
  EXPECT_THAT(job.runs.at(0).program, ElementsAre("./app", "http://x"));
  EXPECT_THAT(job.runs.at(0).environment, ElementsAre(Pair("A", "typed"), Pair("B", "2"), Pair("C", "3")));
  EXPECT_EQ(job.threshold_pct, 0.5);
}

TEST_F(OneviewConfig, GivesACommandToAShellWithTheExecutableQuoted) {
  const OneviewJob job =
      parse_oneview({option_for(R"({"executable": "./my $app", "run_command": "<executable> <in"})")});
  EXPECT_THAT(job.runs.at(0).program, ElementsAre("/bin/sh", "-c", "'./my $app' <in \"$@\"", "sh"));
}

TEST_F(OneviewConfig, ThatIsWrongIsRefusedWithThePlace) {
  EXPECT_THAT(refusal_of({option_for("{\n\"a\": }")}), AllOf(HasSubstr("ov.json"), HasSubstr("line 2")));
  EXPECT_THAT(refusal_of({option_for(R"({"excluded_areas": [1]})")}), HasSubstr("\"excluded_areas\" in "));
  EXPECT_THAT(refusal_of({option_for(R"({"object_coverage_threshold": "0,5"})")}), HasSubstr("a percentage"));
  EXPECT_THAT(refusal_of({option_for(std::string(100'000, '['))}), HasSubstr("deeper than 16"));
}

TEST_F(OneviewConfig, MayHaveRemarksDisabledKeysEmptyDefaultsAndOddCommas) {
  const OneviewJob job = parse_oneview({option_for(R"({"config": {"#": "a", "#": "b,]", "_mpi_command": "x",
    "run_command": "app ,}", "batch_script": "" "excluded_areas": [ ], "profile_start": {"unit": "s", "value": 2,},
    "environment_variables": [{"name": "A", "value": 1}{"name": "B", "value": 2}, /* " */ ], // "
  },}})")});
  EXPECT_THAT(job.runs.at(0).program, ElementsAre("app", ",}"));
  EXPECT_THAT(job.runs.at(0).launcher, ElementsAre());
  EXPECT_THAT(job.runs.at(0).environment, ElementsAre(Pair("A", "1"), Pair("B", "2")));
  EXPECT_EQ(job.from_s, 2);
}

TEST_F(OneviewConfig, ThatItWritesIsReadBack) {
  for (const char* option : {"--create-config", "--create-config=a.lua", "--create-config-template=seq"}) {
    const OneviewJob wanted = parse_oneview({option});
    const std::string file = scratch_.write(wanted.template_file, wanted.template_text);
    EXPECT_THAT(parse_oneview({"c=" + file, "binary=app"}).runs.at(0).program, ElementsAre("app")) << option;
  }
}

TEST_F(OneviewConfig, InLuaIsRun) {
  const OneviewJob job = parse_oneview(
      {"-WS", script("\xef\xbb\xbf-- Caf\xe9\r\n"
                     "executable = 'app'; size = 3; comments = nil; filter = {}\r\n"
                     "function run(n) return {run_command = ('<executable> %d'):format(n * size)} end\n"
                     "multiruns_params = {}\n"
                     "for n = 1, 11 do table.insert(multiruns_params, run(n)) end\n"
                     "environment_variables = {P = os.getenv('PATH')}")});
  ASSERT_EQ(job.runs.size(), 12U);
  EXPECT_THAT(job.runs[10].program, ElementsAre("app", "30"));
  EXPECT_THAT(job.runs[10].environment, ElementsAre(Pair("P", std::getenv("PATH"))));
  EXPECT_THAT(job.notes, ElementsAre(HasSubstr("not settings: size.")));
}

TEST_F(OneviewConfig, InLuaReachesNoFileOrCommand) {
  for (const char* text : {"io.open('x')", "os.execute('true')", "require 'os'", "dofile 'x'", "loadfile 'x'",
                           "load ''", "debug.sethook()"})
    EXPECT_THAT(refusal_of({script(text)}), AllOf(HasSubstr("line:1"), HasSubstr("no files or commands")))
        << text;
}

TEST_F(OneviewConfig, InLuaHasLimits) {
  EXPECT_THAT(refusal_of({script("x = ('a'):rep(99):find(('.-'):rep(20) .. 'b')")}),
              HasSubstr("more than 2 seconds"));
  EXPECT_THAT(refusal_of({script("x = 'a' while true do x = x .. x end")}), HasSubstr("32 MiB"));
  EXPECT_THAT(refusal_of({script("x = {} x.x = x")}), HasSubstr("deeper than 16"));
  EXPECT_THAT(refusal_of({script("x = ('a'):rep(999) for i = 1, 12 do x = {x, x, x} end")}),
              HasSubstr("1 MiB"));
}

}  // namespace
}  // namespace loopglass::maqao
