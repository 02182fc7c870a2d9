// A sequential task that stands in for a temporal one, in analyses where facts are never lost.
#pragma once

#include <optional>

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

// Whatever such an analysis rules out here is impossible in the temporal task. The numbers of
// actions, objects and atoms stay, and a last action stands for all the timed literals.
//
// An action is the start of a durative one. Its end is a nested effect of the moment `kEnd`, since
// other steps may supply in the meantime what the end needs or reads.
//
// Constraints are left out. Events, processes and continuous effects become further actions.
Task optimistic_task(const Task& temporal, Deadline& deadline);

// What such a further action stands for.
struct Origin {
  std::string kind;  // "the event", "the process" or "the continuous effect of"
  std::string name;  // in the domain
};

// Nothing for the other actions.
std::optional<Origin> origin_of(const Task& optimistic, ActionId action);

// How the user has constrained a duration: by a bound, and beside an upper one perhaps a lower one.
struct WrittenDuration {
  Condition::Relation relation;
  const Expression& bound;
  const Expression* lower;
};

// In that task, a step has conditions which say that its constraints leave some duration. For one
// of those, this gives the constraints.
std::optional<WrittenDuration> tested_duration(const Condition& condition);

// In that task, an `over all` condition may have the alternative that its step takes no time. This
// gives the condition without it.
const Condition& as_written(const Condition& condition);

}  // namespace sofai
