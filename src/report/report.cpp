#include "report/report.h"

namespace loopglass::report {

std::vector<std::string> Report::warnings() const {
  std::vector<std::string> all = profile.warnings;
  all.insert(all.end(), advice.run_checks.begin(), advice.run_checks.end());
  return all;
}

}  // namespace loopglass::report
