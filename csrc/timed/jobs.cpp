#include "timed/jobs.h"

#include <map>

namespace sofai {
namespace {

class JobFinder {
 public:
  JobFinder(TimedTask& task, Deadline& deadline)
      : task_(task),
        ground_(task.ground),
        numbers_(task.numbers()),
        deadline_(deadline),
        turners_(deadline) {}

  void run() {
    std::vector<VariableId> counters;
    for (const FactId goal : ground_.goal) {
      if (itemise(goal)) {
        counters.push_back(counter_of(goal));
      } else {
        task_.itemised_goal.push_back(goal);
      }
    }
    // What is left of an equality holds if no job is done twice.
    const auto is_implied = [&](FactId goal) {
      const VariableId counter = counter_of(goal);
      return std::count(counters.begin(), counters.end(), counter) > 0 &&
             holds_after(goal, counter, tally_of(counter)->most);
    };
    std::vector<FactId>& goals = task_.itemised_goal;
    goals.erase(std::remove_if(goals.begin(), goals.end(), is_implied), goals.end());
    for (const FactId goal : ground_.goal) add_gathered_jobs(goal);
    list_rewarded_goals();
  }

 private:
  // The jobs that change a number, all in one direction.
  struct Tally {
    std::vector<FactId> marks;
    double least = 0, most = 0;  // of the change by all of them
    double smallest_job = 0;     // the least that leaving one out takes from `most`
  };

  template <class Visit>
  void each_effect(TimedStepId step, const Visit& visit) const {
    for (const OperatorId op : {task_.steps[step].start, task_.steps[step].end}) {
      if (op == kNone) continue;
      for (const EffectId effect : ground_.effects_of(op)) visit(effect);
    }
  }

  // The one variable that a comparison reads, or kNone.
  VariableId counter_of(FactId goal) const {
    const Fact& fact = ground_.facts[goal];
    if (fact.kind != Fact::kComparison) return kNone;
    const LinearForm form = LinearForm::of(numbers_, numbers_.comparisons[fact.comparison()]);
    return form.is_linear() && form.summands.size() == 1 ? form.summands[0].variable : kNone;
  }

  bool holds_after(FactId goal, VariableId counter, double change) const {
    Values values = numbers_.initial_values;
    deadline_.tick(values.size() / 4);
    values[counter] += change;
    return numbers_.holds(numbers_.comparisons[ground_.facts[goal].comparison()], values);
  }

  // True if the goal asks for a count that takes all jobs, which then stand in for it.
  bool itemise(FactId goal) {
    const VariableId counter = counter_of(goal);
    if (counter == kNone || task_.is_timed(task_.item_of(counter))) return false;
    if (holds_after(goal, counter, 0)) return false;
    const std::optional<Tally> tally = tally_of(counter);
    if (!tally || !holds_after(goal, counter, tally->least)) return false;
    if (holds_after(goal, counter, tally->most - tally->smallest_job)) return false;
    for (const FactId mark : tally->marks) task_.itemised_goal.push_back(once_turned(mark));
    return true;
  }

  std::optional<Tally> tally_of(VariableId counter) {
    std::vector<double> changes(task_.steps.size());
    double direction = 0;
    for (const TimedStepId step : task_.steps.ids()) {
      changes[step] = change_by(step, counter);
      if (!(changes[step] * direction >= 0)) return std::nullopt;
      if (changes[step] != 0) direction = changes[step] > 0 ? 1 : -1;
    }
    const auto counts = [&](TimedStepId step) { return changes[step] != 0; };
    std::map<FactId, std::pair<double, double>> sizes;  // by mark: the least and the most
    for (const TimedStepId step : task_.steps.ids()) {
      if (!counts(step)) continue;
      const FactId mark = mark_of(step, counts);
      if (mark == kNone) return std::nullopt;
      const double size = std::abs(changes[step]);
      auto& [least, most] = sizes.try_emplace(mark, size, size).first->second;
      least = std::min(least, size);
      most = std::max(most, size);
    }
    Tally tally;
    double smallest = Deadline::kNever;
    for (const auto& [mark, size] : sizes) {
      tally.marks.push_back(mark);
      tally.least += direction * size.first;
      tally.most += direction * size.second;
      smallest = std::min(smallest, size.second);
    }
    if (!sizes.empty()) tally.smallest_job = direction * smallest;
    return tally;
  }

  // Undefined unless the step adds a constant to the variable in any case.
  double change_by(TimedStepId step, VariableId variable) const {
    double change = 0;
    each_effect(step, [&](EffectId effect) {
      deadline_.tick(2);
      for (const GroundUpdate& update : ground_.updates[effect]) {
        if (update.variable != variable) continue;
        const bool is_plain = is_additive(update.kind) && update.amount.is_constant() &&
                              ground_.conditions[effect].empty();
        change = is_plain ? updated(update.kind, change, update.amount.constant) : kUndefined;
      }
    });
    return change;
  }

