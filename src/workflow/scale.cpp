#include "workflow/scale.h"

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <sstream>

#include "collect/launch/launcher.h"
#include "collect/sample/recorder.h"
#include "support/error.h"
#include "support/replace.h"
#include "support/text.h"
#include "workflow/messages.h"
#include "workflow/study.h"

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
    word = replaced(word, "{ranks}", std::to_string(point.ranks.value_or(1)));
    word = replaced(word, "{threads}", std::to_string(point.threads.value_or(1)));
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

StudyPoint study_point(const ScaleRequest& request, const Point& point, const fs::path& study) {
  Job job{.record = request.record, .launcher = filled_in(launcher_of(request), point)};
  Words parts;
  if (point.ranks) parts.push_back(fmt::format("ranks{}", *point.ranks));
  if (point.threads) parts.push_back(fmt::format("threads{}", *point.threads));
  job.record.folder = study / join(parts, "-");
  job.record.name += (job.record.name.empty() ? "" : ", ") + point.name();
  job.record.command = filled_in(job.record.command, point);
  if (point.threads) job.variables["OMP_NUM_THREADS"] = std::to_string(*point.threads);
  return {point.name(), job};
}

void make_empty_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("Cannot make {}: {}. Choose another folder with -o.", folder.string(), error.message());
  if (!fs::is_empty(folder))
    fail("{} is not empty. Choose another folder with -o, or remove it.", folder.string());
}

}  // namespace

int scale(const ScaleRequest& request) {
  const RecordRequest& record = request.record;
  const fs::path study =
      record.folder.empty()
          ? sample::unused_folder(fmt::format("loopglass-scale-{}", file_name(record.command.front())))
          : fs::path(record.folder);
  std::vector<StudyPoint> points;
  for (const Point& point : points_of(request)) points.push_back(study_point(request, point, study));
  if (request.repeats == 0) fail("--repeat 0 makes no run. Give 1 or more.");
  const InputMark input = prepare_study(points);
  make_empty_folder(study);
  const StudyRuns runs = run_study(points, request.repeats, input);
  if (runs.folders.size() < 2) return runs.exit_status;
  attempt("The study", [&] {
    summarize_study(
        {.folders = runs.folders,
         .report = {.format = "html", .file = study / "report.html", .no_source = record.no_source},
         .weak_scaling = request.weak_scaling,
         .warning_if_no_scaling =
             "Every run worked on the same number of threads, so there is no scaling to show. If the program "
             "does not read OMP_NUM_THREADS, put {threads} in its arguments."});
  });
  return runs.exit_status;
}

}  // namespace loopglass::workflow
