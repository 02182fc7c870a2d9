#include "dispatch/steps.h"

#include "timed/waits.h"

namespace sofai::dispatch {
namespace {

class TableMaker {
 public:
  TableMaker(StepTable& table, Deadline& deadline)
      : table_(table),
        task_(table.task),
        ground_(task_.ground),
        numbers_(task_.numbers()),
        deadline_(deadline),
        waits_(task_, deadline),
        metric_(LinearForm::of(numbers_, numbers_.metric)),
        weights_(numbers_.initial_values.size()) {
    for (std::vector<bool>& is_wanted : is_wanted_) is_wanted.resize(weights_.size());
    for (const auto& [variable, weight] : metric_.summands) {
      is_wanted_[numbers_.metric_sign * weight < 0][variable] = true;
      weights_[variable] = numbers_.metric_sign * weight;
    }
  }

  void run() {
    for (const FactId fact : ground_.facts.ids()) describe_fact(fact);
    double total = 0, count = 0;
    for (const TimedStepId step : task_.steps.ids()) {
      describe_step(step);
      total += table_.facts[step].typical_duration;
      count += table_.facts[step].typical_duration > 0;
    }
    if (count > 0) table_.typical_duration = total / count;
    table_.makespan_weight = std::max(weights_[task_.makespan_variable], 0.0);
    list_providers();
    find_unattended_envelopes();
    find_booked_locks();
  }

 private:
  void describe_fact(FactId id) {
    deadline_.tick(8);
    const Span<ItemId> items = task_.items_read[id];
    const auto is_timed = [&](ItemId item) { return task_.is_timed(item); };
    table_.reads_timed_item.push_back(std::any_of(items.begin(), items.end(), is_timed));
    Threshold threshold;
    bool reads_duration = false;
    if (const Fact& fact = ground_.facts[id]; fact.kind == Fact::kComparison) {
      const Comparison& comparison = numbers_.comparisons[fact.comparison()];
      numbers_.each_variable(comparison, [&](VariableId variable) {
        reads_duration |= variable == task_.duration_variable;
      });
      const LinearForm form = LinearForm::of(numbers_, comparison);
      if (!reads_duration) {
        for (const auto [variable, weight] : form.summands) is_wanted_[weight > 0][variable] = true;
        for (const VariableId variable : form.opaque) is_wanted_[true][variable] = true;
      }
      if (form.is_linear() && form.summands.size() == 1 && !reads_duration) {
        threshold = {form.summands[0].variable, form.summands[0].weight, form.constant};
      }
    }
    table_.thresholds.push_back(threshold);
    table_.reads_duration.push_back(reads_duration);
  }

  void describe_step(TimedStepId id) {
    deadline_.tick(64);
    id_ = id;
    step_ = task_.steps[id];
    needs_.clear();
    timed_needs_.clear();
    touches_.clear();
    timed_items_.clear();
    limits_.clear();

    const DurationRange range = task_.duration_range(id, task_.initial_state.values);
    StepFacts facts{range.is_empty() ? 1 : range.shortest, range.shortest == range.longest, 0};
    facts.is_envelope = table_.structure.is_envelope[id];
    for (const DurationBound& bound : task_.bounds[id]) {
      facts.has_fixed_duration &= bound.amount.is_constant();
      task_.each_item(bound.amount, [&](ItemId item) { touch(item, Touch::kRead, false); });
    }
    describe_effects(step_.start, /*is_at_end=*/false, facts);
    if (step_.is_durative()) describe_effects(step_.end, /*is_at_end=*/true, facts);
    add_conditions(ground_.preconditions[step_.start], Moment::kStart);
    add_conditions(task_.invariants[id], Moment::kOverAll);
    if (step_.is_durative()) add_conditions(ground_.preconditions[step_.end], Moment::kEnd);
    if (facts.has_fixed_duration) facts.refilled = kNone;
    table_.has_refills |= facts.is_refill();
    const auto is_at_start = [](const TimedNeed& need) { return !need.is_at_end; };
    facts.can_stretch = range.shortest < range.longest && !facts.is_refill() &&
                        !facts.is_envelope && !timed_needs_.empty() &&
                        std::all_of(timed_needs_.begin(), timed_needs_.end(), is_at_start);
    table_.has_batches |= facts.is_batch;
    list_results(facts);
    list_closing_needs(facts);

    table_.facts.push_back(facts);
    table_.needs.push_back(needs_);
    table_.timed_needs.push_back(timed_needs_);
    table_.touches.push_back(touches_);
    table_.timed_items.push_back(timed_items_);
    table_.duration_limits.push_back(limits_);
  }

