#pragma once

#include "report/advice/wording.h"
#include "report/json.h"

namespace loopglass::report {

Json remedy_json(const advice::Remedy& remedy);
Json recommendation_json(const AdvisedCode& code, const advice::Recommendation& advice);
Json action_json(const Report& report, const advice::Action& action);

}  // namespace loopglass::report
