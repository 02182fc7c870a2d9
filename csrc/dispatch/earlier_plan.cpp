#include "dispatch/earlier_plan.h"

#include <numeric>

namespace sofai::dispatch {
namespace {

std::uint64_t hash_of_step(ActionId action, Span<ObjectId> arguments) {
  std::uint64_t hash = scramble(action, 0);
  for (const ObjectId object : arguments) hash = scramble(hash, object);
  return hash >> 1;
}

// The item by which a step that is no key step serves a later one. An atom that few steps provide,
// such as a robot's place, says more than one that many do, such as an empty lift.
ItemId item_served_by(TimedStepId step, const StepTable& table,
                      const std::vector<std::uint32_t>& next_users) {
  ItemId best = kNone;
  for (const FactId atom : table.adds[step]) {
    if (best != kNone && table.providers[atom].size() >= table.providers[best].size()) continue;
    best = atom;
  }
  if (best != kNone) return best;
  for (const Touch& touch : table.touches[step]) {
    const bool is_lock =
        touch.item < table.task.atom_count() && table.structure.is_lock[touch.item];
    if (is_lock || touch.kind == Touch::kRead || touch.kind == Touch::kHold) continue;
    if (next_users[touch.item] == kNone) continue;
    if (best == kNone || touch.item >= table.task.atom_count()) best = touch.item;
  }
  return best;
}

// The last envelope before this move that provides one of its needs and can be opened again, such
// as a held door, or kNone.
TimedStepId envelope_around(std::size_t index, Span<Move> moves, const StepTable& table) {
  for (const Need& need : table.needs[moves[index].step]) {
    const Span<TimedStepId> providers = table.providers[need.fact];
    if (providers.empty() || !table.facts[providers[0]].is_envelope) continue;
    // One that starts at the same time may be listed later.
    std::size_t end = index;
    while (end < moves.size() && moves[end].not_before <= moves[index].not_before) ++end;
    for (std::size_t other = end; other-- > 0;) {
      const TimedStepId step = moves[other].step;
      if (!table.facts[step].is_envelope || !table.facts[step].is_repeatable) continue;
      if (std::count(providers.begin(), providers.end(), step) > 0) return step;
    }
  }
  return kNone;
}

}  // namespace

// Two steps with one hash would only make a poorer start for the repair, whose plan is validated.
std::vector<Move> moves_in(const StepTable& table, const TimedPlan& plan, Deadline& deadline) {
  const auto hash_at = [&](std::size_t index) {
    return hash_of_step(plan.steps.action(index), plan.steps.arguments(index));
  };
  std::vector<std::uint32_t> order(plan.timings.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return plan.timings[a].start < plan.timings[b].start;
  });
  FlatMap<std::uint32_t> ids;
  for (const std::uint32_t index : order) ids[hash_at(index)] = kNone;
  for (const TimedStepId step : table.ids()) {
    deadline.tick(4);
    const std::uint64_t hash = hash_of_step(table.action_of(step), table.arguments_of(step));
    if (ids.find(hash)) ids[hash] = step;
  }
  std::vector<Move> moves;
  for (const std::uint32_t index : order) {
    const std::uint32_t id = ids[hash_at(index)];
    if (id == kNone) continue;
    const double start = plan.timings[index].start - table.task.lifted.origin;
    moves.emplace_back(Move{TimedStepId(id)}).not_before = std::max(start - kTimeGrid, 0.0);
  }
  return moves;
}

// It goes through the steps backwards, from the goals to what they need.
Errands errands_of(Span<Move> old, const Roster& roster) {
  const StepTable& table = roster.table;
  const Orders& orders = roster.orders;
  std::vector<GoalNumber> goals_by_stage(table.task.ground.facts.size(), kNone);
  for (GoalNumber goal = 0; goal < orders.size(); ++goal) {
    if (orders.is_order(goal)) goals_by_stage[orders.fact_of(goal)] = goal;
  }
  Errands errands;
  std::vector<std::vector<Move>> moves;
  std::vector<std::uint32_t> next_users(table.task.item_count(), kNone);  // errands, by item
  for (std::size_t index = old.size(); index-- > 0;) {
    const TimedStepId step = old[index].step;
    if (roster.setups.is_setup(step)) continue;
    GoalNumber goal = kNone;
    for (const FactId atom : table.adds[step]) {
      if (orders.is_key(step) && goals_by_stage[atom] != kNone) {
        goal = std::exchange(goals_by_stage[atom], kNone);
      }
    }
    std::uint32_t errand = errands.size();
    if (goal != kNone) {
      for (const Need& need : table.needs[step]) {
        if (orders.is_stage(need.fact)) goals_by_stage[need.fact] = goal;
      }
      errands.push_back({goal, step});
      moves.emplace_back();
    } else {
      const ItemId item = item_served_by(step, table, next_users);
      if (orders.is_key(step) || table.facts[step].is_envelope || item == kNone) continue;
      errand = next_users[item];
      if (errand == kNone) continue;
    }
    const auto take = [&](const Move& move) {
      moves[errand].push_back(move);
      for (const Touch& touch : table.touches[move.step]) next_users[touch.item] = errand;
    };
    const TimedStepId envelope = envelope_around(index, old, table);
    if (envelope != kNone) take({envelope, Move::kClose});
    take(old[index]);
    if (envelope != kNone) take({envelope, Move::kOpen});
  }
  for (std::size_t errand = 0; errand < errands.size(); ++errand) {
    errands[errand].moves =
        std::make_shared<const std::vector<Move>>(moves[errand].rbegin(), moves[errand].rend());
  }
  std::reverse(errands.begin(), errands.end());
  return errands;
}

Errands without_waits(Errands errands) {
  for (Errand& errand : errands) {
    if (!errand.moves) continue;
    const auto moves = std::make_shared<std::vector<Move>>(*errand.moves);
    for (Move& move : *moves) move.not_before = 0;
    errand.moves = moves;
  }
  return errands;
}

}  // namespace sofai::dispatch
