#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <chrono>
#include <random>
#include <sstream>

#include "harness/scratch.h"
#include "report/archive.h"
#include "report/markup.h"
#include "report/page/parts.h"
#include "report/page/shell.h"

namespace loopglass::report::page {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using testing::Scratch;

TEST(Markup, KeepsTextAndReplacesWhatXmlForbids) {
  EXPECT_EQ(escape_markup("a<b>&\"é\"\n"), "a&lt;b&gt;&amp;&quot;é&quot;\n");
  EXPECT_EQ(escape_markup("\x01|\xff|\xef\xbf\xbf|\xc3"), "\ufffd|\ufffd|\ufffd|\ufffd");
}

RC_GTEST_PROP(Markup, AnyBytesBecomeUtf8WithNoMarkup, (const std::string& bytes)) {
  const std::string escaped = escape_markup(bytes);
  RC_ASSERT(escaped.find_first_of("<>\"") == std::string::npos);
  RC_ASSERT(Json::parse(Json(escaped).dump()) == escaped);  // It throws on anything but UTF-8.
}

TEST(Shell, NoTextOfTheUsersBecomesMarkup) {
  const std::string attack = "</script></title></noscript><img src=x>";
  std::ostringstream out;
  write_page(out,
             {.kind = "report", .title = attack, .plain_text = attack, .parts = {{"data", dump(attack)}}});
  EXPECT_THAT(out.str(), Not(HasSubstr("<img src=x>")));
  EXPECT_THAT(out.str(), HasSubstr("<title>&lt;/script&gt;"));
}

class Sources : public ::testing::Test {
 protected:
  std::string write(const std::string& name, std::string_view text) {
    std::filesystem::create_directories((scratch / name).parent_path());
    return scratch.write(name, text).string();
  }

  static Source load(const WantedSource& wanted, const SourceOptions& options = {}) {
    return load_sources({}, {wanted}, options).at(0);
  }

