#include "search/waivers.h"

namespace sofai {

bool has_waivers(const Task& task) {
  if (!task.compilation) return false;
  const std::vector<ActionId>& waivers = task.compilation->waivers;
  return std::any_of(waivers.begin(), waivers.end(), [](ActionId id) { return id != kNone; });
}

Waivers::Waivers(Scratch& scratch)
    : scratch_(scratch),
      task_(scratch.task),
      is_waiver_(task_.operator_count()),
      waiver_for_(task_.facts.size(), kNone) {
  const Task& lifted = scratch.model.task;
  std::vector<bool> waives(lifted.actions.size());
  for (const ActionId action : lifted.compilation->waivers) {
    if (action != kNone) waives[action] = true;
  }
  for (const OperatorId op : task_.operators()) {
    scratch.deadline.tick();
    if (!waives[action_in(task_.steps[op])]) continue;
    all_.push_back(op);
    is_waiver_[op] = true;
    for (const EffectId effect : task_.effects_of(op)) {
      for (const FactId fact : task_.adds[effect]) waiver_for_[fact] = op;
    }
  }
  for (std::uint32_t axiom = 0; axiom < task_.heads.size(); ++axiom) {
    scratch.deadline.tick();
    const Span<FactId> body = task_.bodies[axiom];
    if (body.size() == 1 && waiver_for_[body[0]] != kNone) {
      waiver_for_[task_.heads[axiom]] = waiver_for_[body[0]];
    }
  }
}

void Waivers::grant(OperatorId waiver, GroundState& state) const {
  forbid(waiver, state);
  for (const EffectId effect : task_.effects_of(waiver)) {
    for (const FactId fact : task_.adds[effect]) state.add(fact);
  }
}

// Its one precondition is that it has not been used, which is a fact of its own.
void Waivers::forbid(OperatorId waiver, GroundState& state) const {
  for (const FactId fact : task_.preconditions[waiver]) state.remove(fact);
}

std::optional<Waivers::Completed> Waivers::complete(const Path& path) {
  Completed plan{{}, 0};
  GroundState state = scratch_.initial_state();
  for (const OperatorId op : path) {
    if (is_waiver_[op] || !waive_for(task_.preconditions[op], state, plan)) continue;
    const std::optional<double> cost = scratch_.transitions.apply(op, state);
    if (!cost) continue;
    plan.path.push_back(op);
    plan.cost += *cost;
  }
  if (!waive_for(task_.goal, state, plan)) return std::nullopt;
  plan.cost += scratch_.transitions.final_cost(state);
  return plan;
}

// False, with no change, unless waivers can make up for all that is missing.
bool Waivers::waive_for(Span<FactId> needed, GroundState& state, Completed& plan) {
  scratch_.deadline.tick(needed.size());
  const auto is_hopeless = [&](FactId fact) {
    return !state.has(fact) && waiver_for_[fact] == kNone;
  };
  if (std::any_of(needed.begin(), needed.end(), is_hopeless)) return false;
  for (const FactId fact : needed) {
    if (state.has(fact)) continue;
    const std::optional<double> cost = scratch_.transitions.try_to_apply(waiver_for_[fact], state);
    if (!cost) return false;
    plan.path.push_back(waiver_for_[fact]);
    plan.cost += *cost;
  }
  return true;
}

}  // namespace sofai
