// Finds the final plan in a language model's reply, in time linear in the reply's size.
//
// The reply is cleaned of thinking and tags (text.h), each line is classified (line.h), and lines
// are gathered into drafts of which the last whole one counts (drafts.h). Nothing here looks at
// whether a step applies. docs/replies.md states the rules.
#pragma once

#include <string>
#include <string_view>

#include "pddl/task.h"

namespace sofai {

constexpr std::size_t kMaxReplyBytes = std::size_t{4} << 20;

// The plan's steps, one to a line, and with their times in a temporal task. It is empty if the
// reply holds none. A planner's log is read too (planner_log.h).
std::string extract_plan(const Task& task, std::string_view reply);

}  // namespace sofai