  void describe_effects(OperatorId op, bool is_at_end, StepFacts& facts) {
    const auto read = [&](ItemId item) { touch(item, Touch::kRead, is_at_end); };
    std::size_t optional_results = 0;
    for (const EffectId effect : ground_.effects_of(op)) {
      optional_results += !ground_.conditions[effect].empty() && !ground_.adds[effect].empty();
      facts.is_batch |= optional_results > 1;
      for (const FactId fact : ground_.conditions[effect]) task_.each_item(fact, read);
      for (const FactId atom : ground_.adds[effect]) touch(atom, Touch::kWrite, is_at_end);
      for (const FactId atom : ground_.deletes[effect]) touch(atom, Touch::kWrite, is_at_end);
      for (const GroundUpdate& update : ground_.updates[effect]) {
        task_.each_item(update.amount, read);
        const bool adds_up = is_additive(update.kind);
        touch(task_.item_of(update.variable), adds_up ? Touch::kIncrease : Touch::kWrite,
              is_at_end);
        if (adds_up && effect == ground_.first_effect(op)) describe_increase(update, facts);
      }
    }
  }

  void describe_increase(const GroundUpdate& update, StepFacts& facts) const {
    const double sign = update.kind == Update::kIncrease ? 1 : -1;
    const double weight = weights_[update.variable];
    if (update.amount.is_constant()) {
      facts.cost += weight * sign * update.amount.constant;
      return;
    }
    const LinearForm amount = LinearForm::of(numbers_, update.amount);
    const double rate = sign * amount.weight_of(task_.duration_variable);
    facts.cost += weight * rate * facts.typical_duration;
    const bool is_in_step = amount.is_linear() && amount.summands.size() == 1 && rate != 0;
    if (is_in_step && weight * rate <= 0 && is_wanted_[rate > 0][update.variable]) {
      facts.refilled = update.variable;
      facts.rate = rate;
    }
  }

  void add_conditions(Span<FactId> conditions, Moment moment) {
    const bool is_at_end = moment == Moment::kEnd;
    for (const FactId fact : conditions) {
      bool is_changed = false, is_consumed = false;
      task_.each_item(fact, [&](ItemId item) {
        is_changed |= task_.is_changed_by_steps[item];
        is_consumed |= is_written(item);
        touch(item, moment == Moment::kOverAll ? Touch::kHold : Touch::kRead, is_at_end);
      });
      if (table_.structure.is_about_capacity(task_, fact)) continue;
      const auto is_it = [&](const Need& need) { return need.fact == fact; };
      if (table_.reads_duration[fact]) {
        limits_.push_back(fact);
      } else if (!is_changed && table_.reads_timed_item[fact]) {
        timed_needs_.push_back({fact, moment != Moment::kStart});
        if (moment == Moment::kOverAll) timed_needs_.push_back({fact, false});
      } else if (moment == Moment::kStart || !is_met_by_start(task_, id_, fact)) {
        if (std::none_of(needs_.begin(), needs_.end(), is_it))
          needs_.push_back({fact, is_consumed});
      }
    }
  }

  bool is_written(ItemId item) const {
    const auto writes = [&](const Touch& each) {
      return each.item == item && (each.kind == Touch::kWrite || each.kind == Touch::kIncrease);
    };
    return std::any_of(touches_.begin(), touches_.end(), writes);
  }

  // A write stands for any other touch of its item at that moment.
  void touch(ItemId item, Touch::Kind kind, bool is_at_end) {
    deadline_.tick(2 + touches_.size() / 2);
    if (task_.is_timed(item) && std::count(timed_items_.begin(), timed_items_.end(), item) == 0) {
      timed_items_.push_back(item);
    }
    if (!task_.is_changed_by_steps[item] || table_.structure.capacity_of[item] != kNone) return;
    if (table_.structure.is_budget[item]) return;
    for (Touch& known : touches_) {
      if (known.item != item || known.is_at_end != is_at_end) continue;
      if (known.kind == kind) return;
      if (known.kind == Touch::kHold || kind == Touch::kHold) continue;
      known.kind = Touch::kWrite;
      return;
    }
    touches_.push_back({item, kind, is_at_end});
  }

