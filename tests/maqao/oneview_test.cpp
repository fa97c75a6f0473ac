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
  EXPECT_THAT(job.program, ElementsAre("./app", "--replace"));
  EXPECT_THAT(job.launcher, ElementsAre("mpirun", "-n", "4"));
  EXPECT_THAT(job.environment, ElementsAre(Pair("MY-NAME", "a=b")));
  EXPECT_THAT(job.formats, ElementsAre("html", "xlsx", "text"));
  EXPECT_EQ(job.folder, "a b");
  EXPECT_TRUE(job.replace);
}

TEST(Oneview, NamesEveryOptionThatItDoesNotSupport) {
  EXPECT_THAT(refusal_of({"-R1", "--with-scalability=strong", "-WS", "--", "app"}),
              AllOf(HasSubstr("--with-scalability"), HasSubstr("-WS")));
  EXPECT_THAT(refusal_of({"-R2", "--", "app"}), HasSubstr("-R2"));
  EXPECT_THAT(refusal_of({"--create-report=two", "--", "app"}), HasSubstr("--create-report=two"));
  EXPECT_THAT(refusal_of({"--output-format=pdf", "--", "app"}), HasSubstr("'pdf'"));
}

TEST(Oneview, LetsNoSettingGoWithoutEffectInSilence) {
  EXPECT_THAT(refusal_of({"--number-processes=4", "--", "app"}), HasSubstr("needs a launcher"));
  EXPECT_THAT(refusal_of({"--mpi-command=srun -n <number_processes>", "--", "app"}), HasSubstr("is not set"));
  EXPECT_THAT(refusal_of({"--inputs=a,b", "--", "app"}), HasSubstr("--compare-reports"));
  EXPECT_THAT(refusal_of({"-xp", "--", "app"}), HasSubstr("-xp needs a value"));
  EXPECT_THAT(refusal_of({"-xp=old", "--replace"}), HasSubstr("No program"));
  EXPECT_THAT(parse_oneview({"--number-processes=4", "--mpi-command=srun", "--", "app"}).warnings,
              ElementsAre(HasSubstr("--number-processes has no effect")));
}

class OneviewConfig : public ::testing::Test {
 protected:
  std::string option_for(std::string_view text) const {
    return "-c=" + scratch_.write("ov.json", text).string();
  }
  testing::Scratch scratch_;
};

TEST_F(OneviewConfig, MayBeSavedAsPeopleSaveFilesAndYieldsToTheCommandLine) {
  const OneviewJob job = parse_oneview(
      {"--envv_A=typed",
       option_for("\xef\xbb\xbf// Settings\r\n{\r\n \"executable\": \"./app\", /* built today */\r\n"
                  " \"run_command\": \"<executable> http://x\", \"envv_A\": 1, \"envv_B\": 2.0,\r\n"
                  " \"environment_variables\": [{\"name\": \"C\", \"value\": 3}],\r\n"
                  " \"object_coverage_threshold\": 0.5\r\n}\r\n")});
  EXPECT_THAT(job.program, ElementsAre("./app", "http://x"));
  EXPECT_THAT(job.environment, ElementsAre(Pair("A", "typed"), Pair("B", "2"), Pair("C", "3")));
  EXPECT_EQ(job.threshold_pct, "0.5");
}

TEST_F(OneviewConfig, GivesACommandToAShellWithTheExecutableQuoted) {
  const OneviewJob job =
      parse_oneview({option_for(R"({"executable": "./my $app", "run_command": "<executable> <in"})")});
  EXPECT_THAT(job.program, ElementsAre("/bin/sh", "-c", "'./my $app' <in \"$@\"", "sh"));
}

TEST_F(OneviewConfig, ThatIsWrongIsRefusedWithThePlace) {
  EXPECT_THAT(refusal_of({option_for("{\n\"a\": }")}), AllOf(HasSubstr("ov.json"), HasSubstr("line 2")));
  EXPECT_THAT(refusal_of({option_for(R"({"dataset": "x"})")}), HasSubstr("\"dataset\" in "));
  EXPECT_THAT(refusal_of({option_for(R"({"object_coverage_threshold": "0,5"})")}), HasSubstr("a percentage"));
  EXPECT_THAT(refusal_of({option_for(std::string(100'000, '['))}), HasSubstr("deeper than 16"));
}

}  // namespace
}  // namespace loopglass::maqao
