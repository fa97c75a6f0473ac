#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "harness/made_up_run.h"
#include "report/report.h"

namespace loopglass::report {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Window, EveryTextFormatSaysWhichPartOfTheRunItCovers) {
  testing::MadeUpRun run("void scale(double* a, int n) { for (int i = 0; i < n; i++) a[i] *= 3; }");
  run.spend(run.add_thread(), run.in_loop("scale", profile::Level::single), 0, 1000);
  const Report report{run.finish(1000, {.from_s = 0.25, .to_s = 0.5}), {}};
  const auto output_of = [&](auto write) {
    std::ostringstream out;
    write(out, report);
    return out.str();
  };
  EXPECT_THAT(output_of([](std::ostream& out, const Report& whole) { write_text(out, whole, {}); }),
              HasSubstr("covers only 0.25 s to 0.5 s of the run"));
  EXPECT_THAT(output_of(write_json), HasSubstr(R"("from_s": 0.25)"));
  EXPECT_THAT(output_of(write_csv), HasSubstr(",window.from_s,window.to_s\n"));
  EXPECT_THAT(output_of(write_csv), HasSubstr(",0.25,0.5\n"));
  EXPECT_THAT(output_of(write_folded), StartsWith("[0.25 s to 0.5 s of the run];scale;"));
}

}  // namespace
}  // namespace loopglass::report