  void list_results(StepFacts& facts) {
    const EffectId first = ground_.first_effect(step_.start);
    const auto at_end = [&](bool truth) -> Span<FactId> {
      if (!step_.is_durative()) return {};
      return (truth ? ground_.adds : ground_.deletes)[ground_.first_effect(step_.end)];
    };
    for (const FactId atom : ground_.deletes[first]) facts.is_repeatable &= at_end(true).has(atom);
    for (const bool truth : {true, false}) {
      const auto& rows = truth ? ground_.adds : ground_.deletes;
      results_.clear();
      for (const EffectId effect : ground_.effects_of(step_.start)) {
        for (const FactId atom : rows[effect]) {
          if (facts.is_envelope || !at_end(!truth).has(atom)) results_.push_back(atom);
        }
      }
      if (step_.is_durative()) {
        for (const EffectId effect : ground_.effects_of(step_.end)) {
          for (const FactId atom : rows[effect]) {
            const bool is_given_back = needs_at_start(atom, truth) || (facts.is_envelope && !truth);
            if (!is_given_back && !Span<FactId>(results_).has(atom)) results_.push_back(atom);
          }
        }
      }
      (truth ? table_.adds : table_.deletes).push_back(results_);
    }
  }

  void list_closing_needs(StepFacts& facts) {
    const std::vector<FactId> awaited =
        facts.is_envelope ? waits_.awaited_by(id_) : std::vector<FactId>();
    const auto is_awaited = [&](const Need& need) { return Span<FactId>(awaited).has(need.fact); };
    needs_.erase(std::remove_if(needs_.begin(), needs_.end(), is_awaited), needs_.end());
    facts.is_repeatable &= awaited.empty();
    table_.closing_needs.push_back(awaited);
  }

  bool needs_at_start(FactId atom, bool truth) const {
    return ground_.preconditions[step_.start].has(truth ? atom : ground_.facts[atom].negation);
  }

  void list_providers() {
    Rows<FactId> readers(deadline_);  // by item: the facts other than literals and disjunctions
    readers.group(task_.item_count(), deadline_, [&](auto put) {
      for (const FactId id : ground_.facts.ids()) {
        const Fact::Kind kind = ground_.facts[id].kind;
        if (kind != Fact::kComparison && kind != Fact::kNegatedDerived) continue;
        if (!table_.reads_duration[id]) task_.each_item(id, [&](ItemId item) { put(item, id); });
      }
    });
    table_.providers.group(ground_.facts.size(), deadline_, [&](auto put) {
      for (const TimedStepId step : table_.ids()) {
        for (const FactId atom : table_.adds[step]) put(atom, step);
        for (const FactId atom : table_.deletes[step]) {
          if (ground_.facts[atom].negation != kNone) put(ground_.facts[atom].negation, step);
        }
        for (const Touch& touch : table_.touches[step]) {
          if (touch.kind == Touch::kRead || touch.kind == Touch::kHold ||
              readers[touch.item].empty())
            continue;
          const double change = change_by(step, touch.item);
          deadline_.tick(4 + readers[touch.item].size());
          for (const FactId fact : readers[touch.item]) {
            const Threshold& threshold = table_.thresholds[fact];
            if (threshold.variable == kNone || !(threshold.weight * change <= 0)) put(fact, step);
          }
        }
      }
    });
  }

  void find_unattended_envelopes() {
    if (!table_.structure.has_envelopes) return;
    Buffer<std::uint32_t> needers(deadline_, task_.item_count(), 0);
    for (const TimedStepId step : table_.ids()) {
      deadline_.tick(2 + table_.needs[step].size());
      for (const Need& need : table_.needs[step])
        task_.each_item(need.fact, [&](ItemId item) { ++needers[item]; });
    }
    for (const TimedStepId step : table_.ids()) {
      StepFacts& facts = table_.facts[step];
      if (!facts.is_envelope || !facts.is_repeatable || !task_.invariants[step].empty()) continue;
      const Span<FactId> taken = ground_.deletes[ground_.first_effect(task_.steps[step].start)];
      facts.is_unattended =
          std::all_of(taken.begin(), taken.end(), [&](FactId atom) { return needers[atom] <= 1; });
    }
  }

  void find_booked_locks() {
    for (const FactId atom : Ids<FactId>(task_.atom_count()))
      table_.is_booked[atom] = table_.structure.is_lock[atom] && !task_.is_timed(atom);
    for (const TimedStepId step : table_.ids()) {
      deadline_.tick(2 + table_.touches[step].size());
      for (const Touch& touch : table_.touches[step]) {
        if (touch.kind != Touch::kWrite || table_.facts[step].is_envelope)
          table_.is_booked[touch.item] = false;
      }
    }
    for (const TimedStepId step : table_.ids()) {
      deadline_.tick(2 + table_.touches[step].size());
      results_.clear();
      for (const Touch& touch : table_.touches[step]) {
        if (table_.is_booked[touch.item] && !touch.is_at_end)
          results_.push_back(FactId(touch.item));
      }
      table_.booked_locks.push_back(results_);
    }
  }