  Scratch scratch;
};

TEST_F(Sources, AMovedFileIsFoundByItsLongestEnding) {
  write("moved/util.c", "another");
  write("moved/solver/util.c", "the one");
  const WantedSource wanted{"/gone/project/solver/util.c"};
  EXPECT_EQ(load(wanted, {.folders = {scratch / "moved"}}).text, "the one");
  EXPECT_THAT(load(wanted).problem, HasSubstr("--source-dir"));
}

TEST_F(Sources, TheGivenFolderWinsOverTheOldPlaceButForALibrary) {
  const std::string edited = write("work/main.c", "edited since");
  write("release/main.c", "as built");
  EXPECT_EQ(load({edited}, {.folders = {scratch / "release"}}).text, "as built");
  EXPECT_EQ(load({.path = edited, .in_library = true}, {.folders = {scratch / "release"}}).text,
            "edited since");
}

TEST_F(Sources, OneChangedAfterItsBinaryIsFlagged) {
  const std::string path = write("main.c", "int main;");
  const std::int64_t now_ns =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  constexpr std::int64_t hour_ns = 3'600'000'000'000;
  EXPECT_TRUE(load({path, now_ns - hour_ns}).is_newer_than_binary);
  EXPECT_FALSE(load({path, now_ns + hour_ns}).is_newer_than_binary);
  EXPECT_FALSE(load({path, 0}).is_newer_than_binary);
}

TEST_F(Sources, OnlyPlainTextFilesAreEmbeddedAndOnlyIfWanted) {
  scratch.shell("mkfifo pipe.c");
  EXPECT_FALSE(load({(scratch / "pipe.c").string()}).text);
  EXPECT_FALSE(load({write("binary.c", std::string_view("a\0b", 3))}).text);
  EXPECT_FALSE(load({write("secret.c", "int key;")}, {.embed = false}).text);
}

TEST_F(Sources, ASmallFileStillFitsAfterOneThatDidNot) {
  const std::string large = write("large.c", std::string(2'000'000, ' '));
  const auto sources = load_sources({}, {{large}, {large}, {write("small.c", "int i;")}}, {});
  EXPECT_TRUE(sources[0].text);
  EXPECT_THAT(sources[1].problem, HasSubstr("left out"));
  EXPECT_TRUE(sources[2].text);
}

/// 64 ranks a node. Each thread works for 9 s, is in MPI for 1 s, and lives for 12 s.
profile::Profile cluster(std::uint32_t ranks, std::uint32_t threads_each) {
  profile::Profile profile{.run = profile::Run{}};
  for (std::uint32_t rank = 0; rank < ranks; ++rank) {
    if (rank % 64 == 0) profile.run->hosts.push_back({.name = "node" + std::to_string(rank / 64)});
    for (std::uint32_t number = 0; number < threads_each; ++number) {
      profile.threads.push_back(
          {.host = rank / 64, .rank = rank, .number = number, .cpu_time_s = 10, .lifetime_s = 12});
      profile.threads.back().category_time_s[profile::Category::mpi] = 1;
    }
  }
  return profile;
}

template <class TimeOf>
void add_loop(profile::Profile& profile, TimeOf time_of) {
  profile::Loop& loop = profile.loops.emplace_back();
  loop.id = profile.loops.size() - 1;
  loop.timing.emplace();
  for (profile::ThreadId id = 0; id < profile.threads.size(); ++id)
    loop.timing->by_thread.push_back({id, time_of(id)});
}

TEST(Threads, ANodesRowHoldsTheMeansOfItsThreads) {
  profile::Profile profile = cluster(66, 2);
  profile.threads.back().cpu_time_s = 12;
  const Json node = threads_json(profile)["nodes"]["rows"][1];
  EXPECT_EQ(node["name"], "node1");
  EXPECT_EQ(node["threads"], 4);
  EXPECT_EQ(node["work_s"], (9 + 9 + 9 + 11) / 4.0);
  EXPECT_EQ(node["mpi_s"], 1);
  EXPECT_EQ(node["off_cpu_s"], (2 + 2 + 2 + 0) / 4.0);
}

TEST(Threads, EachSlowRankIsNamedOnceByItsSlowestThread) {
  profile::Profile profile = cluster(3, 2);
  add_loop(profile, [](profile::ThreadId id) { return static_cast<float>(id + 1); });
  const Json slowest = threads_json(profile)["loops"]["0"]["slowest"];
  ASSERT_EQ(slowest.size(), 3);
  EXPECT_EQ(slowest[0]["name"], "rank 2, thread 1");
  EXPECT_EQ(slowest[1]["name"], "rank 1, thread 1");
  EXPECT_EQ(slowest[1]["time_s"], 4);
}

TEST(Threads, TheTimesOfThousandsOfRanksInHundredsOfLoopsStaySmall) {
  profile::Profile profile = cluster(5'476, 1);
  std::minstd_rand random(1);
  for (int loop = 0; loop < 600; ++loop) {
    add_loop(profile, [&](profile::ThreadId) { return static_cast<float>(random() % 10'000) / 1000; });
  }
  const std::size_t bytes = gzip(dump(threads_json(profile))).size();
  EXPECT_LT(bytes, 2'000'000);
}

TEST(Threads, OneSlowRankAmongThousandsStaysInSight) {
  profile::Profile profile = cluster(10'240, 1);
  profile.threads[4'321].cpu_time_s = 11;
  add_loop(profile, [](profile::ThreadId id) { return id == 4'321 ? 41.0F : 1.0F; });
  const Json json = threads_json(profile);
  const Json& spread = json["loops"]["0"];
  ASSERT_EQ(json["threads_per_column"], 40);
  EXPECT_EQ(spread["max_s"][4'321 / 40], 41);
  EXPECT_EQ(spread["mean_s"][4'321 / 40], (39 + 41) / 40);
  EXPECT_EQ(json["columns"][4'321 / 40]["first"], "rank 4320");
  EXPECT_EQ(json["processes"]["count"], 10'240);
  EXPECT_LT(json["processes"]["rows"].size(), 10'240);
  EXPECT_THAT(dump(json["processes"]), HasSubstr("\"rank 4321\""));
}

}  // namespace
}  // namespace loopglass::report::page
