// The plan in what POPF, OPTIC, LPG or Temporal Fast Downward printed. Each of them prints a
// further plan only if it is better, so the last whole one counts.
#pragma once

#include "reply/step.h"

namespace sofai::reply {

// Whether the text has the words with which one of these planners announces a plan.
bool is_planner_log(std::string_view text);

// The steps in the order of their starts. `text` is a cleaned reply.
std::vector<Step> logged_plan(StepReader& reader, std::string_view text);

}  // namespace sofai::reply