  // What a step adds to a variable, or at least its sign. NaN if that is not known.
  double change_by(TimedStepId id, ItemId item) const {
    if (item < task_.atom_count()) return kUndefined;
    const StepFacts& facts = table_.facts[id];
    if (facts.is_refill() && task_.item_of(facts.refilled) == item) return facts.rate;
    const TimedStep& step = task_.steps[id];
    double change = 0;
    for (const OperatorId op : {step.start, step.end}) {
      if (op == kNone || (op == step.end && table_.facts[id].is_envelope)) continue;
      for (const EffectId effect : ground_.effects_of(op)) {
        for (const GroundUpdate& update : ground_.updates[effect]) {
          if (task_.item_of(update.variable) != item) continue;
          if (!is_additive(update.kind)) return kUndefined;
          change = updated(update.kind, change,
                           update.amount.is_constant() ? update.amount.constant : 1);
        }
      }
    }
    return change;
  }

  StepTable& table_;
  const TimedTask& task_;
  const GroundTask& ground_;
  const Numbers& numbers_;
  Deadline& deadline_;
  WaitFinder waits_;
  const LinearForm metric_;
  std::vector<double> weights_;  // by variable: what one more of it adds to the cost

  // By variable: whether anything asks for less of it, and for more.
  std::vector<bool> is_wanted_[2];

  // Of the step that is being described.
  TimedStepId id_ = kNone;
  TimedStep step_{};
  std::vector<Need> needs_;
  std::vector<TimedNeed> timed_needs_;
  std::vector<Touch> touches_;
  std::vector<ItemId> timed_items_;
  std::vector<FactId> limits_, results_;
};

}  // namespace

DurationRange duration_range_within(const TimedTask& task, TimedStepId step, Span<FactId> limits,
                                    Values& values) {
  DurationRange range = task.duration_range(step, values);
  const Numbers& numbers = task.numbers();
  for (const FactId limit : limits) {
    const Comparison& comparison = numbers.comparisons[task.ground.facts[limit].comparison()];
    const auto surplus_at = [&](double duration) {
      values[task.duration_variable] = duration;
      return numbers.value(comparison.left, values) - numbers.value(comparison.right, values);
    };
    const double base = surplus_at(0), slope = surplus_at(1) - base;
    const double margin = comparison.is_strict ? kTimeGrid : 0;
    if (slope > 0) range.shortest = std::max(range.shortest, margin - base / slope);
    if (slope < 0) range.longest = std::min(range.longest, -margin - base / slope);
  }
  return range;
}

StepTable::StepTable(const TimedTask& task, const Structure& structure, Deadline& deadline)
    : task(task),
      structure(structure),
      stocks(task, structure, deadline),
      facts(deadline),
      needs(deadline),
      closing_needs(deadline),
      timed_needs(deadline),
      touches(deadline),
      timed_items(deadline),
      adds(deadline),
      deletes(deadline),
      duration_limits(deadline),
      booked_locks(deadline),
      is_booked(deadline, task.item_count(), false),
      providers(deadline),
      thresholds(deadline),
      reads_timed_item(deadline),
      reads_duration(deadline) {
  TableMaker(*this, deadline).run();
}

Span<FactId> StepTable::conditions_for(TimedStepId id, FactId atom) const {
  for (const OperatorId op : {task.steps[id].start, task.steps[id].end}) {
    if (op == kNone || !task.ground.has_conditional_effects(op)) continue;
    for (const EffectId effect : task.ground.effects_of(op)) {
      if (task.ground.adds[effect].has(atom)) return task.ground.conditions[effect];
    }
  }
  return {};
}

double StepTable::value_after(TimedStepId id, VariableId variable, double before,
                              double wanted) const {
  if (facts[id].refilled == variable) return wanted;
  double value = before;
  for (const OperatorId op : {task.steps[id].start, task.steps[id].end}) {
    if (op == kNone || (op == task.steps[id].end && facts[id].is_envelope)) continue;
    for (const EffectId effect : task.ground.effects_of(op)) {
      for (const GroundUpdate& update : task.ground.updates[effect]) {
        if (update.variable != variable) continue;
        if (!update.amount.is_constant() || effect != task.ground.first_effect(op))
          return kUndefined;
        value = updated(update.kind, value, update.amount.constant);
      }
    }
  }
  return value;
}

ActionId StepTable::action_of(TimedStepId step) const {
  return action_in(task.ground.steps[task.steps[step].start]);
}

Span<ObjectId> StepTable::arguments_of(TimedStepId step) const {
  return arguments_in(task.ground.steps[task.steps[step].start]);
}

}  // namespace sofai::dispatch
