// Which steps read and change each atom and number of a timed task.
#pragma once

#include "timed/timed_task.h"

namespace sofai::routing {

template <class Visit>
void each_effect_of(const TimedTask& task, TimedStepId step, const Visit& visit) {
  for (const OperatorId op : {task.steps[step].start, task.steps[step].end}) {
    if (op == kNone) continue;
    for (const EffectId effect : task.ground.effects_of(op)) visit(effect);
  }
}

// Calls visit(item, value) on what a step may change. The value of a number is undefined.
template <class Visit>
void each_change(const TimedTask& task, TimedStepId step, const Visit& visit) {
  each_effect_of(task, step, [&](EffectId effect) {
    for (const FactId atom : task.ground.adds[effect]) visit(ItemId(atom), 1.0);
    for (const FactId atom : task.ground.deletes[effect]) visit(ItemId(atom), 0.0);
    for (const GroundUpdate& update : task.ground.updates[effect]) {
      visit(task.item_of(update.variable), kUndefined);
    }
  });
}

// Calls `visit` on the facts that a step needs, at any moment.
template <class Visit>
void each_need(const TimedTask& task, TimedStepId step, const Visit& visit) {
  for (const FactId fact : task.invariants[step]) visit(fact);
  for (const OperatorId op : {task.steps[step].start, task.steps[step].end}) {
    if (op == kNone) continue;
    for (const FactId fact : task.ground.preconditions[op]) visit(fact);
  }
}

bool changes(const TimedTask& task, TimedStepId step, ItemId item);
bool sets(const TimedTask& task, TimedStepId step, FactId atom, bool truth);

struct Usage {
  Usage(const TimedTask& task, std::vector<TimedStepId> steps, Deadline& deadline);

  std::vector<TimedStepId> steps;  // those that count
  // By item.
  Rows<TimedStepId> changers, readers;
  std::vector<bool> is_one_way;  // an atom that steps turn, and that nothing turns back
};

}  // namespace sofai::routing
