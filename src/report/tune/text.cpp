#include <fmt/core.h>

#include "report/advice/phrases.h"
#include "report/terminal.h"
#include "report/tune/writers.h"
#include "support/text.h"

namespace loopglass::report::tuning {
namespace {

using tune::Verdict;

std::string settings_of(const advice::Remedy& remedy) {
  std::vector<std::string> settings;
  settings.reserve(remedy.environment.size());
  for (const auto& [name, value] : remedy.environment)
    settings.push_back(name + '=' + shell_words({&value, 1}));
  return join(settings, " ");
}

std::string change_of(const advice::Remedy& remedy) {
  std::vector<std::string> parts;
  if (remedy.compiler) parts.push_back(fmt::format("build with {}", file_name(*remedy.compiler)));
  if (!remedy.add_flags.empty()) parts.push_back("add " + spelled(remedy.add_flags));
  if (!remedy.remove_flags.empty()) parts.push_back("remove " + join(remedy.remove_flags, " "));
  for (const advice::Edit& edit : remedy.edits)
    parts.push_back(fmt::format("edit {}:{}", file_name(edit.file), edit.line));
  if (!remedy.environment.empty()) parts.push_back("set " + settings_of(remedy));
  return join(parts, ", ");
}

std::string difference_of(const tune::Difference& difference) {
  constexpr std::size_t most_letters = 200;
  const auto quoted = [](const std::string& line) {
    return line.empty() ? "nothing" : '`' + line.substr(0, most_letters) + '`';
  };
  return fmt::format("{} has {} in place of {}", difference.output, quoted(difference.found),
                     quoted(difference.expected));
}

void print_winner(Terminal& terminal, const tune::Tuning& tuning, const tune::Winner& best) {
  terminal.paragraph(
      fmt::format("{}, with {}.", describe(best.gain),
                  best.was_timed_again ? describe_agreement(tuning, best.largest_relative_error)
                                       : "its results checked"),
      "  ", Style::good);
  const advice::Remedy& remedy = best.remedy;
  if (remedy.compiler) terminal.paragraph(*remedy.compiler + ", for C and C++", "  Build with:  ");
  if (!remedy.add_flags.empty())
    terminal.paragraph(spelled(remedy.add_flags) + ", to compile and to link", "  Add:         ");
  if (!remedy.remove_flags.empty()) terminal.paragraph(join(remedy.remove_flags, " "), "  Remove:      ");
  if (!tuning.patch.empty()) terminal.paragraph(tuning.patch.string(), "  Apply:       ");
  if (!remedy.environment.empty()) terminal.paragraph(settings_of(remedy), "  Set:         ");
  if (remedy.changes_rounding())
    terminal.paragraph("This may change rounding. The results were checked on this input only.");
  if (!best.was_timed_again)
    terminal.paragraph(
        "It was not timed again on fresh runs, so luck in the search may be part of the gain.");
}

}  // namespace

std::string describe(const tune::Gain& gain) {
  if (gain.high < 1)
    return fmt::format("{:.2f} times slower ({:.2f} to {:.2f})", 1 / gain.speedup, 1 / gain.high,
                       1 / gain.low);
  if (gain.low > 1)
    return fmt::format("{:.2f} times faster ({:.2f} to {:.2f})", gain.speedup, gain.low, gain.high);
  return fmt::format("no clear change (a speedup of {:.2f} to {:.2f})", gain.low, gain.high);
}

std::string describe(const tune::Fault& fault) {
  switch (fault.verdict) {
    case Verdict::same_code: return "not run, since the hot code is the same";
    case Verdict::flags_did_not_arrive: return "the change did not reach the compiler of the hot code";
    case Verdict::build_failed: return "the build failed with " + fault.detail;
    case Verdict::build_hung: return "the build took too long, and was ended";
    case Verdict::run_failed: return "the program failed with " + fault.detail;
    case Verdict::run_hung: return "the program took over ten times as long, and was ended";
    case Verdict::wrong_results:
      return fault.difference ? "the results differ: " + difference_of(*fault.difference)
                              : "the check failed with " + fault.detail;
    default: return "interrupted";
  }
}

std::string describe(const tune::Trial& trial) {
  const std::string outcome = trial.fault  ? describe(*trial.fault)
                              : trial.gain ? describe(*trial.gain)
                                           : "the hot code is the same";
  if (trial.leaves_out) {
    return fmt::format("without {}: {}, so it {}", spelled(trial.step.add_flags), outcome,
                       trial.verdict == Verdict::dropped ? "is dropped" : "stays");
  }
  return fmt::format("{}: {}{}", change_of(trial.step), outcome,
                     trial.promised ? fmt::format("; the advice promised {:.2f}", *trial.promised) : "");
}

std::string describe_agreement(const tune::Tuning& tuning, double largest_relative_error) {
  if (tuning.has_own_check) return "your check passed";
  if (tuning.compared_numbers == 0)
    return "no result checked: the output has no number that stays the same from run to run";
  return fmt::format(
      "the same results {} ({} compared{})",
      largest_relative_error > 0 ? fmt::format("to {:.0e}", largest_relative_error) : "in every digit",
      counted_noun(tuning.compared_numbers, "number"),
      tuning.ignored_numbers > 0
          ? fmt::format(", and {} left out as times or as varying", tuning.ignored_numbers)
          : "");
}

void write_text(std::ostream& out, const tune::Tuning& tuning, const TextOptions& options) {
  Terminal terminal(out, options);
  if (!tuning.trials.empty()) terminal.heading("Trials, each against the best before it");
  for (std::size_t i = 0; i < tuning.trials.size(); ++i) {
    terminal.paragraph(describe(tuning.trials[i]) + '.', fmt::format("  {}. ", i + 1),
                       tuning.trials[i].verdict == Verdict::faster ? Style::good : Style::plain);
  }
  terminal.heading("Result");
  if (tuning.best) {
    print_winner(terminal, tuning, *tuning.best);
  } else if (tuning.unconfirmed) {
    terminal.paragraph(
        fmt::format("Nothing is known to help. On fresh runs the best trial gave {}: it was luck, or this "
                    "machine is too noisy to tell.",
                    describe(*tuning.unconfirmed)));
  } else {
    terminal.paragraph(tuning.trials.empty() ? "Nothing was tried." : "Nothing that was tried helped.");
  }
  const std::string untried = fmt::format(
      " {} not tried{}.", counted_noun(tuning.untried, "change") + (tuning.untried == 1 ? " was" : " were"),
      tuning.was_interrupted ? "" : ": raise --max-builds or --max-time");
  terminal.paragraph(fmt::format("It took {} and {}.{}", counted_noun(tuning.builds, "build"),
                                 counted_noun(tuning.runs, "run"), tuning.untried > 0 ? untried : ""));
}

}  // namespace loopglass::report::tuning
