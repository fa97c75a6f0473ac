#include "workflow/job.h"

#include "collect/launch/program.h"
#include "collect/sample/recorder.h"
#include "workflow/record_options.h"

namespace loopglass::workflow {
namespace {
namespace fs = std::filesystem;
using Words = std::vector<std::string>;

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

launch::Environment environment_of(const Job& job) {
  launch::Environment environment = job.variables;
  environment.merge(launch::current_environment());
  return environment;
}

/// `arguments` are loopglass's own, up to the program.
launch::Command under_launcher(const Job& job, const Words& arguments) {
  Words words = job.launcher;
  // Not every launcher carries variables to other nodes.
  if (!words.empty() && !job.variables.empty()) {
    words.emplace_back("env");
    for (const auto& [name, value] : job.variables) words.push_back(fmt::format("{}={}", name, value));
  }
  words.push_back(fs::read_symlink("/proc/self/exe"));
  append(words, arguments);
  words.emplace_back("--");
  append(words, job.record.command);
  return {.words = words, .folder = job.run_folder, .environment = environment_of(job)};
}

}  // namespace

void check_job(const Job& job) {
  const launch::Environment environment = environment_of(job);
  RecordRequest record = job.record;
  record.command.at(0) =
      fs::absolute(job.run_folder / launch::find_program(record.command.at(0), environment, job.run_folder));
  sample::check_usage(record);
  if (!job.launcher.empty()) launch::find_program(job.launcher.front(), environment, job.run_folder);
}

launch::Command recording_command(const Job& job) {
  RecordRequest request = job.record, untouched;
  request.folder = fs::absolute(request.folder);
  const std::vector<Option> options = record_options(request), defaults = record_options(untouched);
  Words arguments = {"record"};
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Words spelled = arguments_for(options[i]);
    if (spelled != arguments_for(defaults[i])) append(arguments, spelled);
  }
  return under_launcher(job, arguments);
}

launch::Command counting_command(const Job& job) {
  return under_launcher(job, {"count", fs::absolute(job.record.folder)});
}

}  // namespace loopglass::workflow
