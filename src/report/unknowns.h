#pragma once

#include <string>
#include <string_view>

#include "report/report.h"

namespace loopglass::report {

/// Why a column of a run's report has no value for this code, as a sentence. Empty for a column that is no
/// figure.
std::string why_unknown(const Report& report, const profile::Loop& loop, std::string_view key);
std::string why_unknown(const Report& report, const profile::Function& function, std::string_view key);

}  // namespace loopglass::report
