#pragma once

#include <ostream>
#include <string>

#include "advice/tune/trial.h"
#include "report/report.h"

namespace loopglass::report::tuning {

/// "add -O3: 1.31 times faster (1.28 to 1.35)"
std::string describe(const tune::Trial& trial);
/// "its results differ: ..."
std::string describe(const tune::Fault& fault);
/// "1.71 times faster (1.65 to 1.78)"
std::string describe(const tune::Gain& gain);
/// "the same results to 3e-13", or why that says little.
std::string describe_agreement(const tune::Tuning& tuning, double largest_relative_error);

void write_text(std::ostream& out, const tune::Tuning& tuning, const TextOptions& options);
void write_json(std::ostream& out, const tune::Tuning& tuning);

}  // namespace loopglass::report::tuning
