#include "maqao/oneview_options.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace loopglass::maqao {
namespace {

constexpr OneviewOption options[] = {
    {"create_report", "-R1,--create-report", "one", "Profile the program and make the report"},
    {"experiment_path", "-xp", "DIR", "The experiment's folder; with no program, the one to report on again"},
    {"replace", "--replace", "", "Remove the experiment that is in DIR first"},
    {"config", "-c", "FILE",
     "Take settings from a JSON or Lua file, whose keys are these options with _ for -"},
    {"create_config", "--create-config", "FILE",
     "Only write a configuration to fill in (default: config.json)"},
    {"create_config_template", "--create-config-template", "NAME", "The same, into template_NAME.json"},
    {"executable", "--executable", "FILE", "The program, if it does not come after --"},
    {"run_command", "--run-command", "TEXT", "Its command line, for a shell: \"<executable> input.dat\""},
    {"run_directory", "--run-directory", "DIR", "Where to run it"},
    {"dataset", "--dataset", "DIR", "Fills in <dataset>"},
    {"dataset_handler", "--dataset-handler", "link", "The dataset is used where it is"},
    {"base_run_name", "--base-run-name", "NAME", "The run's name in reports"},
    {"experiment_name", "--experiment-name", "NAME", "The same, where there is one run and no base run name"},
    {"mpi_command", "--mpi-command", "TEXT", "The launcher, for a shell: \"mpirun -n <number_processes>\""},
    {"pinning_command", "--pinning-command", "TEXT", "What goes before the launcher: \"taskset -c 0\""},
    {"number_processes", "--number-processes", "N", "Fills in <number_processes>"},
    {"number_nodes", "--number-nodes", "N", "Fills in <number_nodes>"},
    {"number_processes_per_node", "--number-processes-per-node", "N", "Fills in <number_processes_per_node>"},
    {"batch_script", "--batch-script", "FILE", "A job script that holds <run_command>"},
    {"batch_command", "--batch-command", "TEXT", "How to submit it: \"sbatch <batch_script>\""},
    {"script_variables", "--script-variables", "TABLE", "More names to fill in"},
    {"envv_NAME", "--envv_NAME", "VALUE", "Set an environment variable for the program"},
    {"environment_variables", "--environment-variables", "TABLE", "Set several"},
    {"unset_envv", "--unset-envv", "NAME,NAME", "Remove environment variables"},
    {"omp_num_threads", "--omp-num-threads", "N", "Set OMP_NUM_THREADS"},
    {"with_flops", "--with-FLOPS", "", "Run the program a second time, to count its FLOP"},
    {"with_scalability", "-WS,--with-scalability", "strong|weak",
     "Make the further runs too, and show the scaling"},
    {"with_compare", "-WC,--with-compare", "", "Make the further runs too, and compare them"},
    {"multiruns_params", "--multiruns-params", "TABLE",
     "The further runs: '{{number_processes=2},{number_processes=4}}'"},
    {"stability", "-S1", "", "Repeat the run, and show how its times vary"},
    {"repetitions", "--repetitions", "N", "How many runs -S1 makes (default: 31)"},
    {"profile_start", "--profile-start", "TABLE",
     "Leave the start out of the report: '{unit=\"s\",value=5}'"},
    {"delay", "--delay", "S", "The same, in seconds"},
    {"lprof_params", "--lprof-params", "TEXT", "More options, as for the sampler"},
    {"output_format", "-of,--output-format", "html|xlsx|text|all", "What to write (default: html)"},
    {"object_coverage_threshold", "--object-coverage-threshold", "PCT", "Leave out loops below this share"},
    {"source_code_location", "--source-code-location", "DIR", "Look here for sources that have moved"},
    {"uarch", "--uarch", "NAME", "Give the figures for this CPU"},
    {"force_static_analysis", "--force-static-analysis", "", "Analyse the code afresh, as every report does"},
    {"compare_reports", "-CR,--compare-reports", "", "Compare experiments"},
    {"inputs", "--inputs", "DIR,DIR", "The experiments to compare"},
};

constexpr std::pair<std::string_view, std::string_view> other_names[] = {
    {"xp", "experiment_path"},
    {"c", "config"},
    {"binary", "executable"},
    {"of", "output_format"},
    {"ws", "with_scalability"},
    {"wc", "with_compare"},
    {"cr", "compare_reports"},
    {"s1", "stability"},
    {"dbg", "debug"},
    {"nb_mpi_tasks", "number_processes"},
    {"number_tasks_nodes", "number_processes_per_node"},
    {"number_processes_nodes", "number_processes_per_node"},
    {"keep_binary_location", "keep_executable_location"},
};

constexpr std::string_view without_effect[] = {
    // Every library, loop and path is analysed, and the program runs where it is.
    "external_libraries",
    "custom_categories",
    "filter",
    "maximal_path_number",
    "included_areas",
    "cqa_params",
    "keep_executable_location",
    // The sampler sets itself up, and the report chooses the threads of a mean and the first run of a study.
    "sampling_rate",
    "include_kernel",
    "use_os_timers",
    "btm",
    "backtrace_mode",
    "lprof_post_process_params",
    "thread_filter_threshold",
    "scalability_reference",
    "ranges_count",
    "outliers_count",
    // Every signal goes to the program, which decides what it means.
    "ignore_signals",
    "set_exit_signals",
    "set_abort_signals",
    // Only reports two and three use these.
    "decan_params",
    "decan_multi_variant",
    "decan_all_variants",
    "decan_threshold",
    "vprof_params",
    "frequencies",
    "is_sudo_available",
    "qplot_path",
    "qplot_script",
    // They are for the reader.
    "comments",
    "debug",
    "verbose",
};

constexpr std::string_view refused[] = {"additional_hwc", "excluded_areas", "with_pop"};

}  // namespace

std::span<const OneviewOption> oneview_options() { return options; }

Support support_of(std::string_view key) {
  if (key.starts_with(variable_prefix) && key != variable_prefix) return Support::supported;
  if (std::ranges::count(options, key, &OneviewOption::key) > 0) return Support::supported;
  if (std::ranges::count(without_effect, key) > 0) return Support::no_effect;
  return std::ranges::count(refused, key) > 0 ? Support::refused : Support::unknown;
}

std::string key_of(std::string_view name) {
  std::string key(name.substr(std::min(name.find_first_not_of('-'), name.size())));
  if (key.starts_with(variable_prefix)) return key;
  for (char& letter : key)
    letter = letter == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const auto& [other, usual] : other_names)
    if (key == other) return std::string(usual);
  return key;
}

}  // namespace loopglass::maqao
