// Tasks in PDDL 2.2 that stand in for one with constraints, preferences or continuous change. Each
// keeps the numbers of the task's actions and objects, so that plans carry over.
#pragma once

#include "pddl/task.h"
#include "sim/plan.h"
#include "support/deadline.h"

namespace sofai {

// A step's continuous change happens all at once, at its start if it uses something up and at its
// end if it supplies it. What changes with time alone follows timed literals. All other processes
// and events are left out. The atoms keep their numbers, and the constraints stay.
Task discrete_task(const Task& task, Deadline& deadline);

// The same, without the constraints. It suits the solvers that know a task by its domain.
Task plain_task(const Task& task, Deadline& deadline);

// The discrete task, with its constraints turned into conditions and effects (Bonassi, Gerevini,
// Percassi and Scala, ICAPS 2021). A preference is a constraint that a further action, its waiver,
// can lift at a cost (Keyder and Geffner, JAIR 2009).
Task compiled_task(const Task& task, Deadline& deadline);

// The task with its soft goals made hard, and unless `only_goals` its other preferences too. It is
// nothing for a task without soft goals, or where `only_goals` would give the same.
std::optional<Task> strict_task(const Task& task, bool only_goals, Deadline& deadline);

// A plan of the compiled form of a sequential task: the same steps, with the actions of the form's
// own that they need.
Plan with_bookkeeping(const Task& compiled, const Plan& plan, Deadline& deadline);

// The steps of a form's plan that are the task's own.
Plan without_bookkeeping(const Task& task, const Plan& plan);

}  // namespace sofai
