#include "timed/waits.h"

namespace sofai {

std::vector<FactId> WaitFinder::awaited_by(TimedStepId id) {
  const GroundTask& ground = task_.ground;
  const TimedStep& step = task_.steps[id];
  std::vector<FactId> awaited;
  const Span<FactId> added = ground.adds[ground.first_effect(step.start)];
  if (!step.is_durative() || added.empty()) return awaited;
  for (const FactId fact : ground.preconditions[step.end]) {
    deadline_.tick(4);
    const bool is_there_before = ground.preconditions[step.start].has(fact) ||
                                 task_.invariants[id].has(fact) || added.has(fact);
    if (!is_there_before && rests_on(fact, added)) awaited.push_back(fact);
  }
  return awaited;
}

// It works back through one way to bring each atom about. The ways mostly differ only in a machine.
bool WaitFinder::rests_on(FactId atom, Span<FactId> sources) {
  if (adders_.empty()) list_adders();
  ++walks_;
  std::vector<FactId> open{atom};
  while (!open.empty()) {
    deadline_.tick(4);
    const FactId next = open.back();
    open.pop_back();
    if (next >= task_.atom_count() || task_.initial_state.has(next) || task_.is_timed(next))
      continue;
    if (sources.has(next)) return true;
    if (adders_[next] == kNone || std::exchange(visits_[next], walks_) == walks_) continue;
    const TimedStepId adder = adders_[next];
    for (const Span<FactId> needs :
         {task_.ground.preconditions[task_.steps[adder].start], task_.invariants[adder]})
      open.insert(open.end(), needs.begin(), needs.end());
  }
  return false;
}

void WaitFinder::list_adders() {
  const GroundTask& ground = task_.ground;
  adders_.assign(task_.atom_count(), kNone);
  visits_.assign(task_.atom_count(), 0);
  for (const TimedStepId step : task_.steps.ids()) {
    deadline_.tick(4);
    for (const OperatorId op : {task_.steps[step].start, task_.steps[step].end}) {
      if (op == kNone) continue;
      for (const FactId atom : ground.adds[ground.first_effect(op)]) adders_[atom] = step;
    }
  }
}

}  // namespace sofai
