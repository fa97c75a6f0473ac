#include "workflow/job.h"

#include "collect/launch/program.h"
#include "collect/sample/recorder.h"
#include "experiment/folder.h"
#include "experiment/layout.h"
#include "support/files.h"
#include "support/replace.h"
#include "support/text.h"
#include "workflow/count.h"
#include "workflow/messages.h"
#include "workflow/record_options.h"

namespace loopglass::workflow {
namespace {
namespace fs = std::filesystem;
using Words = std::vector<std::string>;

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

launch::Environment environment_of(const Job& job) {
  launch::Environment environment = launch::current_environment();
  for (const auto& [name, value] : job.variables) {
    environment.erase(name);
    if (value) environment.emplace(name, *value);
  }
  return environment;
}

/// The script is kept in the experiment's folder, which every node sees.
launch::Command submitted(const Job& job, launch::Command command) {
  const fs::path script = fs::absolute(job.record.folder) / "job.batch";
  experiment::layout::make_folder(script.parent_path());
  replace_file(script, replaced(job.batch_script, "<run_command>", shell_words(command.words)));
  fs::permissions(script, fs::perms::owner_exec, fs::perm_options::add);
  command.words = {"/bin/sh", "-c",
                   replaced(job.batch_command, "<batch_script>", shell_words(Words{script}))};
  command.environment["SBATCH_WAIT"] = "1";
  return command;
}

/// `arguments` are loopglass's own, up to the program.
launch::Command under_launcher(const Job& job, const Words& arguments) {
  Words words = job.launcher;
  // Not every launcher carries variables to other nodes.
  Words setting_variables = {"env"};
  for (const auto& [name, value] : job.variables)
    if (value) setting_variables.push_back(fmt::format("{}={}", name, *value));
  if ((!words.empty() || !job.batch_script.empty()) && setting_variables.size() > 1)
    append(words, setting_variables);
  words.push_back(fs::read_symlink("/proc/self/exe"));
  append(words, arguments);
  words.emplace_back("--");
  append(words, job.record.command);
  launch::Command command{.words = words, .folder = job.run_folder, .environment = environment_of(job)};
  return job.batch_script.empty() ? command : submitted(job, command);
}

}  // namespace

void check_job(const Job& job) {
  const launch::Environment environment = environment_of(job);
  // A script may load modules, or change its folder.
  if (!job.batch_script.empty()) return;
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

launch::Completed run_job(const Job& job, const InputMark& input) {
  const launch::Interruptions interruptions;
  rewind_input(input);
  launch::Completed recorded = launch::run_command(recording_command(job));
  if (!job.count || !experiment::holds_experiment(job.record.folder) ||
      !may_run_again(recorded.exit_status, interruptions))
    return recorded;
  attempt("Counting", [&] {
    rewind_input(input);
    recorded.interrupted = launch::run_command(counting_command(job)).interrupted;
  });
  return recorded;
}

}  // namespace loopglass::workflow