  // If the one step that can meet a goal waits for several jobs, those are goals too.
  void add_gathered_jobs(FactId goal) {
    if (goal >= task_.atom_count() || task_.initial_state.has(goal)) return;
    if (is_turned_back_.empty()) list_turners();
    if (turners_[goal].size() != 1 || task_.is_timed(goal)) return;
    std::vector<FactId> jobs;
    for (const FactId need : ground_.preconditions[task_.steps[turners_[goal][0]].start]) {
      const Fact& fact = ground_.facts[need];
      if (!fact.is_set_by_effects()) continue;
      const FactId atom = fact.is_negation() ? fact.negated() : need;
      if (is_mark(atom) && task_.initial_state.has(atom) == fact.is_negation())
        jobs.push_back(need);
    }
    if (jobs.size() < 2) return;
    std::vector<FactId>& goals = task_.itemised_goal;
    for (const FactId job : jobs) {
      deadline_.tick(goals.size() / 4);
      if (std::count(goals.begin(), goals.end(), job) == 0) goals.push_back(job);
    }
  }

  bool is_mark(FactId atom) const { return !is_turned_back_[atom] && !task_.is_timed(atom); }

  void list_rewarded_goals() {
    const LinearForm metric = LinearForm::of(numbers_, numbers_.metric);
    std::vector<bool> pays(task_.steps.size());
    for (const TimedStepId step : task_.steps.ids()) {
      each_effect(step, [&](EffectId effect) {
        deadline_.tick(2);
        for (const GroundUpdate& update : ground_.updates[effect]) {
          if (!is_additive(update.kind)) continue;
          const double amount = update.amount.is_constant() ? update.amount.constant : 1;
          const double weight = numbers_.metric_sign * metric.weight_of(update.variable);
          if (weight * updated(update.kind, 0, amount) < 0) pays[step] = true;
        }
      });
    }
    if (std::count(pays.begin(), pays.end(), true) == 0) return;
    std::vector<bool> is_taken(task_.atom_count());  // by a goal
    for (const FactId goal : task_.itemised_goal) {
      const Fact& fact = ground_.facts[goal];
      if (fact.is_set_by_effects()) is_taken[fact.is_negation() ? fact.negated() : goal] = true;
    }
    for (const TimedStepId step : task_.steps.ids()) {
      if (!pays[step]) continue;
      bool is_for_a_goal = false;
      each_mark(step, [&](FactId mark) { is_for_a_goal |= is_taken[mark]; });
      if (is_for_a_goal) continue;
      FactId mark = mark_of(step, [&](TimedStepId other) { return pays[other]; });
      if (mark == kNone) mark = mark_of(step, [](TimedStepId) { return true; });
      if (mark == kNone) continue;
      is_taken[mark] = true;
      task_.rewarded_goals.push_back(once_turned(mark));
    }
  }

  // Of the step's marks that only suitable steps turn, the one that most steps do. Those are the
  // ways to do one job.
  template <class Test>
  FactId mark_of(TimedStepId step, const Test& is_suitable) {
    FactId best = kNone;
    each_mark(step, [&](FactId mark) {
      const Span<TimedStepId> turners = turners_[mark];
      deadline_.tick(turners.size());
      if (best != kNone && turners.size() < turners_[best].size()) return;
      if (std::all_of(turners.begin(), turners.end(), is_suitable)) best = mark;
    });
    return best;
  }

  template <class Visit>
  void each_mark(TimedStepId step, const Visit& visit) {
    if (is_turned_back_.empty()) list_turners();
    each_effect(step, [&](EffectId effect) {
      if (!ground_.conditions[effect].empty()) return;
      for (const Span<FactId> atoms : {ground_.deletes[effect], ground_.adds[effect]}) {
        for (const FactId atom : atoms) {
          if (is_mark(atom)) visit(atom);
        }
      }
    });
  }

  void list_turners() {
    is_turned_back_.resize(task_.atom_count());
    turners_.group(task_.atom_count(), deadline_, [&](auto put) {
      for (const TimedStepId step : task_.steps.ids()) {
        each_effect(step, [&](EffectId effect) {
          for (const bool truth : {false, true}) {
            for (const FactId atom : (truth ? ground_.adds : ground_.deletes)[effect]) {
              put(atom, step);
              if (task_.initial_state.has(atom) == truth) is_turned_back_[atom] = true;
            }
          }
        });
      }
    });
  }

  // The fact that holds once a mark has been turned.
  FactId once_turned(FactId mark) {
    if (!task_.initial_state.has(mark)) return mark;
    if (ground_.facts[mark].negation == kNone) {
      ground_.facts[mark].negation = FactId(ground_.facts.size());
      ground_.facts.push_back({Fact::kNegatedFluent, mark, ground_.facts[mark].symbol});
    }
    return ground_.facts[mark].negation;
  }

  TimedTask& task_;
  GroundTask& ground_;
  const Numbers& numbers_;
  Deadline& deadline_;
  // By atom, from their first use.
  Rows<TimedStepId> turners_;
  std::vector<bool> is_turned_back_;
};

}  // namespace

void itemise_goals(TimedTask& task, Deadline& deadline) { JobFinder(task, deadline).run(); }

}  // namespace sofai
