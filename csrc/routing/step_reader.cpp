#include "routing/step_reader.h"

#include "dispatch/steps.h"
#include "routing/usage.h"

namespace sofai::routing {

StepReader::StepReader(const TimedTask& task, const Roles& roles, Span<double> weights,
                       double queueing, Deadline& deadline)
    : task_(task),
      roles_(roles),
      weights_(weights),
      queueing_(queueing),
      deadline_(deadline),
      kinds_(task.ground.facts.size(), FactKind::kUnknown),
      state_(task.initial_state) {}

void StepReader::enter(VehicleId vehicle, Span<FactId> atoms) {
  deadline_.tick(8 + roles_.vehicles[vehicle].atoms.size());
  vehicle_ = vehicle;
  entered_.assign(atoms.begin(), atoms.end());
  for (const FactId atom : roles_.vehicles[vehicle].atoms) state_.remove(atom);
  for (const FactId atom : atoms) state_.add(atom);
}

const StepReading* StepReader::read(TimedStepId step, std::vector<FactId>& successor) {
  // Most steps fail on an atom of the vehicle, which is cheap to find out.
  deadline_.tick(4);
  for (const FactId fact : task_.ground.preconditions[task_.steps[step].start]) {
    if (kind_of(fact) == FactKind::kInState && fact < task_.atom_count() && !state_.has(fact)) {
      return nullptr;
    }
  }
  deadline_.tick(64);
  begin(roles_.steps[step].order);
  is_without_vehicle_ = roles_.steps[step].vehicle == kNone;
  const bool applies = take(step) && finish(step);
  if (applies) {
    successor.clear();
    for (const std::vector<FactId>* atoms : {&entered_, &turned_}) {
      for (const FactId atom : *atoms) {
        if (state_.has(atom) && roles_.items[atom].kind == ItemRole::kOfVehicle) {
          successor.push_back(atom);
        }
      }
    }
    std::sort(successor.begin(), successor.end());
    successor.erase(std::unique(successor.begin(), successor.end()), successor.end());
  }
  for (const FactId atom : turned_) state_.has(atom) ? state_.remove(atom) : state_.add(atom);
  return applies ? &reading_ : nullptr;
}

const StepReading* StepReader::read_goals() {
  begin(kNone);
  if (!require(roles_.vehicles[vehicle_].goals, Moment::kStart)) return nullptr;
  reading_.slots[0].segment = common_;
  return &reading_;
}

void StepReader::begin(OrderId order) {
  order_ = order;
  refilled_ = kNone;
  is_without_vehicle_ = false;
  reading_.duration = 0;
  reading_.needs_done = reading_.needs_open = kNone;
  reading_.slots.assign(1, Slot());
  common_ = Segment();
  turned_.clear();
}

bool StepReader::take(TimedStepId id) {
  const TimedStep& step = task_.steps[id];
  if (!choose_duration(id)) return false;
  if (!require(task_.ground.preconditions[step.start], Moment::kStart)) return false;
  apply(step.start, Moment::kStart);
  if (!step.is_durative()) return true;
  const bool takes_time = state_.values[task_.duration_variable] != 0;
  if (takes_time && !require(task_.invariants[id], Moment::kOverAll)) return false;
  if (!require(task_.ground.preconditions[step.end], Moment::kEnd)) return false;
  apply(step.end, Moment::kEnd);
  return true;
}

// If no load depends on it, the shortest is the best.
bool StepReader::choose_duration(TimedStepId step) {
  VariableId load = kNone;
  double rate = 0;
  each_effect_of(task_, step, [&](EffectId effect) {
    for (const GroundUpdate& update : task_.ground.updates[effect]) {
      if (update.amount.is_constant() || !is_additive(update.kind)) continue;
      if (roles_.items[task_.item_of(update.variable)].kind != ItemRole::kOfVehicle) continue;
      const LinearForm amount = LinearForm::of(task_.numbers(), update.amount);
      if (!amount.is_linear() || amount.summands.size() != 1 || amount.constant != 0) continue;
      load = update.variable;
      rate = updated(update.kind, 0, amount.weight_of(task_.duration_variable));
    }
  });
  if (rate != 0 && choose_refill(step, load, rate)) return true;
  bool reads_a_load = false;
  for (const DurationBound& bound : task_.bounds[step]) {
    task_.each_item(bound.amount, [&](ItemId item) {
      reads_a_load |= roles_.items[item].kind == ItemRole::kOfVehicle;
    });
  }
  // A task may keep the time in a load, with a step that waits until that has some value.
  const bool is_timeless =
      task_.lifted.timed_literals.empty() && weights_[task_.makespan_variable] == 0;
  if (reads_a_load && is_timeless) {
    reading_.duration = 0;
    state_.values[task_.duration_variable] = kUndefined;
    return has_estimated_ = true;
  }
  for (const DurationBound& bound : task_.bounds[step]) fixed_value(bound.amount);
  const DurationRange range = task_.duration_range(step, state_.values);
  reading_.duration = range.shortest;
  state_.values[task_.duration_variable] = range.shortest;
  return !range.is_empty();
}

// True if the step can bring a load to one level, whatever that was before. Routes take it to do
// so, and allow the time that it would need from the lowest level.
bool StepReader::choose_refill(TimedStepId step, VariableId load, double rate) {
  const auto is_fixed = [](const DurationBound& bound) {
    return bound.is_lower && bound.is_upper && bound.amount.is_constant();
  };
  if (std::any_of(task_.bounds[step].begin(), task_.bounds[step].end(), is_fixed)) return false;
  deadline_.tick(256);
  std::vector<FactId> limits;
  each_need(task_, step, [&](FactId fact) {
    if (kind_of(fact) == FactKind::kOfDuration) limits.push_back(fact);
  });
  const auto longest_from = [&](double level) {
    const double initial = std::exchange(state_.values[load], level);
    const DurationRange range = dispatch::duration_range_within(task_, step, limits, state_.values);
    state_.values[load] = initial;
    return range.longest;
  };
  const double lowest = lowest_level(load, rate), longest = longest_from(lowest);
  const double full = lowest + rate * longest, half = (lowest + full) / 2;
  if (!(longest > 0 && std::abs(half + rate * longest_from(half) - full) < 1e-6)) return false;
  refilled_ = load;
  full_level_ = full;
  reading_.duration = state_.values[task_.duration_variable] = longest;
  has_estimated_ = true;
  return true;
}

// The furthest from full that a load can be, as far as the conditions on it and its first value
// say.
double StepReader::lowest_level(VariableId load, double direction) {
  const Numbers& numbers = task_.numbers();
  const auto [known, is_new] = lowest_levels_.try_emplace(load, numbers.initial_values[load]);
  if (!is_new) return known->second;
  for (const FactId fact : task_.ground.facts.ids()) {
    deadline_.tick();
    const Span<ItemId> items = task_.items_read[fact];
    if (items.size() != 1 || items[0] != task_.item_of(load)) continue;
    if (task_.ground.facts[fact].kind != Fact::kComparison) continue;
    deadline_.tick(64);
    const LinearForm form =
        LinearForm::of(numbers, numbers.comparisons[task_.ground.facts[fact].comparison()]);
    if (!form.is_linear() || form.summands.size() != 1) continue;
    const double weight = form.summands[0].weight, level = -form.constant / weight;
    if (weight * direction > 0 && (level - known->second) * direction < 0) known->second = level;
  }
  return known->second;
}

bool StepReader::require(Span<FactId> facts, Moment moment) {
  return std::all_of(facts.begin(), facts.end(),
                     [&](FactId fact) { return require(fact, moment); });
}

bool StepReader::require(FactId fact, Moment moment) {
  const FactKind kind = kind_of(fact);
  if (kind == FactKind::kOfDuration && refilled_ != kNone) return true;
  if (kind == FactKind::kLoad || kind == FactKind::kOfDuration) {
    limit_load(fact);
    return true;
  }
  if (kind == FactKind::kTimed) {
    split_slots(fact, moment, std::nullopt);
    return !reading_.slots.empty();
  }
  if (kind == FactKind::kAboard) return true;  // routes keep the pickup ahead
  if (kind == FactKind::kOfOrder) {
    const OrderId order = roles_.items[task_.items_read[fact][0]].owner;
    if (order != order_) {
      note_other_order(fact, order);
      return true;
    }
  }
  return task_.holds(fact, state_);
}

// A move may lead only to a customer who still waits, or away from one who has been served.
void StepReader::note_other_order(FactId fact, OrderId order) {
  const bool is_open = task_.holds(fact, task_.initial_state);
  if (is_without_vehicle_ && !is_open && roles_.orders[order].is_required) {
    has_estimated_ = true;  // it waits until the routes have got that far
    return;
  }
  OrderId& needed = is_open ? reading_.needs_open : reading_.needs_done;
  if ((needed != kNone && needed != order) || (is_open && order_ != kNone)) throw NotRouting();
  if (roles_.orders[order].has_pickup) throw NotRouting();
  needed = order;
}

void StepReader::limit_load(FactId fact) {
  auto known = limits_.find(fact);
  if (known == limits_.end()) {
    deadline_.tick(128);
    const Numbers& numbers = task_.numbers();
    const Comparison& comparison = numbers.comparisons[task_.ground.facts[fact].comparison()];
    const LinearForm form = LinearForm::of(numbers, comparison);
    if (!form.is_linear() || form.summands.size() != 1) throw NotRouting();
    const auto [variable, weight] = form.summands[0];
    constexpr double kStrictness = 1e-6;
    const double least_product = (comparison.is_strict ? kStrictness : 0) - form.constant;
    const double limit = least_product / weight - numbers.initial_values[variable];
    if (!std::isfinite(limit)) throw NotRouting();
    const LoadLimit found =
        weight > 0 ? LoadLimit{variable, limit, kInfinity} : LoadLimit{variable, -kInfinity, limit};
    known = limits_.emplace(fact, found).first;
  }
  const LoadLimit& limit = known->second;
  add_to_load(limit.variable, LoadChange::limit(limit.least, limit.most));
}

// Each slot is cut to each span in which a timed fact holds. With `cost_if_true`, the fact is the
// condition of an effect, and the spans in which it is false stay too.
void StepReader::split_slots(FactId fact, Moment moment, std::optional<double> cost_if_true) {
  const double margin = moment == Moment::kOverAll ? 0 : kSeparation;
  const double first_read = moment == Moment::kEnd ? reading_.duration : 0;
  const double last_read = moment == Moment::kStart ? 0 : reading_.duration;
  const auto& timeline = truth_over_time(fact);
  split_.clear();
  for (const Slot& slot : reading_.slots) {
    deadline_.tick(8 * timeline.size());
    for (std::size_t index = 0; index < timeline.size(); ++index) {
      const auto& [span, holds] = timeline[index];
      if (!holds && !cost_if_true) continue;
      Slot part = slot;
      Segment& segment = part.segment;
      if (index > 0) segment.earliest = std::max(segment.earliest, span.from + margin - first_read);
      segment.latest = std::min(segment.latest, span.to - margin - last_read);
      if (holds) segment.cost += cost_if_true.value_or(0);
      part.choice = mix(part.choice, index + 1);
      if (segment.earliest <= segment.latest + kRounding) split_.push_back(part);
    }
  }
  reading_.slots.swap(split_);
}

void StepReader::apply(OperatorId op, Moment moment) {
  const GroundTask& ground = task_.ground;
  firing_.clear();
  for (const EffectId effect : ground.effects_of(op)) {
    deadline_.tick(4);
    FactId timed = kNone;
    bool holds = true;
    for (const FactId fact : ground.conditions[effect]) {
      const FactKind kind = kind_of(fact);
      const bool is_of_own_order =
          kind == FactKind::kOfOrder && roles_.items[task_.items_read[fact][0]].owner == order_;
      if (kind == FactKind::kInState || is_of_own_order) {
        holds &= task_.holds(fact, state_);
      } else if (kind == FactKind::kTimed && timed == kNone) {
        timed = fact;
      } else {
        throw NotRouting();
      }
    }
    if (holds && timed == kNone) firing_.push_back(effect);
    if (holds && timed != kNone) split_slots(timed, moment, apply_updates(effect, true));
  }
  for (const EffectId effect : firing_) {
    for (const FactId atom : ground.deletes[effect]) set(atom, false);
  }
  for (const EffectId effect : firing_) {
    for (const FactId atom : ground.adds[effect]) set(atom, true);
    common_.cost += apply_updates(effect, false);
  }
}

// It returns the effect's cost. One that depends on the time may do nothing else.
double StepReader::apply_updates(EffectId effect, bool only_costs) {
  const GroundTask& ground = task_.ground;
  if (only_costs && !(ground.adds[effect].empty() && ground.deletes[effect].empty())) {
    throw NotRouting();
  }
  double cost = 0;
  for (const GroundUpdate& update : ground.updates[effect]) {
    const ItemId item = task_.item_of(update.variable);
    const bool is_load = roles_.items[item].kind == ItemRole::kOfVehicle;
    if (!is_load && weights_[update.variable] == 0) continue;
    if (task_.is_timed(item) || (is_load && only_costs)) throw NotRouting();
    if (update.variable == refilled_ && weights_[refilled_] != 0) throw NotRouting();
    LoadChange change;
    if (update.variable == refilled_) {
      change = LoadChange::reset(full_level_ - state_.values[update.variable]);
    } else if (is_additive(update.kind)) {
      change = LoadChange::increase(updated(update.kind, 0, fixed_value(update.amount)));
    } else if (update.kind == Update::kAssign && weights_[update.variable] == 0) {
      change = LoadChange::reset(fixed_value(update.amount) - state_.values[update.variable]);
    } else {
      throw NotRouting();
    }
    cost += weights_[update.variable] * change.amount;  // undefined if the amount is
    if (is_load) add_to_load(update.variable, change);
  }
  return cost;
}

double StepReader::fixed_value(Quantity quantity) const {
  task_.each_item(quantity, [&](ItemId item) {
    if (task_.is_changed_by_steps[item] || task_.is_timed(item)) throw NotRouting();
  });
  return task_.numbers().value(quantity, state_.values);
}

void StepReader::set(FactId atom, bool truth) {
  if (state_.has(atom) == truth) return;
  truth ? state_.add(atom) : state_.remove(atom);
  turned_.push_back(atom);
}

// The next step may interfere with this one's end, so it takes a little longer than it lasts.
bool StepReader::finish(TimedStepId step) {
  if (std::isnan(common_.cost)) return false;
  const bool may_queue = roles_.steps[step].may_queue;
  has_estimated_ |= may_queue;
  const double wait = may_queue ? queueing_ * reading_.duration : 0;
  for (Slot& slot : reading_.slots) {
    slot.segment.cost += common_.cost;
    slot.segment.duration = wait + reading_.duration + kSeparation;
    slot.segment.earliest = std::max(slot.segment.earliest - wait, 0.0);
    slot.segment.latest -= wait;
    slot.segment.load_count = common_.load_count;
    slot.segment.loads = common_.loads;
  }
  return !reading_.slots.empty();
}

StepReader::FactKind StepReader::kind_of(FactId fact) {
  if (kinds_[fact] == FactKind::kUnknown) kinds_[fact] = classify(fact);
  return kinds_[fact];
}

// All items of a fact that can change must be of one kind, and have one owner.
StepReader::FactKind StepReader::classify(FactId fact) const {
  const auto kind_of_item = [&](ItemId item) {
    const ItemRole::Kind role = roles_.items[item].kind;
    if (task_.is_timed(item) && role != ItemRole::kOfVehicle) return FactKind::kTimed;
    if (role == ItemRole::kOfOrder) return FactKind::kOfOrder;
    if (role == ItemRole::kAboard) return FactKind::kAboard;
    const bool is_load = role == ItemRole::kOfVehicle && item >= task_.atom_count();
    return is_load ? FactKind::kLoad : FactKind::kInState;
  };
  const Span<ItemId> items = task_.items_read[fact];
  if (items.empty()) return FactKind::kInState;
  const FactKind kind = kind_of_item(items[0]);
  for (const ItemId item : items) {
    deadline_.tick(4);
    if (kind_of_item(item) != kind) throw NotRouting();
    const bool has_same_owner = roles_.items[item].owner == roles_.items[items[0]].owner;
    if (kind == FactKind::kOfOrder && !has_same_owner) throw NotRouting();
  }
  const Fact::Kind form = task_.ground.facts[fact].kind;
  if (kind == FactKind::kLoad && form != Fact::kComparison) throw NotRouting();
  if (kind == FactKind::kAboard && form != Fact::kFluent) throw NotRouting();
  bool reads_duration = false;
  if (kind == FactKind::kLoad) {
    const Numbers& numbers = task_.numbers();
    numbers.each_variable(
        numbers.comparisons[task_.ground.facts[fact].comparison()],
        [&](VariableId read) { reads_duration |= read == task_.duration_variable; });
  }
  return reads_duration ? FactKind::kOfDuration : kind;
}

void StepReader::add_to_load(VariableId variable, const LoadChange& change) {
  const std::vector<VariableId>& loads = roles_.vehicles[vehicle_].loads;
  const std::size_t load = std::find(loads.begin(), loads.end(), variable) - loads.begin();
  if (load >= kMostLoads) throw NotRouting();
  common_.load_count = std::max<std::uint64_t>(common_.load_count, load + 1);
  common_.loads[load] = common_.loads[load].then(change);
}

// The spans between the times at which timed literals change a fact's truth, with that truth.
const std::vector<std::pair<TimeWindow, bool>>& StepReader::truth_over_time(FactId fact) {
  const auto [known, is_new] = timelines_.try_emplace(fact);
  auto& timeline = known->second;
  if (!is_new) return timeline;

  std::vector<std::pair<ItemId, TimedChange>> changes;
  for (const ItemId item : task_.items_read[fact]) {
    for (const TimedChange& change : task_.timed_changes[item]) changes.emplace_back(item, change);
  }
  std::stable_sort(changes.begin(), changes.end(),
                   [](const auto& a, const auto& b) { return a.second.time < b.second.time; });
  GroundState state = task_.initial_state;
  deadline_.tick(32 * changes.size() + state.bits.size() + state.values.size());
  timeline.push_back({{0, kInfinity}, task_.holds(fact, state)});
  for (const auto& [item, change] : changes) {
    if (item >= task_.atom_count()) {
      state.values[item - task_.atom_count()] = change.value;
    } else {
      const FactId atom(item);
      change.value != 0 ? state.add(atom) : state.remove(atom);
    }
    const bool holds = task_.holds(fact, state);
    if (holds == timeline.back().second) continue;
    timeline.back().first.to = change.time;
    timeline.push_back({{change.time, kInfinity}, holds});
  }
  return timeline;
}

}  // namespace sofai::routing
