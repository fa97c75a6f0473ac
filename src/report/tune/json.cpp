#include "report/advice/json.h"

#include <array>

#include "report/tune/writers.h"

namespace loopglass::report::tuning {
namespace {

constexpr std::array verdict_names = {
    "faster",       "no_gain",    "dropped",    "needed",   "same_code",     "flags_did_not_arrive",
    "build_failed", "build_hung", "run_failed", "run_hung", "wrong_results", "interrupted"};

Json trial_json(const tune::Trial& trial) {
  return {{"remedy", remedy_json(trial.remedy)},
          {"verdict", verdict_names.at(static_cast<std::size_t>(trial.verdict))},
          {"speedup", number(trial.speedup)},
          {"promised_speedup", number(trial.promised)},
          {"text", describe(trial)}};
}

Json winner_json(const tune::Winner& best) {
  return {{"remedy", remedy_json(best.remedy)},
          {"speedup", number(best.gain.speedup)},
          {"speedup_low", number(best.gain.low)},
          {"speedup_high", number(best.gain.high)},
          {"was_timed_again", best.was_timed_again},
          {"largest_relative_error", best.was_timed_again ? number(best.largest_relative_error) : Json()}};
}

}  // namespace

void write_json(std::ostream& out, const tune::Tuning& tuning) {
  const Json json = {{"builds", tuning.builds},
                     {"runs", tuning.runs},
                     {"compared_numbers", tuning.compared_numbers},
                     {"trials", array_of(tuning.trials, trial_json)},
                     {"best", tuning.best ? winner_json(*tuning.best) : Json()}};
  out << dump(json, 2) << '\n';
}

}  // namespace loopglass::report::tuning
