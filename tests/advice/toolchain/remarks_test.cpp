#include "advice/toolchain/remarks.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/scratch.h"

namespace loopglass::advice {
namespace {

using ::testing::Contains;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::string_view source = R"(void other(void);
void f(double* y, long n) {
  for (long i = 0; i < n; i++) { y[i] += 1; other(); }
}
)";

TEST(Remarks, SayWhyEachCompilerDidNotVectorize) {
  for (const auto& [compiler, reason] : {std::pair("gcc", "clobbers memory"),
                                         std::pair("clang-22", "call instruction cannot be vectorized")}) {
    const testing::Scratch scratch;
    scratch.write("f.c", source);
    scratch.shell(std::string(compiler) + " -O3 -g -fsave-optimization-record -c f.c");
    std::vector<std::string> warnings;
    const Remarks remarks(std::vector{scratch.path()}, warnings);
    EXPECT_THAT(warnings, IsEmpty());
    EXPECT_THAT(remarks.at({scratch / "f.c", 3, 3}), Contains(Field(&Remark::text, HasSubstr(reason))))
        << compiler;
    EXPECT_THAT(remarks.at({scratch / "f.c", 30, 31}), IsEmpty());
  }
}

TEST(Remarks, ADamagedOrMissingRecordIsAWarning) {
  const testing::Scratch scratch;
  scratch.write("bad/a.opt.yaml", "--- !Missed\nPass: [");
  scratch.write("bad/b.opt-record.json.gz", "[1,");
  scratch.write("empty/notes.txt", "");
  std::vector<std::string> warnings;
  const Remarks remarks(std::vector{scratch / "bad", scratch / "empty"}, warnings);
  EXPECT_THAT(warnings, ::testing::ElementsAre(HasSubstr("a.opt.yaml"), HasSubstr("b.opt-record"),
                                               HasSubstr("-fsave-optimization-record")));
}

}  // namespace
}  // namespace loopglass::advice
