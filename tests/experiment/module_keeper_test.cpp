#include "experiment/module_keeper.h"

#include <gmock/gmock.h>

#include "experiment/experiment.h"
#include "experiment/folder.h"
#include "harness/scratch.h"
#include "support/files.h"

namespace loopglass::experiment {
namespace {
namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class Keeper : public ::testing::Test {
 protected:
  fs::path build(const std::string& flags, int result = 0) const {
    scratch_.write("app.c", fmt::format("int f(void) {{ return {}; }}", result));
    scratch_.shell("rm -f app; gcc -shared -nostdlib app.c -o app " + flags);
    return scratch_ / "app";
  }

  Module keep(const fs::path& file) {
    Module module = keeper_.identify({file});
    keeper_.note_use(module);
    EXPECT_THAT(keeper_.finish(), IsEmpty());
    return module;
  }

  std::vector<std::string> debug_files_of(const Module& module) const {
    const fs::path folder = experiment_.find_module(module).value().debug_folder.value();
    std::vector<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(folder))
      if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(folder));
    return names;
  }

  testing::Scratch scratch_;
  Experiment experiment_ =
      (begin_recording(scratch_ / "run", "", std::nullopt), Experiment::open(scratch_ / "run"));
  ModuleKeeper keeper_{experiment_.folder()};
};

TEST_F(Keeper, NamesABuildByItsIdOrElseByItsContent) {
  EXPECT_EQ(module_key(build("-Wl,--build-id=0x0123456789abcdef")), "0123456789abcdef");
  const std::string key = module_key(build("-Wl,--build-id=none"));
  EXPECT_EQ(module_key(build("-Wl,--build-id=none")), key);
  EXPECT_NE(module_key(build("-Wl,--build-id=none", 1)), key);
  EXPECT_EQ(module_key(scratch_ / "app.c"), "");
}

TEST_F(Keeper, CopiesTheBuildThatWasMappedThoughItIsRebuiltBeforeItsFirstSample) {
  const std::string first = read_file(build(""));
  const Module module = keeper_.identify({scratch_ / "app"});
  build("", 1);
  keeper_.note_use(module);
  EXPECT_THAT(keeper_.finish(), IsEmpty());
  EXPECT_EQ(read_file(experiment_.find_module(module).value().elf), first);
}

TEST_F(Keeper, GivesNoCodeForABuildThatWasOverwrittenInPlace) {
  const Module module = keeper_.identify({build("")});
  scratch_.shell("cat /bin/true > app");
  keeper_.note_use(module);
  EXPECT_THAT(keeper_.finish(), ElementsAre(HasSubstr("overwritten")));
  EXPECT_FALSE(experiment_.find_module(module));
}

TEST_F(Keeper, DoesNotTakeALaterBuildForTheMappedOne) {
  const fs::path app = build("");
  for (const MappedModule& mapped :
       {MappedModule{.path = app, .build_id = "aabb"}, MappedModule{.path = app, .mapped_unix_ns = 1},
        MappedModule{.path = app.string() + " (deleted)"}}) {
    const Module module = keeper_.identify(mapped);
    EXPECT_EQ(module.path, app);
    EXPECT_EQ(module.key, mapped.build_id);
    EXPECT_FALSE(experiment_.find_module(module));
  }
}

TEST_F(Keeper, NeverGivesADamagedCopy) {
  const Module module = keep(build(""));
  const fs::path copy = experiment_.find_module(module).value().elf;
  replace_file(copy, read_file(copy).replace(2000, 1, "x"));
  EXPECT_EQ(experiment_.find_module(module).value().elf, module.path);
  fs::remove(module.path);
  EXPECT_FALSE(experiment_.find_module(module));
}

TEST_F(Keeper, CopiesNothingThatWasNotSampled) {
  keeper_.identify({build("")});
  keeper_.finish();
  EXPECT_FALSE(fs::exists(experiment_.folder() / "modules"));
}

TEST_F(Keeper, CopiesASystemLibraryOnceItHasASampleForEachMebibyte) {
  std::string path = scratch_.shell("realpath $(gcc -print-file-name=libstdc++.so.6)");
  path.pop_back();
  const Module module = keeper_.identify({path});
  for (std::uintmax_t i = 0; i < fs::file_size(path) >> 20; ++i) keep(path);
  EXPECT_EQ(experiment_.find_module(module).value().elf, path);
  keep(path);
  EXPECT_NE(experiment_.find_module(module).value().elf, path);
}

TEST_F(Keeper, KeepsALinkedDebugFileAndSplitDwarfEvenWhereNamesRepeat) {
  scratch_.write("unit.c", "int NAME(void) { return 1; }");
  scratch_.shell(
      "for part in a b; do mkdir $part; (cd $part; gcc -c -g -gsplit-dwarf -DNAME=$part ../unit.c); done;"
      "gcc -shared -nostdlib a/unit.o b/unit.o -o app; objcopy --only-keep-debug app app.debug;"
      "objcopy --strip-all --add-gnu-debuglink=app.debug app");
  EXPECT_THAT(debug_files_of(keep(scratch_ / "app")),
              UnorderedElementsAre("app.debug", "unit.dwo", "1/unit.dwo"));
}

TEST_F(Keeper, PassesOverTheDebugFileOfAnEarlierBuild) {
  build("-g -Wl,--build-id");
  scratch_.shell("objcopy --only-keep-debug app app.debug");
  const fs::path app = build("-g -Wl,--build-id", 1);
  scratch_.shell(
      "mkdir .debug; objcopy --only-keep-debug app .debug/app.debug;"
      "objcopy --strip-all --add-gnu-debuglink=.debug/app.debug app");
  const fs::path kept = experiment_.find_module(keep(app)).value().debug_folder.value();
  EXPECT_TRUE(read_file(kept / "app.debug") == read_file(scratch_ / ".debug/app.debug"));
}

TEST_F(Keeper, KeepsTheVdso) {
  const Module vdso = keeper_.identify_vdso();
  keeper_.note_use(vdso);
  keeper_.finish();
  EXPECT_THAT(scratch_.shell("nm -D " + experiment_.find_module(vdso).value().elf.string()),
              HasSubstr("clock_gettime"));
}

TEST_F(Keeper, AKeyCannotLeadOutOfTheExperiment) {
  const Module module = keep(build(""));
  EXPECT_FALSE(experiment_.find_module({.key = "../modules/" + module.key}));
}

}  // namespace
}  // namespace loopglass::experiment
