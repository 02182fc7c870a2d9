// Pieces of the sentences that explanations are made of.
#pragma once

#include <string>
#include <vector>

#include "sim/plan.h"

namespace sofai {

// "a", "a and b" or "a, b and c". A long list ends in "and 12 more".
std::string listed(const std::vector<std::string>& items);

// A condition whose first `bound` slots have objects. A long one is cut short.
std::string shown(const Task& task, const Condition& condition, const Binding& binding = {},
                  std::size_t bound = 0);

// "'move'", or "the event 'arrive'" for an action that stands for one.
std::string action_shown(const Task& task, ActionId action);
// "(move a b)", or "the event (arrive r)".
std::string step_shown(const Task& task, ActionId action, const ObjectId* arguments);

// "(a) and (b)", from their places among the task's goals.
std::string goals_listed(const Task& task, const std::vector<std::size_t>& goals);
// "The goal (a)" or "The goals (a) and (b)".
std::string goals_named(const Task& task, const std::vector<std::size_t>& goals);

// Cuts a long chain or plan down to its two ends, with a count of the rest between them.
void leave_out_middle(std::vector<std::string>& items);

// A plan on one line, or its two ends.
std::string steps_shown(const Task& task, const Plan& plan);

}  // namespace sofai
