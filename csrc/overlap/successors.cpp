#include "overlap/successors.h"

#include "overlap/stretching.h"

namespace sofai::overlap {
namespace {

bool may_all_hold(const SnapPlan& plan, Span<FactId> facts) {
  return std::all_of(facts.begin(), facts.end(), [&](FactId fact) {
    if (plan.state.holds(fact)) return true;
    return fact >= plan.model.task.atom_count() && plan.state.depends_on_durations(fact);
  });
}

// The durations at which a comparison of ?duration turns, on both sides of the turn.
void add_thresholds(const SnapPlan& plan, FactId id, std::vector<double>& durations) {
  const TimedTask& task = plan.model.task;
  if (!plan.model.reads_duration(id)) return;
  for (const std::uint32_t axiom : task.axioms[id]) {
    for (const FactId part : task.ground.bodies[axiom]) add_thresholds(plan, part, durations);
  }
  const Fact& fact = task.ground.facts[id];
  if (fact.kind != Fact::kComparison) return;
  const Comparison& comparison = task.numbers().comparisons[fact.comparison()];
  Values values = plan.state.actual().values;
  const auto surplus_at = [&](double duration) {
    values[task.duration_variable] = duration;
    return task.numbers().value(comparison.left, values) -
           task.numbers().value(comparison.right, values);
  };
  const double root = surplus_at(0) / (surplus_at(0) - surplus_at(1));
  if (root > 0 && std::isfinite(root)) durations.insert(durations.end(), {root, root + kTimeGrid});
}

// Stretching meets conditions. It does not aim at a cost, or at an effect's condition.
void add_other_durations(const SnapPlan& plan, SnapMove move, std::vector<SnapMove>& moves) {
  const TimedTask& task = plan.model.task;
  const DurationRange range = task.duration_range(move.step(), plan.state.actual().values);
  std::vector<double> durations{range.longest};
  each_effect_of_step(task, move.step(), [&](EffectId effect) {
    for (const FactId fact : task.ground.conditions[effect]) add_thresholds(plan, fact, durations);
  });
  for (const double duration : durations) {
    move.duration = duration;
    if (duration > range.shortest && duration <= range.longest && std::isfinite(duration)) {
      moves.push_back(move);
    }
  }
}

// An open plan goes on only with a move that may mend a condition over all, or end its step.
bool may_mend(const SnapPlan& plan, const SnapMove& move) {
  const TimedTask& task = plan.model.task;
  std::vector<ItemUse> uses;
  if (move.kind == SnapMove::kWait) {
    uses.push_back({move.subject, ItemUse::kAssign});
  } else {
    each_effect_of_step(task, move.step(),
                        [&](EffectId effect) { plan.model.add_uses(effect, uses); });
    merge_uses(uses);
  }
  bool mends = false;
  for (const SnapPlan::Running& running : plan.running()) {
    const TimedStepId step = plan.steps()[running.step].id;
    for (const FactId fact : task.invariants[step]) {
      if (plan.state.holds(fact)) continue;
      mends |= move.kind == SnapMove::kEnd && move.step() == step;
      task.each_item(fact, [&](ItemId item) { mends |= ways_of(uses, item) > ItemUse::kRead; });
    }
  }
  return mends;
}

// Anything else can be put in an order in which each condition over all holds throughout.
bool is_worth_opening(const SnapPlan& plan, const SnapMove& move, Splitting splitting) {
  if (move.kind == SnapMove::kWhole) return false;
  if (plan.is_open() || move.kind == SnapMove::kEnd) return true;
  if (!plan.model.literal(plan.failure().condition)) return splitting == Splitting::kAllSteps;
  return move.kind == SnapMove::kStart && plan.model.traits[move.step()].may_start_jointly;
}

bool push_in_any_way(SnapPlan& plan, SnapMove move, Splitting splitting) {
  if (plan.push(move)) return true;
  const bool may_open = plan.failure().is_invariant && is_worth_opening(plan, move, splitting);
  if (plan.failure().comparison != kNone && push_with_stretching(plan, move)) return true;
  move.may_open = true;
  return may_open && plan.push(move);
}

}  // namespace

bool may_apply(const SnapPlan& plan, const SnapMove& move) {
  const TimedTask& task = plan.model.task;
  switch (move.kind) {
    case SnapMove::kWait:
      return !plan.state.pending(move.subject).empty();
    case SnapMove::kEnd:
      return plan.running_copies(move.step()) > move.copy &&
             may_all_hold(plan, task.ground.preconditions[task.steps[move.step()].end]);
    case SnapMove::kInstant:
      return may_all_hold(plan, task.ground.preconditions[task.steps[move.step()].start]);
    default:
      return may_all_hold(plan, plan.model.start_needs[move.step()]);
  }
}

void list_moves(const SnapPlan& plan, Splitting splitting, Deadline& deadline,
                std::vector<SnapMove>& moves) {
  const SnapModel& model = plan.model;
  const auto add = [&](const SnapMove& move) {
    deadline.tick(plan.is_open() ? 64 : 8);
    if (!may_apply(plan, move) || (plan.is_open() && !may_mend(plan, move))) return false;
    moves.push_back(move);
    return true;
  };
  SnapMove end{SnapMove::kEnd, kNone};
  for (const SnapPlan::Running& running : plan.running()) {
    const TimedStepId step = plan.steps()[running.step].id;
    end.copy = step == end.step() ? end.copy + 1 : 0;
    end.subject = step;
    add(end);
  }
  for (const TimedStepId step : model.task.steps.ids()) {
    deadline.tick(3);
    const StepTraits& traits = model.traits[step];
    const SnapMove instant{SnapMove::kInstant, step};
    if (traits.is_unusable || !may_apply(plan, instant)) continue;
    if (splitting == Splitting::kEnclosingSteps && plan.running_copies(step) > 0) continue;
    const SnapMove move = first_move_of(plan, step, splitting);
    const bool is_added = add(move);
    if (move.kind == SnapMove::kInstant) continue;
    if (is_added && traits.has_choice) add_other_durations(plan, move, moves);
    if (traits.may_be_instant && !traits.clashes_with_itself) add(instant);
  }
  for (const ItemId item : model.timed_items) add({SnapMove::kWait, item});
}

bool make_move(SnapPlan& plan, SnapMove move, Splitting splitting) {
  const std::size_t length = plan.moves().size();
  ItemId overdue = kNone;
  while (!push_in_any_way(plan, move, splitting)) {
    // After the literal that closes one window, it waits for that which opens the next.
    const SnapPlan::Failure& failure = plan.failure();
    if (failure.condition == kNone) {
      overdue = failure.overdue;
    } else if (const Span<ItemId> items = plan.model.task.items_read[failure.condition];
               !std::binary_search(items.begin(), items.end(), overdue)) {
      overdue = kNone;
    }
    if (overdue == kNone || !plan.push({SnapMove::kWait, overdue})) {
      plan.truncate(length);
      return false;
    }
  }
  return true;
}

}  // namespace sofai::overlap
