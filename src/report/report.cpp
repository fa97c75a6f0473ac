#include "report/report.h"

#include "report/advice/wording.h"

namespace loopglass::report {

std::vector<std::string> Report::warnings() const {
  std::vector<std::string> all = profile.warnings;
  for (const advice::RunCheck& check : advice.run_checks) all.push_back(warning_of(profile, check));
  all.insert(all.end(), advice.unread_remarks.begin(), advice.unread_remarks.end());
  return all;
}

}  // namespace loopglass::report
