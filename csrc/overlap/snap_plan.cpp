#include "overlap/snap_plan.h"

namespace sofai::overlap {

SnapPlan::SnapPlan(const SnapModel& model, Deadline& deadline)
    : model(model),
      state(model, deadline),
      ordering(model, deadline),
      task_(model.task),
      deadline_(deadline) {
  frames_.push_back({ordering.mark(), 0, 0, 0, /*is_open=*/false, TimePoint::at(0)});
}

bool SnapPlan::push(const SnapMove& move) {
  const Frame last = frames_.back();
  const std::uint32_t end = running_.size();
  deadline_.tick(24 + end - last.first_running);
  frames_.push_back({ordering.mark(), state.mark(), static_cast<std::uint32_t>(steps_.size()), end,
                     last.is_open, last.last_snap});
  for (std::uint32_t index = last.first_running; index < end; ++index) {
    running_.push_back(running_[index]);
  }
  moves_.push_back(move);
  failure_ = {};
  if (make(move)) return true;
  pop();
  return false;
}

void SnapPlan::pop() {
  const Frame& frame = frames_.back();
  ordering.undo(frame.ordering);
  state.undo(frame.state);
  steps_.resize(frame.steps);
  running_.resize(frame.first_running);
  frames_.pop_back();
  moves_.pop_back();
}

void SnapPlan::truncate(std::size_t length) {
  while (moves_.size() > length) pop();
}

bool SnapPlan::assign(Span<SnapMove> moves) {
  const auto differs = std::mismatch(moves_.begin(), moves_.end(), moves.begin(), moves.end());
  deadline_.tick(moves_.size());
  truncate(differs.first - moves_.begin());
  return std::all_of(differs.second, moves.end(), [&](const SnapMove& move) { return push(move); });
}

Span<SnapPlan::Running> SnapPlan::running() const {
  const std::uint32_t first = frames_.back().first_running;
  return {running_.data() + first, running_.size() - first};
}

std::uint32_t SnapPlan::running_copies(TimedStepId step) const {
  const auto is_copy = [&](const Running& each) { return steps_[each.step].id == step; };
  return std::count_if(running().begin(), running().end(), is_copy);
}

// The place in `running_` of the first running step whose id is not lower.
std::uint32_t SnapPlan::slot_of(TimedStepId step) const {
  std::uint32_t slot = frames_.back().first_running;
  while (slot < running_.size() && steps_[running_[slot].step].id < step) ++slot;
  return slot;
}

double SnapPlan::makespan() const {
  deadline_.tick(steps_.size());
  double makespan = 0;
  for (const PlacedStep& step : steps_) makespan = std::max(makespan, time(step.end));
  return makespan;
}

double SnapPlan::cost(double makespan) const {
  final_values_ = state.actual().values;
  return task_.cost(final_values_, makespan);
}

bool SnapPlan::make(const SnapMove& move) {
  switch (move.kind) {
    case SnapMove::kWait:
      return wait(move);
    case SnapMove::kFinish:
      return finish();
    case SnapMove::kEnd:
      return move.copy < running_copies(move.step()) && end(slot_of(move.step()) + move.copy, move);
    default:
      return start(move);
  }
}

bool SnapPlan::start(const SnapMove& move) {
  const TimedStep& snaps = task_.steps[move.step()];
  const std::optional<PlacedStep> step = place(move);
  if (!step) return false;
  steps_.push_back(*step);
  state.set_duration(step->duration);
  if (!happen(snaps.start, step->start)) return false;
  if (move.kind == SnapMove::kInstant) {
    if (snaps.is_durative() && !happen(snaps.end, step->end)) return false;
    return check_invariants(move.may_open);
  }
  const std::uint32_t slot = slot_of(step->id) + running_copies(step->id);
  running_.insert(running_.begin() + slot, {frames_.back().steps, step->start});
  const bool is_whole = move.kind == SnapMove::kWhole;
  return check_invariants(move.may_open && !is_whole) && begin_invariants(*step) &&
         (!is_whole || end(slot, move));
}

bool SnapPlan::end(std::uint32_t slot, const SnapMove& move) {
  const Running ending = running_[slot];
  const PlacedStep step = steps_[ending.step];
  running_.erase(running_.begin() + slot);
  state.set_duration(step.duration);
  return ordering.network.require(ending.last_write, step.end, 0) && end_invariants(step) &&
         happen(task_.steps[step.id].end, step.end) && check_invariants(move.may_open);
}

bool SnapPlan::wait(const SnapMove& move) {
  const ItemId item = move.subject;
  if (state.pending(item).empty()) return false;
  const TimedChange change = state.pending(item)[0];
  state.pass_next_change(item);
  const ItemUse use{item, model.way_of(item, change)};
  return order({&use, 1}, TimePoint::at(change.time)) && check_invariants(move.may_open);
}

// Every use already lies before the timed literals that were still to come.
bool SnapPlan::finish() {
  if (!running().empty()) return false;
  for (const ItemId item : model.timed_items) {
    while (!state.pending(item).empty()) state.pass_next_change(item);
  }
  return require(task_.ground.goal);
}

std::optional<PlacedStep> SnapPlan::place(const SnapMove& move) {
  const StepTraits& traits = model.traits[move.step()];
  DurationRange range = task_.duration_range(move.step(), state.actual().values);
  if (is_cheaper(range.longest, range.shortest)) return std::nullopt;
  if (move.kind == SnapMove::kInstant) {
    if (range.shortest > 0) return std::nullopt;
    range = {0, 0};
  } else {
    range.shortest = std::min(std::max(range.shortest, kSeparation), range.longest);
    if (traits.clashes_with_itself) range.shortest = drawn_out(range.shortest);
    if (range.shortest <= 0) return std::nullopt;
  }
  const double longest = std::max(range.shortest, range.longest);
  ChosenDuration duration{std::clamp(move.duration, range.shortest, longest)};
  duration.stretched = duration.actual;
  if (model.has_stretchable_steps && move.kind != SnapMove::kInstant) {
    const DurationRange other = task_.duration_range(move.step(), state.stretched());
    const double end = traits.is_stretchable ? std::min(other.longest, kVeryLong) : other.shortest;
    if (!other.is_empty() && (traits.is_stretchable || other.shortest == other.longest)) {
      duration.stretched = end;
    }
  }
  TemporalNetwork& network = ordering.network;
  const TimePoint start = network.add_node();
  PlacedStep step{move.step(), static_cast<std::uint32_t>(moves_.size() - 1),
                  start,       {start.node, duration.actual},
                  duration,    duration.actual};
  if (longest - duration.actual >= kTimeGrid) {
    // The offset lets the step keep a shortest duration that is off the grid.
    step.end = {network.add_node().node, duration.actual};
    step.longest = longest;
    network.require(step.start, step.end, duration.actual);
    if (std::isfinite(longest)) network.require(step.end, step.start, -longest);
  }
  return step;
}

bool SnapPlan::happen(OperatorId op, TimePoint point) {
  if (!require(task_.ground.preconditions[op]) || !state.apply(op)) return false;
  for (const ItemId item : state.glances()) {
    if (!ordering.follow_writes(item, point, /*is_apart=*/true)) return false;
  }
  if (!order(state.uses(), point)) return false;
  for (const ItemId item : state.glances()) {
    ordering.hold(item, ItemUse::kWrites, point);
    if (!precede_timed_breaker(item, ItemUse::kWrites, point)) return false;
  }
  return true;
}

bool SnapPlan::order(Span<ItemUse> uses, TimePoint point) {
  TemporalNetwork& network = ordering.network;
  Frame& frame = frames_.back();
  const TimePoint last = std::exchange(frame.last_snap, point);
  if (frame.is_open && !(network.require(last, point, 0) && network.require(point, last, 0))) {
    return false;
  }
  for (const ItemUse use : uses) {
    if (!ordering.use(use, point) || !precede_running_ends(use, point)) return false;
  }
  for (const ItemUse use : uses) {
    if (!precede_timed_literals(use, point)) return false;
  }
  for (std::uint32_t slot = frame.first_running; slot < running_.size(); ++slot) {
    Running& other = running_[slot];
    bool writes = false;
    for (const FactId fact : task_.invariants[steps_[other.step].id]) {
      deadline_.tick(2);
      if (model.literal(fact)) continue;
      task_.each_item(fact, [&](ItemId item) { writes |= ways_of(uses, item) > ItemUse::kRead; });
    }
    if (!writes) continue;
    if (!network.require(std::exchange(other.last_write, point), point, 0)) return false;
    if (!network.require(point, steps_[other.step].end, 0)) return false;
  }
  return true;
}

// Those ends come later in the sequence. Saying so now finds a dead end as it is entered.
bool SnapPlan::precede_running_ends(ItemUse use, TimePoint point) {
  for (const Running& other : running()) {
    deadline_.tick(4);
    const PlacedStep& step = steps_[other.step];
    const std::uint8_t ways = ways_of(model.sure_uses[task_.steps[step.id].end], use.item);
    if (ways != 0 && !ItemUse::commute(ways, use.ways) && !ordering.separate(point, step.end)) {
      return false;
    }
  }
  return true;
}

bool SnapPlan::precede_timed_literals(ItemUse use, TimePoint point) {
  for (const TimedChange& change : state.pending(use.item)) {
    if (ItemUse::commute(use.ways, model.way_of(use.item, change))) continue;
    if (ordering.separate(point, TimePoint::at(change.time))) return true;
    failure_.overdue = use.item;
    return false;
  }
  return true;
}

bool SnapPlan::precede_timed_breaker(ItemId item, std::uint8_t breakers, TimePoint point) {
  for (const TimedChange& change : state.pending(item)) {
    if (!(breakers & model.way_of(item, change))) continue;
    if (ordering.network.require(point, TimePoint::at(change.time), 0)) return true;
    failure_.overdue = item;
    return false;
  }
  return true;
}

// A step ends no later than whatever is sure to break a literal that it needs over all.
bool SnapPlan::begin_invariants(const PlacedStep& step) {
  const auto ends_in_time_for = [&](const PlacedStep& holder, const PlacedStep& breaker) {
    const Span<ItemUse> end = model.sure_uses[task_.steps[breaker.id].end];
    for (const FactId fact : task_.invariants[holder.id]) {
      deadline_.tick(4);
      const std::optional<AtomLiteral> need = model.literal(fact);
      if (need && (ways_of(end, need->atom) & need->breakers())) {
        return ordering.network.require(holder.end, breaker.end, 0);
      }
    }
    return true;
  };
  for (const FactId fact : task_.invariants[step.id]) {
    for (const ItemId item : task_.items_read[fact]) {
      if (!ordering.follow_writes(item, step.start, /*is_apart=*/false)) return false;
    }
    const std::optional<AtomLiteral> need = model.literal(fact);
    if (need && !precede_timed_breaker(need->atom, need->breakers(), step.end)) return false;
  }
  for (const Running& each : running()) {
    const PlacedStep& other = steps_[each.step];
    if (!ends_in_time_for(step, other) || !ends_in_time_for(other, step)) return false;
  }
  return true;
}

bool SnapPlan::end_invariants(const PlacedStep& step) {
  for (const FactId fact : task_.invariants[step.id]) {
    const std::optional<AtomLiteral> need = model.literal(fact);
    const std::uint8_t breakers = need ? need->breakers() : ItemUse::kWrites;
    for (const ItemId item : task_.items_read[fact]) {
      ordering.hold(item, breakers, step.end);
      if (!precede_timed_breaker(item, breakers, step.end)) return false;
    }
  }
  return true;
}

bool SnapPlan::check_invariants(bool may_open) {
  const auto is_kept = [&](const Running& each) {
    state.set_duration(steps_[each.step].duration);
    return require(task_.invariants[steps_[each.step].id]);
  };
  const bool are_kept = std::all_of(running().begin(), running().end(), is_kept);
  frames_.back().is_open = !are_kept;
  failure_.is_invariant = !are_kept && !may_open;
  if (may_open) failure_ = {};
  return are_kept || may_open;
}

bool SnapPlan::require(Span<FactId> conditions) {
  for (const FactId fact : conditions) {
    deadline_.tick(fact < task_.atom_count() ? 1 : 8);
    if (state.holds(fact)) continue;
    failure_.condition = fact;
    note_shortfall(fact);
    return false;
  }
  return true;
}

// For a fact that does not hold. Of a disjunction, it takes the first part that stretching meets.
bool SnapPlan::note_shortfall(FactId id) {
  if (!state.depends_on_durations(id)) return false;
  const Fact& fact = task_.ground.facts[id];
  if (fact.kind == Fact::kComparison) {
    const Numbers& numbers = task_.numbers();
    const Comparison& comparison = numbers.comparisons[fact.comparison()];
    const Values& values = state.actual().values;
    failure_.comparison = id;
    failure_.shortfall =
        numbers.value(comparison.right, values) - numbers.value(comparison.left, values);
    return state.is_within_stretch(id);
  }
  const auto is_fixed_false = [&](FactId part) {
    return !state.holds(part) && !state.depends_on_durations(part);
  };
  for (const std::uint32_t axiom : task_.axioms[id]) {
    const Span<FactId> body = task_.ground.bodies[axiom];
    if (std::any_of(body.begin(), body.end(), is_fixed_false)) continue;
    for (const FactId part : body) {
      if (!state.holds(part) && note_shortfall(part)) return true;
    }
  }
  return false;
}

}  // namespace sofai::overlap
