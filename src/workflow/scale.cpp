#include "workflow/scale.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "collect/launch/child.h"
#include "collect/launch/launcher.h"
#include "collect/launch/program.h"
#include "collect/sample/recorder.h"
#include "report/compare/writers.h"
#include "support/text.h"
#include "workflow/compare.h"
#include "workflow/input.h"
#include "workflow/messages.h"
#include "workflow/output.h"

namespace loopglass::workflow {
namespace {
namespace fs = std::filesystem;

using Words = std::vector<std::string>;

/// One point of the study. An empty count is left as the user has it.
struct Point {
  std::optional<unsigned> ranks;
  std::optional<unsigned> threads;

  std::string name() const {
    Words parts;
    if (ranks) parts.push_back(counted_noun(*ranks, "rank"));
    if (threads) parts.push_back(counted_noun(*threads, "thread"));
    return join(parts, " x ");
  }
};

std::vector<std::optional<unsigned>> parse_counts(const std::string& list, std::string_view option) {
  if (list.empty()) return {std::nullopt};
  std::vector<std::optional<unsigned>> counts;
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ',');) {
    unsigned count = 0;
    const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), count);
    if (error != std::errc() || *end != '\0' || count == 0 || std::ranges::count(counts, count) > 0)
      fail("{} {} is not a list of different counts. Write it as in {} 1,2,4.", option, list, option);
    counts.emplace_back(count);
  }
  return counts;
}

std::vector<Point> points_of(const ScaleRequest& request) {
  std::vector<Point> points;
  for (const auto ranks : parse_counts(request.ranks, "--ranks")) {
    for (const auto threads : parse_counts(request.threads, "--threads")) points.push_back({ranks, threads});
  }
  if (points.size() < 2)
    fail("A scaling study needs two counts or more, as in --threads 1,2,4 or --ranks 1,2,4.");
  return points;
}

Words filled_in(Words words, const Point& point) {
  for (std::string& word : words) {
    for (const auto& [mark, count] :
         {std::pair("{ranks}", point.ranks), std::pair("{threads}", point.threads)}) {
      for (std::size_t at = word.find(mark); at != std::string::npos; at = word.find(mark, at))
        word.replace(at, std::strlen(mark), std::to_string(count.value_or(1)));
    }
  }
  return words;
}

/// Empty if the program is to be started directly.
Words launcher_of(const ScaleRequest& request) {
  const bool places_ranks = std::ranges::any_of(request.record.command, [](const std::string& word) {
    return word.find("{ranks}") != std::string::npos;
  });
  const bool has_own_launcher = launch::is_launcher(file_name(request.record.command.front()));
  if (request.launcher.empty() && !request.ranks.empty() && !has_own_launcher)
    return {"mpirun", "-np", "{ranks}"};
  if (!request.ranks.empty() && request.launcher.find("{ranks}") == std::string::npos &&
      !(has_own_launcher && places_ranks))
    fail(
        "The launcher is not told the number of ranks. Put {{ranks}} in it, as in --launcher 'srun -n "
        "{{ranks}}'.");
  Words words;
  std::istringstream text(request.launcher);
  for (std::string word; text >> std::quoted(word);) words.push_back(word);
  return words;
}

/// Each rank gets a recorder of its own, so that the job may span nodes.
Words command_for(const RecordRequest& request, const Words& launcher, const Point& point,
                  const fs::path& folder) {
  Words words = filled_in(launcher, point);
  const std::string name = request.name.empty() ? point.name() : request.name + ", " + point.name();
  words.insert(words.end(),
               {fs::read_symlink("/proc/self/exe"), "record", "--output=" + fs::absolute(folder).string(),
                "--name=" + name, "--hz=" + std::to_string(request.hz), "--sampler=" + request.sampler});
  if (request.call_paths) words.emplace_back("--call-paths");
  if (!request.events.empty()) words.push_back("--events=" + request.events);
  words.emplace_back("--");
  std::ranges::copy(filled_in(request.command, point), std::back_inserter(words));
  return words;
}

fs::path folder_for(const fs::path& study, const Point& point, unsigned repeat) {
  Words parts;
  if (point.ranks) parts.push_back(fmt::format("ranks{}", *point.ranks));
  if (point.threads) parts.push_back(fmt::format("threads{}", *point.threads));
  if (repeat > 1) parts.push_back(fmt::format("repeat{}", repeat));
  return study / join(parts, "-");
}

fs::path make_study_folder(const RecordRequest& request) {
  fs::path folder =
      request.folder.empty()
          ? sample::unused_folder(fmt::format("loopglass-scale-{}", file_name(request.command.front())))
          : fs::path(request.folder);
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("Cannot make {}: {}. Choose another folder with -o.", folder.string(), error.message());
  if (!fs::is_empty(folder))
    fail("{} is not empty. Choose another folder with -o, or remove it.", folder.string());
  return folder;
}

void check(const ScaleRequest& request, const Words& launcher, const Point& first) {
  if (request.repeats == 0) fail("--repeat 0 makes no run. Give 1 or more.");
  if (const auto place = launch::find_job_place(launch::current_environment());
      place && place->world_size != 1U)
    fail("`scale` starts the jobs itself. Run it once, and name the launcher with --launcher.");
  RecordRequest record = request.record;
  record.command = filled_in(record.command, first);
  sample::check_usage(record);
  if (!launcher.empty()) launch::find_program(launcher.front());
}

int run_once(const Words& command, const Point& point) {
  launch::Environment environment = launch::current_environment();
  if (point.threads) environment["OMP_NUM_THREADS"] = std::to_string(*point.threads);
  launch::Child child(command, environment);
  child.start();
  const int status = child.wait().exit_status;
  return status == 0 && child.asked_to_stop() ? 128 + SIGINT : status;
}

void summarize(const ScaleRequest& request, const fs::path& study, const Words& folders) {
  const CompareRequest comparing{.folders = folders,
                                 .report = {.format = "html", .file = study / "report.html"},
                                 .weak_scaling = request.weak_scaling};
  const profile::compare::Comparison comparison = build_comparison(comparing);
  std::cerr << '\n';
  report::compare::write_text(std::cerr, comparison, text_options_for(STDERR_FILENO));
  if (!comparison.scaling) {
    warn(
        "Every run worked on the same number of threads, so there is no scaling to show. If the program does "
        "not read OMP_NUM_THREADS, put {threads} in its arguments.");
  }
  write_comparison(comparison, comparing.report);
  std::cerr << "\nThe whole study: " << comparing.report.file << '\n';
}

}  // namespace

int scale(const ScaleRequest& request) {
  const std::vector<Point> points = points_of(request);
  const Words launcher = launcher_of(request);
  check(request, launcher, points.front());
  const InputMark input = mark_input();
  const fs::path study = make_study_folder(request.record);
  Words folders;
  int status = 0;
  // Round after round, so that a machine that drifts does not favour one count.
  const std::size_t runs = points.size() * request.repeats;
  for (std::size_t run = 0; run < runs && status == 0; ++run) {
    const Point& point = points[run % points.size()];
    const fs::path folder = folder_for(study, point, 1 + run / points.size());
    say(fmt::format("run {} of {}: {}.", run + 1, runs, point.name()));
    rewind_input(input);
    status = run_once(command_for(request.record, launcher, point, folder), point);
    if (status == 0) folders.push_back(folder);
    if (status != 0)
      warn(fmt::format("The run with {} ended with status {}, so the study stops.", point.name(), status));
  }
  if (folders.size() >= 2) attempt("The study", [&] { summarize(request, study, folders); });
  return status;
}

}  // namespace loopglass::workflow
