#include "routing/usage.h"

namespace sofai::routing {

bool changes(const TimedTask& task, TimedStepId step, ItemId item) {
  bool does = false;
  each_change(task, step, [&](ItemId changed, double) { does |= changed == item; });
  return does;
}

bool sets(const TimedTask& task, TimedStepId step, FactId atom, bool truth) {
  bool does = false;
  each_change(task, step,
              [&](ItemId item, double value) { does |= item == atom && value == truth; });
  return does;
}

Usage::Usage(const TimedTask& task, std::vector<TimedStepId> counted, Deadline& deadline)
    : steps(std::move(counted)),
      changers(deadline),
      readers(deadline),
      is_one_way(task.item_count()) {
  for (const FactId atom : Ids<FactId>(task.atom_count())) is_one_way[atom] = !task.is_timed(atom);
  changers.group(task.item_count(), deadline, [&](auto put) {
    for (const TimedStepId step : steps) {
      each_change(task, step, [&](ItemId item, double value) {
        put(item, step);
        if (is_one_way[item] && value == task.initial_state.has(FactId(item)))
          is_one_way[item] = false;
      });
    }
  });
  for (const FactId atom : Ids<FactId>(task.atom_count())) {
    if (changers[atom].empty()) is_one_way[atom] = false;
  }
  readers.group(task.item_count(), deadline, [&](auto put) {
    for (const TimedStepId step : steps) {
      const auto read = [&](FactId fact) {
        task.each_item(fact, [&](ItemId item) { put(item, step); });
      };
      each_need(task, step, read);
      each_effect_of(task, step, [&](EffectId effect) {
        for (const FactId fact : task.ground.conditions[effect]) read(fact);
      });
    }
  });
}

}  // namespace sofai::routing
