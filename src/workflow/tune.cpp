#include "workflow/tune.h"

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <iostream>

#include "advice/tune/search.h"
#include "report/tune/writers.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "workflow/compare.h"
#include "workflow/messages.h"
#include "workflow/output.h"
#include "workflow/trials.h"

namespace loopglass::workflow {
namespace {

namespace fs = std::filesystem;
namespace words = report::tuning;

/// The plain build, one trial, and the plain build again.
constexpr unsigned fewest_builds = 3;

fs::path make_folder(const TuneRequest& request) {
  fs::path folder = request.folder;
  for (unsigned number = 1; request.folder.empty() && (folder.empty() || fs::exists(folder)); ++number)
    folder = fmt::format("loopglass-tune-{}", number);
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    fail("{} is in use. Choose another folder with -o, or remove it.", folder.string());
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("Cannot make {}: {}.", folder.string(), error.message());
  return fs::absolute(folder).lexically_normal();
}

void announce_plan(const TuneRequest& request) {
  say(fmt::format(
      "The program runs {} times as it is, up to {} times for each trial, and up to {} times for the best.",
      tune::Runner::plain_runs + 1, 2 * most_pairs(tune::Timing::screening),
      2 * most_pairs(tune::Timing::final) + 1));
  if (request.build.empty()) return;
  say(
      fmt::format("It is built up to {} times, the last time plainly. If tune is killed before that, run "
                  "`{}` to get your own build back.",
                  request.most_builds, request.build));
}

tune::Binaries first_build(tune::Builder& builder) {
  std::variant<tune::Binaries, tune::Fault> built = builder.build({});
  const tune::Fault* fault = std::get_if<tune::Fault>(&built);
  if (fault == nullptr) return std::get<tune::Binaries>(std::move(built));
  if (fault->verdict != tune::Verdict::flags_did_not_arrive)
    fail("With no change, {}.", words::describe(*fault));
  fail(
      "The build ran no compiler that tune can reach. Give a command that compiles everything each time, "
      "such as "
      "`make -B` or `cmake --build build --clean-first`, with a dynamically linked compiler on this "
      "machine.");
}

/// Leaves the user's tree with its plain build, whatever ends the search.
class PlainBuildRestorer {
 public:
  PlainBuildRestorer(tune::Builder& builder, const tune::Binaries& plain, const std::string& command)
      : builder_(builder), plain_(plain), command_(command) {}
  PlainBuildRestorer(const PlainBuildRestorer&) = delete;
  PlainBuildRestorer& operator=(const PlainBuildRestorer&) = delete;

  ~PlainBuildRestorer() {
    attempt("Restoring the plain build", [this] {
      if (!interruptions_.asked_to_stop() && builder_.build_plainly()) return;
      warn(
          fmt::format("Object files of a trial may be left. Run `{}` to get your own build back.", command_));
      tune::install(plain_);
    });
  }

 private:
  tune::Builder& builder_;
  const tune::Binaries& plain_;
  const std::string& command_;
  launch::Interruptions interruptions_;
};

fs::path write_patch(const advice::Remedy& remedy, const fs::path& folder) {
  std::string patch;
  for (const auto& [file, text] : tune::edited_files(remedy.edits)) {
    const fs::path edited = folder / "edited";
    replace_file(edited, text);
    const std::string name = fs::relative(file);
    patch += launch::run_command({.words = {"diff", "-u", "--label", name, "--label", name, file, edited},
                                  .keep_output = true})
                 .out.text;
    fs::remove(edited);
  }
  replace_file(folder / "tune.patch", patch);
  return folder / "tune.patch";
}

void compare_loops(tune::Runner& runner, const tune::Variant& best, const fs::path& folder) {
  record_variant(runner, best, folder / "best");
  const CompareRequest request{.folders = {folder / "plain", folder / "best"},
                               .report = {.format = "html", .file = folder / "report.html"}};
  write_comparison(build_comparison(request), request.report);
}

tune::Tuning search(const TuneRequest& request, const fs::path& folder, tune::Runner& runner,
                    tune::Builder* builder) {
  tune::Budget budget{request.most_builds};
  if (request.most_s)
    budget.last_start =
        std::chrono::steady_clock::now() + std::chrono::seconds(std::llround(*request.most_s));
  tune::Variant plain{request.command};
  std::optional<PlainBuildRestorer> restorer;
  if (builder != nullptr) {
    plain.binaries = first_build(*builder);
    restorer.emplace(*builder, plain.binaries, request.build);
  }
  const tune::Tuning checking = learn_results(runner, plain, request.checking);
  record_variant(runner, plain, folder / "plain");
  const report::Report profiled = build_report(folder / "plain", {});
  const tune::HotFunctions hot = tune::hot_functions_of(profiled.profile);
  for (const auto& [binary, functions] : hot) {
    if (builder != nullptr) builder->also_keep(binary, plain.binaries);
  }

  tune::Search search(builder, runner, plain, hot, budget, folder);
  const tune::Means means{builder != nullptr, builder != nullptr && builder->has_several_sources()};
  say(fmt::format("A plain run takes {:.3g} s.", runner.plain_s()));
  tune::Tuning tuning =
      search.run(candidates_for(profiled.profile, profiled.advice, means),
                 [](const tune::Trial& trial, std::size_t waiting) {
                   say(fmt::format("{}.{}", words::describe(trial),
                                   waiting > 0 ? fmt::format(" At most {} more.", waiting) : ""));
                 });
  tuning.has_own_check = checking.has_own_check;
  tuning.compared_numbers = checking.compared_numbers;
  tuning.ignored_numbers = checking.ignored_numbers;
  if (!tuning.best) return tuning;
  if (!tuning.best->remedy.edits.empty()) tuning.patch = write_patch(tuning.best->remedy, folder);
  if (!tuning.was_interrupted)
    attempt("Comparing the loops", [&] { compare_loops(runner, search.best(), folder); });
  return tuning;
}

}  // namespace

int tune_program(const TuneRequest& request) {
  if (request.most_builds < fewest_builds)
    fail("--max-builds {} leaves none for a trial. Give {} or more.", request.most_builds, fewest_builds);
  if (request.most_s && !(*request.most_s > 0 && *request.most_s < 1e9))
    fail("--max-time {} is not a time. Give seconds.", *request.most_s);
  const fs::path folder = make_folder(request);
  tune::Runner runner = make_runner(request.checking, folder);
  std::optional<tune::Builder> builder;
  if (!request.build.empty()) builder.emplace(request.build, folder);
  announce_plan(request);

  tune::Tuning tuning = search(request, folder, runner, builder ? &*builder : nullptr);
  tuning.builds = builder ? builder->builds() : 0;
  tuning.runs = runner.runs();
  Output(folder / "tune.json", false).write([&](std::ostream& out) { words::write_json(out, tuning); });
  words::write_text(std::cout, tuning, text_options_for(STDOUT_FILENO));
  if (fs::exists(folder / "report.html"))
    std::cout << "\nWhich loops changed, and why: " << (folder / "report.html").string() << '\n';
  return tuning.was_interrupted ? 128 + SIGINT : 0;
}

}  // namespace loopglass::workflow
