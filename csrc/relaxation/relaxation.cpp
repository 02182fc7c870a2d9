#include "relaxation/relaxation.h"

namespace sofai {

Relaxation::Relaxation(const GroundTask& task, Deadline& deadline)
    : task(task),
      subgoals(task, deadline),
      node_count(subgoals.node_count()),
      operators(deadline),
      conditions(deadline),
      effects(deadline),
      achievers(deadline),
      waiting(deadline),
      adders(deadline) {
  Buffer<NodeId> needed(deadline);
  Buffer<Achiever> all(deadline), plain(deadline);
  for (const OperatorId op : task.operators()) {
    for (const EffectId effect : task.effects_of(op)) {
      deadline.tick(12);
      needed.clear();
      needed.append(task.preconditions[op]);
      needed.append(task.conditions[effect]);
      subgoals.find_achievers(effect, all);
      plain.clear();
      for (const Achiever& achiever : all) {
        if (achiever.needs == kNone) {
          plain.push_back(achiever);
          continue;
        }
        needed.push_back(achiever.needs);
        add({op, effect}, needed, {}, {&achiever, 1});
        needed.pop_back();
      }
      add({op, effect}, needed, task.adds[effect], plain);
    }
  }
  for (std::uint32_t axiom = 0; axiom < task.heads.size(); ++axiom) {
    deadline.tick(8);
    needed.clear();
    needed.append(task.bodies[axiom]);
    add({kNone, kNone}, needed, {&task.heads[axiom], 1}, {});
  }
  for (const FactId fact : task.facts.ids()) {
    if (task.facts[fact].kind == Fact::kNegatedDerived) add({kNone, kNone}, {}, {&fact, 1}, {});
  }
  waiting.group(node_count, deadline, [&](auto put) {
    for (const RelaxedId id : operators.ids()) {
      for (const NodeId node : conditions[id]) put(node, id);
    }
  });
  adders.group(task.facts.size(), deadline, [&](auto put) {
    for (const OperatorId op : task.operators()) {
      for (const FactId fact : task.adds[task.first_effect(op)]) put(fact, op);
    }
  });
}

void Relaxation::add(Operator origin, Span<NodeId> needed, Span<FactId> added,
                     Span<Achiever> achieved) {
  if (added.empty() && achieved.empty()) return;
  operators.push_back(origin);
  conditions.push_back(needed);
  effects.push_back(added);
  achievers.push_back(achieved);
}

}  // namespace sofai
