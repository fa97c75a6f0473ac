#include "advice/advisor/source_edits.h"

#include <gtest/gtest.h>

#include "support/text.h"

namespace loopglass::advice {
namespace {

using Editor = std::optional<Edit> (*)(const LoopText&);

std::optional<Edit> edit_of(Editor editor, std::string_view source, std::uint32_t first, std::uint32_t last,
                            bool is_fortran = false) {
  return editor({split(source, '\n'), {.file = "a", .first_line = first, .last_line = last}, is_fortran});
}

TEST(SimdEdit, GoesBeforeTheHeaderEvenIfThatHasNoInstruction) {
  const std::string_view source = "int n;\r\n  for (int i = 0; i < n; i++)\r\n    y[i] = 0;\r\n";
  EXPECT_EQ(edit_of(simd_edit, source, 2, 3), (Edit{"a", 2, 0, "  #pragma omp simd"}));
  EXPECT_EQ(edit_of(simd_edit, source, 3, 3), (Edit{"a", 2, 0, "  #pragma omp simd"}));
  EXPECT_EQ(edit_of(simd_edit, "      DO 10 I = 1, N\n10    Y(I) = 0", 1, 2, true),
            (Edit{"a", 1, 0, "!$omp simd"}));
}

TEST(SimdEdit, MergesWithAWorksharingDirective) {
  EXPECT_EQ(edit_of(simd_edit, "#pragma omp parallel for private(t)\nfor (i = 0; i < n; i++) f();", 1, 2),
            (Edit{"a", 1, 1, "#pragma omp parallel for simd private(t)"}));
}

TEST(SimdEdit, IsLeftOutWhereThePlaceIsNotSure) {
  for (const std::string_view source :
       {"forall(n, [&](int i) {\n y[i] = 0;\n});", "for (;;)\nfor (;;)\n f();", "x;\nwhile (a)\n f();",
        "#pragma unroll\nfor (;;)\n f();", "#pragma omp for \\\n private(t)\nfor (;;) f();",
        "// for (;;)\n f();\n g();", "x;\nfor (auto y : all)\n f();"})
    EXPECT_EQ(edit_of(simd_edit, source, 1, 3), std::nullopt) << source;
  EXPECT_EQ(edit_of(simd_edit, "#pragma omp for collapse(2)\nfor (;;)\nfor (;;) f();", 3, 3), std::nullopt);
}

TEST(ScheduleEdit, IsAddedOnlyWhereNoneIsChosenOrCountedOn) {
  const auto with = [](const std::string& clause) {
    return edit_of(schedule_edit, "#pragma omp for" + clause + "\nfor (;;)\n f();", 2, 3);
  };
  EXPECT_EQ(with(""), (Edit{"a", 1, 1, "#pragma omp for schedule(dynamic)"}));
  EXPECT_EQ(with(" schedule(static)"), std::nullopt);
  EXPECT_EQ(with(" nowait"), std::nullopt);
  EXPECT_EQ(with(" // a comment"), std::nullopt);
  EXPECT_EQ(edit_of(schedule_edit, "!$OMP PARALLEL DO\ndo i = 1, n", 1, 2, true),
            (Edit{"a", 1, 1, "!$OMP PARALLEL DO schedule(dynamic)"}));
}

}  // namespace
}  // namespace loopglass::advice
