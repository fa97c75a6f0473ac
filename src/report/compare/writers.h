#pragma once

#include <ostream>

#include "analysis/compare/comparison.h"
#include "report/report.h"

namespace loopglass::report::compare {

using profile::compare::Comparison;

void write_text(std::ostream& out, const Comparison& comparison, const TextOptions& options);
void write_json(std::ostream& out, const Comparison& comparison);
void write_csv(std::ostream& out, const Comparison& comparison);
void write_html(std::ostream& out, const Comparison& comparison);

}  // namespace loopglass::report::compare
